"""A pool that has the search's subproblems solved on a Dask cluster.

A subproblem carries its data and changes nothing, so Dask may give it to another worker when one
dies. Whatever the cluster cannot solve is solved here, so losing all of it costs only time.
"""

import logging
import math
import pickle
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple

from milp.runtime.cluster import connected, task_is_cancelled
from milp.runtime.release import release
from milp.runtime.threads import Workers, in_background

POLL_SECONDS, FETCH_SECONDS = 0.25, 60
# Each worker has its next batch on the way while it solves one, and a third is being gathered.
IN_FLIGHT = 2
# A Dask task takes some 8 ms of this process and the scheduler, so it gets about this much work.
BATCH_WORK, LARGEST_BATCH = 2 * 10**8, 32


class _Request(NamedTuple):
    subproblem: Any
    workers: Workers
    result: Future[Any]


class ClusterPool:
    """Couriers, which are threads, take batches to the cluster. `solved` counts its subproblems."""

    overhead = 10**6

    def __init__(self, client: Any, own_threads: int) -> None:
        self._client, self._own_threads = client, own_threads
        self._lock = threading.Lock()
        self._waiting: deque[_Request] = deque()
        self._threads = self._couriers = self.solved = 0
        self._mean_work = float(BATCH_WORK)
        self._warned = False
        self.closed = threading.Event()
        self.count_workers()

    @property
    def size(self) -> int:
        return self._threads or self._own_threads

    @property
    def capacity(self) -> int:
        batch = min(math.ceil(BATCH_WORK / self._mean_work), LARGEST_BATCH)
        return (IN_FLIGHT + 1) * self._threads * batch or self._own_threads

    def count_workers(self) -> None:
        try:
            self._threads = sum(self._client.nthreads().values())
        except Exception as error:
            self._threads = 0
            self._warn(error)

    def submit(self, subproblem: Any, workers: Workers) -> Future[Any]:
        request = _Request(subproblem, workers, Future())
        with self._lock:
            self._waiting.append(request)
            self._mean_work += (min(subproblem.expected_work, BATCH_WORK) - self._mean_work) / 16
            if self._couriers < self._couriers_wanted:
                self._couriers += 1
                in_background(self._carry)
        return request.result

    @property
    def _couriers_wanted(self) -> int:
        return IN_FLIGHT * self._threads or self._own_threads

    def _carry(self) -> None:
        while batch := self._next_batch():
            try:
                results = self._from_cluster(batch) or [_solved_here(*each[:2]) for each in batch]
            except BaseException as failure:
                for request in batch:
                    request.result.set_exception(failure)
            else:
                for request, result in zip(batch, results, strict=True):
                    request.result.set_result(result)

    def _next_batch(self) -> list[_Request]:
        """An empty one dismisses the courier."""
        batch: list[_Request] = []
        with self._lock:
            room = BATCH_WORK if self._couriers <= self._couriers_wanted else 0
            while self._waiting and room > 0 and len(batch) < LARGEST_BATCH:
                batch.append(self._waiting.popleft())
                room -= batch[-1].subproblem.expected_work if self._threads else room
            self._couriers -= not batch
        return batch

    def _from_cluster(self, batch: list[_Request]) -> list[Any] | None:
        if not self._can_wait_for(batch):
            return None
        # Dask would search a tuple for tasks, so it gets bytes.
        pickled, done = pickle.dumps([request.subproblem for request in batch]), threading.Event()
        try:
            task = self._client.submit(_solve_on_worker, release(), pickled, pure=False)
            task.add_done_callback(lambda _: done.set())
            while not done.wait(POLL_SECONDS):
                if not self._can_wait_for(batch):
                    task.release()
                    return None
            results = pickle.loads(task.result(FETCH_SECONDS))
        except Exception as error:
            self._warn(error)
            return None
        with self._lock:
            self.solved += len(batch)
        return results

    def _can_wait_for(self, batch: list[_Request]) -> bool:
        return bool(self._threads) and not all(request.workers.halted for request in batch)

    def _warn(self, error: BaseException) -> None:
        if not self._warned and not self.closed.is_set():
            self._warned = True
            message = "the Dask cluster failed (%s), so what it cannot solve is solved here"
            logging.getLogger("milp").warning(message, f"{error!r:.200}")


@contextmanager
def cluster_pool(address: str, own_threads: int) -> Iterator[ClusterPool]:
    """The pool follows the workers as they come and go."""
    with connected(address) as client:
        import dask

        pool = ClusterPool(client, own_threads)

        def follow() -> None:
            while not pool.closed.wait(4 * POLL_SECONDS):
                pool.count_workers()

        following = in_background(follow)
        try:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
                yield pool
        finally:
            pool.closed.set()
            wait([following], POLL_SECONDS)


def _solved_here(subproblem: Any, workers: Workers) -> Any:
    return None if workers.halted else subproblem.solve(workers)


def _solve_on_worker(wanted: str, pickled: bytes) -> bytes:
    from distributed import Reschedule

    if wanted != release():
        raise ImportError(f"a worker has hcmilp {release()}: install {wanted}")
    workers = Workers()
    solving = in_background(lambda: [_solved_here(each, workers) for each in pickle.loads(pickled)])
    while not wait([solving], POLL_SECONDS).done:
        if task_is_cancelled():
            workers.halt[0] = 1
    if workers.halted:
        raise Reschedule
    return pickle.dumps(solving.result())
