"""How much memory another process holds."""

from contextlib import suppress

import psutil


def resident_bytes(pid: int, *, itself: bool = True, descendants: bool = True) -> int:
    """A process that has ended meanwhile counts as nothing."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in [process] * itself + (process.children(True) if descendants else []):
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total
