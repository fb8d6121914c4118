"""`milp.certify`: the default method, with its proof written out and checked."""

import tempfile
import time
from pathlib import Path

import milp
from milp.bench.runs import Answer, Job
from milp.bench.solvers.product import answer_of, prepare, solve_keywords

__all__ = ["answer", "prepare"]


def answer(job: Job) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "certificate")
        result = milp.certify(job.instance, certificate=path, **solve_keywords(job))
        started = time.monotonic()
        milp.check_certificate(job.instance, path)
        checking = time.monotonic() - started
        return answer_of(result, check_seconds=checking)
