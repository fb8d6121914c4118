"""The server's hold on one worker process: start it, watch it, and kill it past a limit."""

import math
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing import Pipe
from typing import Any

from milp.core.errors import InputError
from milp.core.progress import Progress
from milp.runtime.memory import resident_bytes
from milp.runtime.processes import python_module, workspace
from milp.service.messages import STOP, Closing, Outcome, Task, TaskFailed
from milp.service.settings import MIB

POLL_SECONDS = 0.1
# Once told to stop, a solve ends by itself, and gets this long to verify and store its tree.
WIND_UP_SECONDS = 60
# A task that has reported no tree gets this long to do so.
STOP_SECONDS = 1.0
# A worker that still holds this much, or half its limit, after a task is replaced.
IDLE_MIB = 1024


class Worker:
    """Used by one thread at a time. The process starts on demand, and stays for the next task."""

    def __init__(self, closing: threading.Event) -> None:
        self._closing = closing
        self._cleanup = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def close(self) -> None:
        self._cleanup.close()
        self._process = None

    def call(
        self,
        task: Task,
        seconds: float = math.inf,
        max_memory: float = math.inf,
        stop: threading.Event | None = None,
        progress: Callable[[Progress], None] = lambda point: None,
    ) -> Any:
        """The task's value. Raises InputError, also past a limit, or TaskFailed."""
        process = self._started()
        watch = _Watch(process.pid, seconds, max_memory)
        try:
            self._connection.send(task)
            outcome = self._outcome(watch, stop or threading.Event(), progress)
        except (EOFError, OSError):
            self.close()
            raise TaskFailed(f"the worker died ({_ending(process.returncode)})") from None
        except BaseException:
            self.close()
            raise
        if outcome.spent or watch.memory() > MIB * min(IDLE_MIB, max_memory / 2):
            self.close()
        if isinstance(outcome.value, Exception):
            raise outcome.value
        return outcome.value

    def _started(self) -> "subprocess.Popen[bytes]":
        if self._closing.is_set():
            raise Closing("the server is stopping")
        if not self.alive:
            self.close()
            try:
                self._start()
            except OSError as error:
                raise TaskFailed(f"cannot start a worker: {error.strerror}") from None
        assert self._process
        return self._process

    def _start(self) -> None:
        ours, theirs = Pipe()
        self._connection = self._cleanup.enter_context(ours)
        with theirs:
            self._process = self._cleanup.enter_context(workspace()).start(
                python_module("milp.service.worker", str(theirs.fileno())),
                pass_fds=[theirs.fileno()],
                stdout=subprocess.DEVNULL,
            )

    def _outcome(
        self, watch: "_Watch", stop: threading.Event, progress: Callable[[Progress], None]
    ) -> Outcome:
        stopped_at, patience = math.inf, STOP_SECONDS
        while not self._closing.is_set():
            if self._connection.poll(POLL_SECONDS):
                message = self._connection.recv()
                if isinstance(message, Outcome):
                    return message
                patience = WIND_UP_SECONDS
                progress(message)
            if stop.is_set() and stopped_at == math.inf:
                stopped_at = time.monotonic()
                self._connection.send(STOP)
            if time.monotonic() > stopped_at + patience:
                raise TaskFailed("stopped")
            watch.check()
        raise Closing("the server is stopping")


class _Watch:
    """The limits of one task. Memory is sampled: a cap on address space breaks solvers' threads."""

    def __init__(self, pid: int, seconds: float, max_memory: float) -> None:
        self._pid, self._seconds, self._max_memory = pid, seconds, max_memory
        self._started = self._sampled = time.monotonic()

    def check(self) -> None:
        now = time.monotonic()
        if now < self._sampled + POLL_SECONDS:
            return
        self._sampled = now
        if now > self._started + self._seconds:
            raise InputError(f"this took longer than the limit of {self._seconds:g} s")
        if self.memory(solvers=True) > self._max_memory * MIB:
            raise InputError(
                f"this went past the memory limit of {self._max_memory:g} MiB (--max-memory)"
            )

    def memory(self, solvers: bool = False) -> int:
        """Resident bytes of the worker and, if asked, of the outside solvers that it started."""
        return resident_bytes(self._pid, descendants=solvers)


def _ending(status: int) -> str:
    return f"{signal.strsignal(-status)}".lower() if status < 0 else f"exit status {status}"
