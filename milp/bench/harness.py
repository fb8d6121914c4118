"""Performing the planned runs, here or on a cluster, and handing over each as it finishes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from milp.bench.performing import perform, retire_runners
from milp.bench.plan import Planned, jobs_of
from milp.bench.runs import Answer, Record
from milp.core.options import available_cores
from milp.runtime.cluster import connected, task_is_cancelled

# Runs that wait at the scheduler beyond those at work, so that a cluster that adapts sees demand.
BACKLOG = 16

Keeper = Callable[[Record], None]


def perform_here(runs: Sequence[Planned], keep: Keeper) -> None:
    """As many at once as the widest run allows, so that all are timed under the same load."""
    width = available_cores() // max(run.setting.threads for run in runs)
    over = threading.Event()
    try:
        with ThreadPoolExecutor(width) as executor:
            try:
                for run, future in _finished(runs, executor, over.is_set, lambda: width):
                    keep(run.record(*future.result()))
            finally:
                over.set()
    finally:
        retire_runners()


def perform_on_cluster(runs: Sequence[Planned], keep: Keeper, address: str) -> None:
    """Dask gives the runs of a lost worker to another, and gives up on one that loses several."""
    with connected(address) as client:
        from distributed import KilledWorker

        def width() -> int:
            return BACKLOG + sum(client.nthreads().values())

        executor = client.get_executor(pure=False)
        for run, future in _finished(runs, executor, task_is_cancelled, width):
            try:
                keep(run.record(*future.result()))
            except KilledWorker:
                keep(run.record(Answer("crashed", "each worker that took it died"), {}))


def _finished(
    runs: Sequence[Planned],
    executor: Executor,
    is_cancelled: Callable[[], bool],
    width: Callable[[], int],
) -> Iterator[tuple[Planned, "Future[Any]"]]:
    jobs, pending = jobs_of(runs), dict[Future[Any], Planned]()
    while True:
        for run, job in islice(jobs, max(width() - len(pending), 0)):
            pending[executor.submit(perform, job, is_cancelled)] = run
        if not pending:
            return
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            yield pending.pop(future), future
