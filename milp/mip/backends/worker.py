"""Runs a back end where it can be stopped in time: a large task goes to a process of its own."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from milp.core.errors import VerificationError
from milp.mip.backends import backend_named
from milp.mip.backends.task import POLL_SECONDS, WIND_UP_SECONDS, Listener, Task
from milp.runtime.processes import python_module, workspace

# Up to this many variables and entries, solvers answer a request to stop within moments, and a
# fresh process would cost more than the solve.
SMALL_TASK = 10_000


def solve(solver: str, task: Task, listener: Listener) -> None:
    rows = task.rows
    hopeless = task.cutoff < task.costs.clip(max=0).sum()
    # Solvers disagree on what a model without variables, or a row without entries, means.
    if hopeless or np.any(rows.matrix.maximum(0).sum(axis=1) < rows.sides):
        listener.bound(task.cutoff + 1)
    elif not len(task.costs):
        listener.solution(task.costs)
        listener.bound(0)
    elif rows.matrix.nnz + len(task.costs) <= SMALL_TASK:
        backend_named(solver)(task, listener)
    else:
        _solve_in_child(solver, task, listener)


def _solve_in_child(solver: str, task: Task, listener: Listener) -> None:
    with workspace() as space:
        task_file, errors = space.folder / "task", space.folder / "errors"
        task_file.write_bytes(pickle.dumps(task))
        with errors.open("wb") as log:
            command = python_module(__name__, solver, str(task_file))
            child = space.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        assert child.stdin and child.stdout
        threading.Thread(target=_end_when_stopped, args=(child, listener), daemon=True).start()
        _relay(child.stdout, listener)
        if child.wait() == 0 or listener.stopped():
            return
        last_words = errors.read_text(errors="replace").strip().rpartition("\n")[2]
    if (
        child.returncode == -signal.SIGKILL
        or "bad_alloc" in last_words
        or "MemoryError" in last_words
    ):
        raise MemoryError
    raise VerificationError(f"{solver} failed with status {child.returncode}: {last_words}")


def _relay(messages: IO[bytes], listener: Listener) -> None:
    # A child that is killed may leave half a message.
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            kind, content = pickle.load(messages)
            getattr(listener, kind)(content)


def _end_when_stopped(child: "subprocess.Popen[bytes]", listener: Listener) -> None:
    assert child.stdin
    while not listener.stopped():
        with suppress(subprocess.TimeoutExpired):
            child.wait(POLL_SECONDS)
            return
    child.stdin.close()
    try:
        child.wait(WIND_UP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


def _serve(solver: str, task_file: str) -> None:
    """The child's side. The end of its input asks it to stop."""
    messages = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a solver prints must stay out of the messages
    lock, stop = threading.Lock(), threading.Event()

    def send(*message: Any) -> None:
        with lock:
            messages.write(pickle.dumps(message))
            messages.flush()

    def await_stop() -> None:
        os.read(0, 1)
        stop.set()

    threading.Thread(target=await_stop, daemon=True).start()
    listener = Listener(
        lambda values: send("solution", values), lambda bound: send("bound", bound), stop.is_set
    )
    backend_named(solver)(pickle.loads(Path(task_file).read_bytes()), listener)
    os._exit(0)  # freeing a large model takes seconds


if __name__ == "__main__":
    _serve(*sys.argv[1:])
