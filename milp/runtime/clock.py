"""A wall clock that stands still while kernels compile, since time limits leave that out."""

import threading
import time

_lock = threading.Lock()
_pauses = 0
_paused_at = 0.0
_paused_for = 0.0


def now() -> float:
    with _lock:
        return (_paused_at if _pauses else time.monotonic()) - _paused_for


def pause() -> None:
    """Stop the clock until the matching `resume`. Pauses nest."""
    global _pauses, _paused_at
    with _lock:
        if not _pauses:
            _paused_at = time.monotonic()
        _pauses += 1


def resume() -> None:
    global _pauses, _paused_for
    with _lock:
        _pauses -= 1
        if not _pauses:
            _paused_for += time.monotonic() - _paused_at
