"""Keeping BLAS's own threads within the run's."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_holders = 0
_limit: Any = None


@contextmanager
def blas_threads(count: int) -> Iterator[None]:
    """The limit is the process's, so the first thread to ask sets it and the last lifts it."""
    global _holders, _limit
    with _lock:
        if not _holders:
            _limit = _controller().limit(limits=count, user_api="blas")
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.restore_original_limits()


@cache
def _controller() -> Any:
    # Kernels call SciPy's BLAS, which must be loaded to be found.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
