"""The best cost, the bound and the gap, live on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from milp.core.progress import Progress
from milp.results.result import figure, percentage


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None] | None]:
    """What to pass to `solve` as `progress`: None unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress as Display
    from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    display = Display(*columns, console=console, transient=True, refresh_per_second=5)
    task = display.add_task("starting", total=None)

    def show(point: Progress) -> None:
        figures = f"cost {figure(point.cost)}  bound {figure(point.bound)}"
        text = f"{figures}  gap {percentage(point.gap)}  (Ctrl-C keeps the best tree)"
        display.update(task, description=text)

    display.start()
    try:
        yield show
    finally:
        # After SIGHUP the terminal is gone, and the tree has yet to be saved.
        with suppress(OSError):
            display.stop()
