"""Running the parts of a method side by side."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from milp.runtime.run import Run


def side_by_side(run: Run, tasks: Sequence[Callable[[], object]]) -> None:
    """Run each task in a thread of its own. The first failure stops the run and is raised here.

    The threads are daemons, unlike a pool's, so that a late kernel cannot hold up the exit.
    """
    failures: list[BaseException] = []

    def guarded(task: Callable[[], object]) -> None:
        try:
            task()
        except BaseException as failure:
            failures.append(failure)
            run.stop("interrupted")

    threads = [threading.Thread(target=guarded, args=(task,), daemon=True) for task in tasks[1:]]
    for thread in threads:
        thread.start()
    guarded(tasks[0])
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]


@dataclass(frozen=True)
class Lanes:
    """Threads that share one computation. By default there is only the caller's."""

    count: int = 1
    run: Run | None = None

    def map(self, task: Callable[[int, int], Any]) -> list[Any]:
        """The results of `task(lane, count)`, for each lane."""
        if self.run is None:
            return [task(0, 1)]
        results = {}

        def keep(lane: int) -> None:
            results[lane] = task(lane, self.count)

        side_by_side(self.run, [partial(keep, lane) for lane in range(self.count)])
        return [results[lane] for lane in range(self.count)]


ALONE = Lanes()
