"""A worker's side of a run: it loads solvers and kernels once, then forks a child for each run."""

import gc
import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from milp.bench.runs import Answer, Job
from milp.bench.solvers import solver_named
from milp.core.errors import InputError, VerificationError
from milp.runtime import clock
from milp.runtime.memory import resident_bytes
from milp.runtime.worker import Channel

# How long past its time limit a run may take to hand over its answer.
GRACE_SECONDS = 3.0
POLL_SECONDS = 0.2


class Heartbeat(NamedTuple):
    """The run's process, and the seconds that it has spent compiling."""

    pid: int
    compiling: float


def run_forked(job: Job, cores: list[int], channel: Channel) -> int:
    """The child's exit status. The child itself reports heartbeats, and at last an `Answer`."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("milp").setLevel(logging.INFO)
    residents = set(threading.enumerate())
    # A failure here comes again in the child, where it is recorded.
    with suppress(Exception):
        solver_named(job.solver).prepare(job.keywords)
    for thread in set(threading.enumerate()) - residents:
        thread.join(GRACE_SECONDS)  # it could hold a lock that the child would inherit
    gc.freeze()  # or the child's collections would copy the pages that it shares
    if not (child := os.fork()):
        try:
            _perform(job, cores, channel)
        finally:
            os._exit(0)
    gc.unfreeze()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def memory_of(job: Job, pid: int) -> int:
    """A user's command is not charged for the process that runs it."""
    return resident_bytes(pid, itself=job.solver != "command")


def _perform(job: Job, cores: list[int], channel: Channel) -> None:
    for printed in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), printed)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    finished = threading.Event()
    heart = threading.Thread(target=_beat, args=(channel, finished))
    heart.start()
    answer = _answer(job)
    finished.set()
    heart.join()
    channel.progress(replace(answer, memory=memory_of(job, os.getpid())))


def _answer(job: Job) -> Answer:
    try:
        return solver_named(job.solver).answer(job)
    except (InputError, ImportError) as error:
        return Answer("refused", str(error))
    except VerificationError as error:
        return Answer("false", str(error))
    except MemoryError:
        return Answer("memory", "an allocation failed")
    except Exception as error:
        return Answer("crashed", f"{type(error).__name__}: {error}")


def _beat(channel: Channel, finished: threading.Event) -> None:
    before = time.monotonic() - clock.now()
    channel.progress(Heartbeat(os.getpid(), 0))
    while not finished.wait(POLL_SECONDS):
        channel.progress(Heartbeat(os.getpid(), time.monotonic() - clock.now() - before))
