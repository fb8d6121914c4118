"""What passes between the server and a worker."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from milp.core.progress import Progress

STOP = "stop"


class TaskFailed(RuntimeError):
    """The task ended without an answer, and its input is not known to be at fault."""


class Closing(TaskFailed):
    """The server is stopping."""


class Channel(NamedTuple):
    """A task's link to the server, as `milp.solve` wants it."""

    stop: threading.Event
    progress: Callable[[Progress], None]


class Outcome(NamedTuple):
    """A task's value, or the error to raise. A `spent` worker still has threads at work."""

    value: Any
    spent: bool


Task = Callable[[Channel], Any]
