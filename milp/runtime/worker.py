"""The one way to call a function in a child process, where it can be watched, stopped and killed.

Tasks go down the child's standard input, and reports and outcomes come up its standard output.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple

from milp.runtime.processes import python_module, workspace

POLL_SECONDS = 0.02
# A task that has reported nothing has nothing to save, so it gets at most this long to stop.
SILENT_PATIENCE = 1.0
_THREAD_EXIT_SECONDS = 0.1
_STOP = b""


class TaskFailed(RuntimeError):
    """The task ended without an answer, and its input is not known to be at fault."""


class Channel(NamedTuple):
    """A task's link to its caller. Any thread may pass any value to `progress`."""

    stop: threading.Event
    progress: Callable[[Any], None]


Task = Callable[[Channel], Any]


class _Outcome(NamedTuple):
    """A task's value, or the error to raise. A `spent` worker still has threads at work."""

    value: Any
    spent: bool


class Worker:
    """Used by one thread at a time. The process starts on demand, and stays for the next task.

    Keywords go to `Popen`. What a task prints goes to the child's standard error.
    """

    def __init__(self, **popen: Any) -> None:
        self._popen = popen
        self._cleanup = ExitStack()
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def alive(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def close(self) -> None:
        """Kill the process, and all that it started."""
        self._cleanup.close()

    def call(
        self,
        task: Task,
        *,
        progress: Callable[[Any], None] = lambda report: None,
        stopped: Callable[[], bool] = lambda: False,
        patience: float = 0.0,
        watch: Callable[[], None] = lambda: None,
    ) -> Any:
        """Return what the task returns, and raise what it raises.

        Once `stopped()`, it is asked to stop, and has `patience` seconds to do so. `watch` is
        called all along, and kills the task by raising. A task that dies raises `TaskFailed`.
        """
        try:
            if not self.alive:
                self._start()
            self._send(pickle.dumps(task))
            outcome = self._outcome(progress, stopped, patience, watch)
        except BaseException:
            self.close()
            raise
        if outcome.spent:
            self.close()
        if isinstance(outcome.value, Exception):
            raise outcome.value
        return outcome.value

    def _start(self) -> None:
        self.close()
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        try:
            space = self._cleanup.enter_context(workspace())
            self.process = space.start(python_module(__name__), **pipes, **self._popen)
        except OSError as error:
            raise TaskFailed(f"cannot start a worker: {error.strerror}") from None
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        _in_thread(_collect, self.process.stdout, self._inbox)

    def _send(self, message: bytes) -> None:
        assert self.process and self.process.stdin
        # If the child has died, that shows in its output.
        with suppress(OSError):
            _write(self.process.stdin, message)

    def _outcome(
        self,
        progress: Callable[[Any], None],
        stopped: Callable[[], bool],
        patience: float,
        watch: Callable[[], None],
    ) -> _Outcome:
        stopped_at, allowed = math.inf, min(patience, SILENT_PATIENCE)
        while True:
            with suppress(Empty):
                message = self._inbox.get(timeout=POLL_SECONDS)
                if message is None:
                    self.close()
                    assert self.process
                    raise TaskFailed(f"the worker died ({ending(self.process.returncode)})")
                is_outcome, content = pickle.loads(message)
                if is_outcome:
                    return _Outcome(*content)
                progress(content)
                allowed = patience
            if stopped_at == math.inf and stopped():
                stopped_at = time.monotonic()
                self._send(_STOP)
            if time.monotonic() >= stopped_at + allowed:
                raise TaskFailed("stopped")
            watch()


def ending(status: int) -> str:
    """How a process ended, in words."""
    return f"{signal.strsignal(-status)}".lower() if status < 0 else f"exit status {status}"


def _write(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[bytes]:
    # A process that is killed may leave half a message.
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


def _collect(pipe: IO[bytes], inbox: "SimpleQueue[bytes | None]") -> None:
    for message in _messages(pipe):
        inbox.put(message)
    inbox.put(None)


def _in_thread(function: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _serve() -> None:
    """The child's side."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    tasks: SimpleQueue[tuple[bytes, threading.Event]] = SimpleQueue()
    lock = threading.Lock()

    def reply(is_outcome: bool, content: Any) -> None:
        with lock, suppress(BrokenPipeError):
            _write(replies, pickle.dumps((is_outcome, content)))

    _in_thread(_listen, orders, tasks)
    residents = set(threading.enumerate())
    while True:
        task, stop = tasks.get()
        try:
            value = pickle.loads(task)(Channel(stop, lambda report: reply(False, report)))
        except Exception as error:
            value = error.with_traceback(None)
        for thread in set(threading.enumerate()) - residents:
            thread.join(_THREAD_EXIT_SECONDS)
        reply(True, (value, threading.active_count() > len(residents)))


def _listen(orders: IO[bytes], tasks: "SimpleQueue[tuple[bytes, threading.Event]]") -> None:
    stop = threading.Event()
    for message in _messages(orders):
        if message == _STOP:
            stop.set()
        else:
            stop = threading.Event()
            tasks.put((message, stop))
    os._exit(0)


if __name__ == "__main__":
    _serve()
