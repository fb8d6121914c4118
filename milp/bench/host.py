"""A process that loads solvers and kernels once, then forks a fresh, watched child for each run."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from typing import Any

from milp.bench.entrants import entrant_named
from milp.bench.runs import Answer, Job
from milp.core.errors import InputError, VerificationError
from milp.runtime import clock
from milp.runtime.memory import resident_bytes

# How long past its time limit a run may take to hand over its answer.
GRACE_SECONDS = 3.0
# Checking a certificate comes after the time limit, and may take several times as long as solving.
CERTIFYING_FACTOR = 12
POLL_SECONDS = 0.2

_forking = multiprocessing.get_context("fork")


def serve(harness: Connection) -> None:
    while True:
        try:
            job, cores, memory_limit = harness.recv()
        except EOFError:
            return
        # A failure here comes again in the child, where it is recorded.
        with suppress(Exception):
            entrant_named(job.entrant).prepare(job.keywords)
        harness.send(_forked(job, cores, memory_limit, harness))


def _forked(job: Job, cores: list[int], memory_limit: float, harness: Connection) -> Answer:
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            thread.join(GRACE_SECONDS)  # it could hold a lock that the child would inherit
    answers, sender = _forking.Pipe(duplex=False)
    compiling = _forking.RawValue("d")
    child = _forking.Process(target=_perform, args=(job, cores, sender, compiling, harness))
    gc.freeze()  # or the child's collections would copy the pages that it shares
    child.start()
    gc.unfreeze()
    sender.close()
    try:
        return _watched(child, answers, job, compiling, memory_limit)
    finally:
        child.kill()
        child.join()
        answers.close()


def _watched(
    child: Any, answers: Connection, job: Job, compiling: Any, memory_limit: float
) -> Answer:
    started, peak, pause = time.monotonic(), 0, 0.01
    factor = CERTIFYING_FACTOR if job.entrant == "certifier" else 1
    allowed = factor * job.setting.time_limit + GRACE_SECONDS
    while True:
        ended = wait([answers], pause)
        pause = min(2 * pause, POLL_SECONDS)
        seconds = time.monotonic() - started - compiling.value
        peak = max(peak, resident_bytes(child.pid, itself=job.entrant != "command"))
        if peak > memory_limit:
            answer = Answer("memory", f"it passed {memory_limit / 2**30:.3g} GiB", seconds)
        elif ended:
            answer = _last_word(child, answers, seconds)
        elif seconds > allowed:
            answer = Answer("timeout", f"killed after {seconds:.1f} s", seconds)
        else:
            continue
        return replace(answer, memory=peak or None)


def _last_word(child: Any, answers: Connection, seconds: float) -> Answer:
    try:
        answer: Answer = answers.recv()
    except (EOFError, OSError):
        child.join(GRACE_SECONDS)
        status = child.exitcode or 0
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Answer("crashed", str(cause), seconds)
    return answer


def _perform(
    job: Job, cores: list[int], sender: Connection, compiling: Any, harness: Connection
) -> None:
    """The child's side."""
    harness.close()
    os.dup2(1, 2)  # what solvers print goes nowhere
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    threading.Thread(target=_tell_compile_time, args=(compiling,), daemon=True).start()
    try:
        answer = entrant_named(job.entrant).answer(job)
    except (InputError, ImportError) as error:
        answer = Answer("refused", str(error))
    except VerificationError as error:
        answer = Answer("false", str(error))
    except MemoryError:
        answer = Answer("memory", "an allocation failed")
    except Exception as error:
        answer = Answer("crashed", f"{type(error).__name__}: {error}")
    sender.send(answer)
    signal.pause()  # the host takes a last look at its memory, then kills it


def _tell_compile_time(compiling: Any) -> None:
    before = time.monotonic() - clock.now()
    while True:
        time.sleep(POLL_SECONDS)
        compiling.value = time.monotonic() - clock.now() - before


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("milp").setLevel(logging.INFO)
    serve(Connection(int(sys.argv[1])))
