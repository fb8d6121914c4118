"""Running the parts of a method side by side."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from milp.core.arrays import Ints
from milp.runtime.run import Run

Value = TypeVar("Value")


def in_background(work: Callable[[], Value]) -> Future[Value]:
    """The thread is a daemon, unlike a pool's, so that work nobody waits for cannot delay exit."""
    outcome: Future[Value] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as failure:
            outcome.set_exception(failure)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome


def side_by_side(run: Run, tasks: Sequence[Callable[[], object]]) -> None:
    """Run each task in a thread of its own. The first failure stops the run and is raised here."""
    _in_threads(tasks, partial(run.stop, "interrupted"))


@dataclass(frozen=True)
class Workers:
    """Threads that share one computation, and the flag that tells their kernels to give up."""

    count: int = 1
    halt: Ints = field(default_factory=lambda: np.zeros(1, np.uint8))

    @property
    def halted(self) -> bool:
        return bool(self.halt[0])

    def at_most(self, count: int) -> "Workers":
        return Workers(min(self.count, count), self.halt)

    def map(self, task: Callable[[int, int], Any]) -> list[Any]:
        """The results of `task(worker, count)`, for each worker."""
        if self.count == 1:
            return [task(0, 1)]
        results = {}

        def keep(worker: int) -> None:
            results[worker] = task(worker, self.count)

        tasks = [partial(keep, worker) for worker in range(self.count)]
        _in_threads(tasks, partial(self.halt.fill, 1))
        return [results[worker] for worker in range(self.count)]


ALONE = Workers()


def _in_threads(tasks: Sequence[Callable[[], object]], stop_others: Callable[[], None]) -> None:
    """The threads are daemons, unlike a pool's, so that a late kernel cannot hold up the exit."""
    failures: list[BaseException] = []

    def guarded(task: Callable[[], object]) -> None:
        try:
            task()
        except BaseException as failure:
            failures.append(failure)
            stop_others()

    threads = [threading.Thread(target=guarded, args=(task,), daemon=True) for task in tasks[1:]]
    for thread in threads:
        thread.start()
    guarded(tasks[0])
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
