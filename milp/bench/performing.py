"""Performing one run on this machine: claim its cores, watch it, verify its answer."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from typing import Any

from milp.bench.cores import claimed_cores
from milp.bench.machine import this_machine
from milp.bench.runner import GRACE_SECONDS, POLL_SECONDS, Heartbeat, memory_of, run_forked
from milp.bench.runs import Answer, Job
from milp.bench.verification import verified
from milp.runtime.worker import TaskFailed, Worker, ending

# With no limit given, the runs on a machine share this much of its memory by their threads.
MEMORY_SHARE = 0.8
# Checking a certificate comes after the time limit, and may take several times as long as solving.
CERTIFYING_FACTOR = 12
# A Dask worker cannot tell when a benchmark is over, so a runner that gets no more runs retires.
IDLE_SECONDS = 30.0


class _Runner(Worker):
    def __init__(self, threads: int) -> None:
        pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        super().__init__(env=os.environ | pools)
        self.threads = threads


class _Watch:
    """What is known of a run, and its limits. They apply from its first heartbeat."""

    def __init__(self, job: Job, check_wanted: Callable[[], None]) -> None:
        self._job, self._check_wanted = job, check_wanted
        factor = CERTIFYING_FACTOR if job.solver == "certifier" else 1
        self._allowed = factor * job.setting.time_limit + GRACE_SECONDS
        self._memory_limit = _memory_limit(job)
        self._pid, self._started, self._compiling, self._next_sample = 0, 0.0, 0.0, 0.0
        self.answer: Answer | None = None
        self.peak = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started - self._compiling if self._pid else 0.0

    def note(self, report: Heartbeat | Answer) -> None:
        if isinstance(report, Heartbeat):
            self._started = self._started or time.monotonic()
            self._pid, self._compiling = report
        else:
            self.answer = report
            self._check_memory(report.memory or 0)

    def check(self) -> None:
        self._check_wanted()
        if self.answer or not self._pid or self.seconds < self._next_sample:
            return
        self._next_sample = self.seconds + min(self.seconds, POLL_SECONDS)
        self._check_memory(memory_of(self._job, self._pid))
        if self.seconds > self._allowed:
            self.answer = Answer("timeout", f"killed after {self.seconds:.1f} s", self.seconds)
            raise TaskFailed

    def _check_memory(self, held: int) -> None:
        self.peak = max(self.peak, held)
        if held > self._memory_limit:
            passed = f"it passed {self._memory_limit / 2**30:.3g} GiB"
            self.answer = Answer("memory", passed, self.seconds)
            raise TaskFailed


_idle: dict[_Runner, threading.Timer] = {}
_idle_lock = threading.Lock()


def perform(job: Job, is_cancelled: Callable[[], bool]) -> tuple[Answer, dict[str, Any]]:
    """The verified answer, and the machine that it was measured on."""

    def check_wanted() -> None:
        if is_cancelled():
            raise CancelledError

    with claimed_cores(job.setting.threads, check_wanted) as cores:
        runner, watch = _take_runner(job.setting.threads), _Watch(job, check_wanted)
        try:
            task = partial(run_forked, job, cores)
            cause = ending(runner.call(task, progress=watch.note, watch=watch.check))
        except TaskFailed as failure:
            cause = str(failure)
        else:
            # A run that died may have left children, or half a message.
            if not watch.answer:
                runner.close()
        _leave_idle(runner)
        answer = verified(watch.answer or Answer("crashed", cause, watch.seconds), job)
        answer = replace(answer, message=answer.message[:500], memory=watch.peak or None)
        return answer, this_machine()


def retire_runners() -> None:
    for runner in list(_idle):
        _retire(runner)


def _memory_limit(job: Job) -> float:
    if job.setting.memory_limit:
        return job.setting.memory_limit * 2**30
    machine = this_machine()
    return MEMORY_SHARE * machine["memory"] * job.setting.threads / machine["cores"]


def _take_runner(threads: int) -> _Runner:
    with _idle_lock:
        for runner in _idle:
            if runner.threads == threads:
                _idle.pop(runner).cancel()
                return runner
    return _Runner(threads)


def _leave_idle(runner: _Runner) -> None:
    with _idle_lock:
        timer = _idle[runner] = threading.Timer(IDLE_SECONDS, _retire, [runner])
        timer.daemon = True
        timer.start()


def _retire(runner: _Runner) -> None:
    with _idle_lock:
        if timer := _idle.pop(runner, None):
            timer.cancel()
            runner.close()
