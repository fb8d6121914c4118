"""Cores that a run has to itself, among all of this user's benchmarks and workers on a machine."""

import fcntl
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from milp.core.errors import InputError
from milp.core.options import available_cores

_RETRY_SECONDS = 0.02


@contextmanager
def claimed_cores(count: int, while_waiting: Callable[[], None]) -> Iterator[list[int]]:
    """Waits for `count` free cores. The claims are file locks, so they end with their process."""
    usable = _usable()
    if count > len(usable):
        raise InputError(f"a run with {count} threads needs as many cores, not {len(usable)}")
    with ExitStack() as claims:
        cores: list[int] = []
        # One claimant gathers at a time, or two could each hold half of what both need.
        with ExitStack() as turn:
            while not _lock(f"from-{usable[0]}", turn):
                _pause(while_waiting)
            while True:
                for core in usable:
                    if len(cores) < count and core not in cores and _lock(str(core), claims):
                        cores.append(core)
                if len(cores) == count:
                    break
                _pause(while_waiting)
        yield cores


def _usable() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(available_cores()))


def _pause(while_waiting: Callable[[], None]) -> None:
    while_waiting()
    time.sleep(_RETRY_SECONDS)


def _lock(name: str, held: ExitStack) -> bool:
    path = Path(tempfile.gettempdir(), f".hcmilp-{os.getuid()}-core-{name}")
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return False
    held.callback(os.close, descriptor)
    return True
