"""The queue of jobs, and the warm workers that solve them in order."""

import logging
import sqlite3
import threading
import time
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from fastapi import HTTPException

from milp.core.errors import InputError
from milp.core.progress import Progress
from milp.runtime.worker import TaskFailed
from milp.service import tasks
from milp.service.answers import Job, JobSummary, Standing
from milp.service.settings import Limits
from milp.service.store import Store
from milp.service.worker import Closing, LimitedWorker, MemoryLimit

MAX_HISTORY = 400
_IDLE_SECONDS = 1.0

Shown = TypeVar("Shown", bound=JobSummary)


class _Running:
    """What only this server knows about a job: it is not worth a write to disk."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self.history: list[Progress] = []
        self._origin = 0.0

    def record(self, point: Progress) -> None:
        self._origin = time.monotonic() - point.seconds
        earlier = self.history if len(self.history) < MAX_HISTORY else self.history[::2]
        self.history = [*earlier, point]

    def standing(self) -> Standing | None:
        if not self.history:
            return None
        last, seconds = self.history[-1], time.monotonic() - self._origin
        return Standing(seconds=seconds, cost=last.cost, bound=last.bound, gap=last.gap)


class Scheduler:
    def __init__(self, store: Store, limits: Limits, closing: threading.Event) -> None:
        self._store, self._limits, self._closing = store, limits, closing
        # Held while a job changes its state, so that a cancellation cannot miss it.
        self._changed = threading.Condition()
        self._running: dict[str, _Running] = {}
        self._warm: set[LimitedWorker] = set()
        self._threads = [threading.Thread(target=self._serve) for _ in range(limits.workers)]
        for thread in self._threads:
            thread.start()

    @property
    def ready(self) -> bool:
        return len(self._warm) == len(self._threads)

    def close(self) -> None:
        self._closing.set()
        with self._changed:
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def check_room(self) -> None:
        if self._store.queue_length() >= (limit := self._limits.max_queue):
            raise HTTPException(429, f"the queue is at its limit of {limit} jobs (--max-queue)")

    def add(self, job_id: str, columns: dict[str, Any]) -> None:
        with self._changed:
            self.check_room()
            self._store.add(job_id, **columns)
            self._changed.notify()

    def cancel(self, job_id: str) -> None:
        with self._changed:
            self._store.cancel(job_id)
            if running := self._running.get(job_id):
                running.stop.set()

    def live(self, job: Shown) -> Shown:
        """The job with its present cost and bound."""
        if job.state == "running" and (running := self._running.get(job.id)):
            job.progress = running.standing()
            if isinstance(job, Job):
                job.history = list(running.history)
        return job

    def _serve(self) -> None:
        with closing(LimitedWorker(self._closing)) as worker:
            while not self._closing.is_set():
                try:
                    self._warm_up(worker)
                    if job := self._next_job():
                        self._run(worker, job)
                except sqlite3.Error as error:
                    # A full disk must not end the thread. A restart picks the job up again.
                    logging.getLogger("milp").error("cannot record a job: %s", error)
                    self._closing.wait(_IDLE_SECONDS)

    def _warm_up(self, worker: LimitedWorker) -> None:
        if not worker.alive:
            self._warm.discard(worker)
            # If this fails, so will the next job, and that has somebody to tell.
            with suppress(InputError, TaskFailed):
                worker.run(tasks.warm_solver)
                self._warm.add(worker)

    def _next_job(self) -> Job | None:
        with self._changed:
            if self._closing.is_set():
                return None
            if job := self._store.start_next():
                self._running[job.id] = _Running()
            else:
                self._changed.wait(_IDLE_SECONDS)
            return job

    def _run(self, worker: LimitedWorker, job: Job) -> None:
        running, limits = self._running[job.id], self._limits
        task = partial(tasks.solve, self._store.folder(job.id), job.time_limit)
        seconds = job.time_limit + limits.task_seconds
        try:
            ending = worker.run(task, seconds, limits.max_memory, running.stop, running.record)
            self._store.finish(job.id, *ending)
        except Closing:
            self._store.put_back(job.id)
        except (InputError, TaskFailed) as error:
            memory = isinstance(error, MemoryLimit)
            self._store.abandon(job.id, str(error), "memory_limit" if memory else "interrupted")
        finally:
            del self._running[job.id]
