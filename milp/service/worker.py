"""A worker process under the server's limits."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from milp.core.errors import InputError, VerificationError
from milp.runtime.memory import resident_bytes
from milp.runtime.worker import Channel, Task, TaskFailed, Worker
from milp.service.settings import MIB

POLL_SECONDS = 0.1
# Once told to stop, a solve ends by itself, and gets this long to verify and store its tree.
WIND_UP_SECONDS = 60
# A worker that still holds this much, or half its limit, after a task is replaced.
IDLE_MIB = 1024
# Below the server, so that it answers at once while every core is solving.
NICENESS = 5


class Closing(TaskFailed):
    """The server is stopping."""


class MemoryLimit(InputError):
    """A task took more memory than it may, or than there is."""


class LimitedWorker(Worker):
    def __init__(self, closing: threading.Event) -> None:
        super().__init__()
        self._closing = closing

    def run(
        self,
        task: Task,
        seconds: float = math.inf,
        max_memory: float = math.inf,
        stop: threading.Event | None = None,
        progress: Callable[[Any], None] = lambda point: None,
    ) -> Any:
        """The task's value. Raises InputError, also past a limit, or TaskFailed."""
        started = sampled = time.monotonic()

        def watch() -> None:
            nonlocal sampled
            if self._closing.is_set():
                raise Closing("the server is stopping")
            if time.monotonic() > started + seconds:
                raise InputError(f"this took longer than the limit of {seconds:g} s")
            # Memory is sampled, since a cap on address space breaks solvers' threads.
            if time.monotonic() > sampled + POLL_SECONDS:
                sampled = time.monotonic()
                if self._mebibytes() > max_memory:
                    raise MemoryLimit(
                        f"this went past the memory limit of {max_memory:g} MiB (--max-memory)"
                    )

        watch()
        try:
            return self.call(
                partial(_attempt, task),
                progress=progress,
                stopped=(stop or threading.Event()).is_set,
                patience=WIND_UP_SECONDS,
                watch=watch,
            )
        finally:
            if self._mebibytes() > min(IDLE_MIB, max_memory / 2):
                self.close()

    def _mebibytes(self) -> float:
        """Of the worker, and of the outside solvers that it started."""
        return resident_bytes(self.process.pid) / MIB if self.process and self.alive else 0


def _attempt(task: Task, channel: Channel) -> Any:
    """The worker's side. Only errors whose words are meant for a client leave it."""
    if hasattr(os, "nice"):
        os.nice(max(NICENESS - os.nice(0), 0))
    try:
        return task(channel)
    except InputError:
        raise
    except VerificationError as error:
        raise TaskFailed(str(error)) from None
    except MemoryError:
        raise MemoryLimit("the server has too little memory for this") from None
    except Exception as error:
        logging.getLogger("milp").exception("a task failed")
        raise TaskFailed(f"internal error ({type(error).__name__}): see the server's log") from None
