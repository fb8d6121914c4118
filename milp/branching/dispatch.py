"""Dividing the work: generators ask for tasks, and a pool of threads or of machines solves them.

The generators all run on the caller's thread, one step at a time, so they need no locks among them.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol, TypeVar

from milp.runtime.threads import Workers, in_background

Value = TypeVar("Value")


class Subproblem(Protocol):
    """Plain data, which any worker can solve."""

    @property
    def expected_work(self) -> int: ...

    def solve(self, workers: Workers) -> Any: ...


class Local(NamedTuple):
    """Work on objects of this process, which has to stay here."""

    call: Callable[[], Any]


Task = Subproblem | Local
# It yields tasks, which may be solved side by side, and is sent their results.
Steps = Generator[Sequence[Task], list[Any], Value]


class Pool(Protocol):
    """It has `size` workers, and `capacity` subproblems in hand keep them busy.

    Handing one over costs `overhead` in work.
    """

    @property
    def size(self) -> int: ...

    @property
    def capacity(self) -> int: ...

    @property
    def overhead(self) -> int: ...

    def submit(self, subproblem: Subproblem, workers: Workers) -> Future[Any]:
        """The result is not used once the workers are halted."""


class Threads(NamedTuple):
    size: int
    overhead: int = 300_000

    @property
    def capacity(self) -> int:
        return self.size

    def submit(self, subproblem: Subproblem, workers: Workers) -> Future[Any]:
        return in_background(partial(subproblem.solve, workers))


@dataclass(slots=True)
class _Job:
    """A generator, and the results that it waits for."""

    steps: Steps[Any]
    results: Any = None
    missing: int = 0


class Dispatcher:
    """The generators only run under `lock`, so another thread can hold it to read what they share.

    `finished` counts the tasks.
    """

    def __init__(self, pool: Pool, workers: Workers, lock: threading.Lock) -> None:
        self.pool, self._alone, self._lock = pool, workers.at_most(1), lock
        self._jobs: list[_Job] = []
        self._ready: deque[_Job] = deque()
        self._queued: deque[tuple[_Job, int, Task]] = deque()
        self._running: dict[Future[Any], tuple[_Job, int]] = {}
        self._done: SimpleQueue[Future[Any]] = SimpleQueue()
        self.finished = 0

    @property
    def running(self) -> int:
        return len(self._running)

    @property
    def has_room(self) -> bool:
        """Whether a worker is free, and none of the generators has anything for it."""
        has_news = self._ready or self._queued or not self._done.empty()
        return not has_news and self.running < self.pool.capacity

    def add(self, steps: Steps[Any]) -> None:
        """The generator is the next to run."""
        self._jobs.append(job := _Job(steps))
        self._ready.appendleft(job)

    def step(self, patience: float) -> None:
        """Start a task, or run a generator up to its next tasks, or wait that long for a result."""
        if self.running >= self.pool.capacity or not (self._queued or self._ready):
            with suppress(Empty):
                future = self._done.get(timeout=patience)
                job, index = self._running.pop(future)
                self._deliver(job, index, future.result())
        elif self._queued:
            self._start(*self._queued.popleft())
        else:
            self._resume(self._ready.popleft())

    def close(self) -> None:
        """End the generators where they stand."""
        with self._lock:
            for job in self._jobs:
                job.steps.close()

    def wait_for_tasks(self) -> None:
        """Their results are of no use now, but a failure may be what halted the workers."""
        for future in self._running:
            future.result()

    def _resume(self, job: _Job) -> None:
        try:
            with self._lock:
                tasks = job.steps.send(job.results)
        except StopIteration:
            self._jobs = [other for other in self._jobs if other is not job]
            return
        job.results, job.missing = [None] * len(tasks), len(tasks)
        self._queued.extend((job, index, task) for index, task in enumerate(tasks))
        if not tasks:
            self._ready.appendleft(job)

    def _start(self, job: _Job, index: int, task: Task) -> None:
        lone_thread = isinstance(self.pool, Threads) and self.pool.capacity == 1
        if isinstance(task, Local):
            if lone_thread:
                return self._deliver(job, index, task.call())
            future = in_background(task.call)
        elif lone_thread or task.expected_work < self.pool.overhead:
            return self._deliver(job, index, task.solve(self._alone))
        else:
            future = self.pool.submit(task, self._alone)
        self._running[future] = job, index
        return future.add_done_callback(self._done.put)

    def _deliver(self, job: _Job, index: int, result: Any) -> None:
        job.results[index] = result
        job.missing -= 1
        self.finished += 1
        if not job.missing:
            self._ready.append(job)
