"""A pool that has the search's subproblems solved on a Dask cluster.

A subproblem carries its data and changes nothing, so Dask may give it to another worker when one
dies. Whatever the cluster cannot solve is solved here, so losing all of it costs only time.
"""

import logging
import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from milp.runtime.cluster import connected, task_is_cancelled
from milp.runtime.release import release
from milp.runtime.threads import Workers, in_background

POLL_SECONDS = 0.25
# Each worker has the next subproblem on its way while it solves one.
IN_FLIGHT = 2


class ClusterPool:
    """`solved` counts the subproblems that the cluster solved."""

    # A round trip takes some milliseconds of this process and of the scheduler.
    overhead = 10**7

    def __init__(self, client: Any, own_threads: int) -> None:
        self._client, self._own_threads = client, own_threads
        self._counting = threading.Lock()
        self._threads = self.solved = 0
        self._warned = False
        self.count_workers()

    @property
    def capacity(self) -> int:
        return IN_FLIGHT * self._threads or self._own_threads

    def count_workers(self) -> None:
        try:
            self._threads = sum(self._client.nthreads().values())
        except Exception as error:
            self._threads = 0
            self._warn(error)

    def solve(self, subproblem: Any, workers: Workers) -> Any:
        if self._threads:
            try:
                if answer := self._ask(pickle.dumps(subproblem), workers):
                    with self._counting:
                        self.solved += 1
                    return pickle.loads(answer)
            except Exception as error:
                if not workers.halted:
                    self._warn(error)
        return None if workers.halted else subproblem.solve(workers)

    def _ask(self, pickled: bytes, workers: Workers) -> bytes | None:
        """Dask would search a tuple for tasks, so it gets bytes. Dropping the future cancels it."""
        future = self._client.submit(_solve_on_worker, release(), pickled, pure=False)
        while self._threads and not workers.halted:
            with suppress(TimeoutError):
                return future.result(POLL_SECONDS)
        return None

    def _warn(self, error: BaseException) -> None:
        if not self._warned:
            self._warned = True
            message = "the Dask cluster failed (%s), so what it cannot solve is solved here"
            logging.getLogger("milp").warning(message, f"{error!r:.200}")


@contextmanager
def cluster_pool(address: str, own_threads: int) -> Iterator[ClusterPool]:
    """The pool follows the workers as they come and go."""
    with connected(address) as client:
        import dask

        pool, closed = ClusterPool(client, own_threads), threading.Event()

        def follow() -> None:
            while not closed.wait(4 * POLL_SECONDS):
                pool.count_workers()

        following = in_background(follow)
        try:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
                yield pool
        finally:
            closed.set()
            wait([following], POLL_SECONDS)


def _solve_on_worker(wanted: str, pickled: bytes) -> bytes:
    from distributed import Reschedule

    if wanted != release():
        raise ImportError(f"a worker has hcmilp {release()}: install {wanted}")
    workers = Workers()
    solving = in_background(partial(pickle.loads(pickled).solve, workers))
    while not wait([solving], POLL_SECONDS).done:
        if task_is_cancelled():
            workers.halt[0] = 1
    if workers.halted:
        raise Reschedule
    return pickle.dumps(solving.result())
