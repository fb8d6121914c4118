"""Performing one run on this machine: claim its cores, hand it to a host, verify the answer."""

import os
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import Pipe
from typing import Any

from milp.bench.cores import claimed_cores
from milp.bench.machine import this_machine
from milp.bench.runs import Answer, Job
from milp.bench.verification import verified
from milp.runtime.processes import python_module, workspace

# With no limit given, the runs on a machine share this much of its memory by their threads.
MEMORY_SHARE = 0.8
# A worker cannot tell when a benchmark is over, so a host that gets no more runs retires.
IDLE_SECONDS = 30.0
_POLL_SECONDS = 0.2


class _Host:
    """The harness's side of `milp.bench.host`."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._resources = ExitStack()
        self._pipe, far_end = Pipe()
        self._resources.enter_context(self._pipe)
        pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        with far_end:
            self._resources.enter_context(workspace()).start(
                python_module("milp.bench.host", str(far_end.fileno())),
                pass_fds=[far_end.fileno()],
                env=os.environ | pools,
                stdout=subprocess.DEVNULL,
            )

    def ask(self, job: Job, cores: list[int], while_waiting: Callable[[], None]) -> Answer:
        self._pipe.send((job, cores, _memory_limit(job)))
        while not self._pipe.poll(_POLL_SECONDS):
            while_waiting()
        answer: Answer = self._pipe.recv()
        return answer

    def close(self) -> None:
        self._resources.close()


_idle: dict[_Host, threading.Timer] = {}
_idle_lock = threading.Lock()


def perform(job: Job, is_cancelled: Callable[[], bool]) -> tuple[Answer, dict[str, Any]]:
    """The verified answer, and the machine that it was measured on."""

    def check_wanted() -> None:
        if is_cancelled():
            raise CancelledError

    with claimed_cores(job.setting.threads, check_wanted) as cores, ExitStack() as on_failure:
        host = _take_host(job.setting.threads)
        on_failure.callback(host.close)
        try:
            answer = host.ask(job, cores, check_wanted)
        except (EOFError, OSError):
            return Answer("crashed", "the process that watched it was lost"), this_machine()
        on_failure.pop_all()
        _leave_idle(host)
        answer = verified(answer, job)
        return replace(answer, message=answer.message[:500]), this_machine()


def retire_hosts() -> None:
    for host in list(_idle):
        _retire(host)


def _memory_limit(job: Job) -> float:
    if job.setting.memory_limit:
        return job.setting.memory_limit * 2**30
    machine = this_machine()
    return MEMORY_SHARE * machine["memory"] * job.setting.threads / machine["cores"]


def _take_host(threads: int) -> _Host:
    with _idle_lock:
        for host in _idle:
            if host.threads == threads:
                _idle.pop(host).cancel()
                return host
    return _Host(threads)


def _leave_idle(host: _Host) -> None:
    with _idle_lock:
        timer = _idle[host] = threading.Timer(IDLE_SECONDS, _retire, [host])
        timer.daemon = True
        timer.start()


def _retire(host: _Host) -> None:
    with _idle_lock:
        if timer := _idle.pop(host, None):
            timer.cancel()
            host.close()
