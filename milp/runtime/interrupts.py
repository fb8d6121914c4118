"""How a command takes Ctrl-C, SIGTERM and SIGHUP: alike, and never while a tree could be lost."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A signal breaks in at any point if an earlier one has gone unanswered for this long.
PATIENCE_SECONDS = 3.0
# SIGTERM and SIGHUP do not come twice, and a kill often follows within 10 s. So after this long
# they count as sent again, which ends the check that `certify` makes of an interrupted search.
REPEAT_SECONDS = 6.0

_deferring = False
_pending_since = _repeat_at = math.inf


def install() -> None:
    """For a program of our own, not a caller's. A signal that is ignored, as by nohup, stays so."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _handle)


@contextmanager
def deferred() -> Iterator[None]:
    """Within the block, a signal waits for `raise_pending`."""
    global _deferring
    _deferring = True
    try:
        yield
    finally:
        _deferring = False


def raise_pending() -> None:
    global _pending_since
    is_due = min(_pending_since, _repeat_at) <= time.monotonic()
    if is_due and threading.current_thread() is threading.main_thread():
        _pending_since = math.inf
        raise KeyboardInterrupt


def _handle(number: int, frame: object) -> None:
    global _pending_since, _repeat_at
    now = time.monotonic()
    if not _deferring or now > _pending_since + PATIENCE_SECONDS:
        raise KeyboardInterrupt
    _pending_since = min(_pending_since, now)
    if number != signal.SIGINT:
        _repeat_at = min(_repeat_at, now + REPEAT_SECONDS)
