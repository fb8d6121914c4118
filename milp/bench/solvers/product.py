"""`milp.solve`, with any method, model and solver."""

import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from milp.api.solving import solve
from milp.bench.configurations import mode_of
from milp.bench.runs import Answer, Job
from milp.mip.backends import DEFAULT_SOLVER, backend_named
from milp.results.result import Result

# Between them, these reach the kernels of each method. Only the last two use all their seconds.
_WARM_UPS = (
    ("prisms:3", "auto", 5.0),
    ("gnp:14:0.5:1", "auto", 5.0),
    ("gnp:18:0.3:4", "branch", 5.0),
    ("gnp:19:0.5:0", "subsets", 5.0),
    ("gnp:28:0.5:2", "auto", 1.0),
    ("planted:300:4:1", "heuristic", 0.5),
)


def prepare(keywords: dict[str, Any]) -> None:
    _warm_up()
    # Outside solvers are loaded but not run: their thread pools would not survive a fork.
    if mode_of(keywords):
        import_module("milp.methods.milp")
        backend_named(keywords.get("solver", DEFAULT_SOLVER))


@cache
def _warm_up() -> None:
    for graph, method, seconds in _WARM_UPS:
        solve(graph, method=method, time_limit=seconds)


def answer(job: Job) -> Answer:
    keywords = solve_keywords(job)
    if "log" not in keywords:
        return answer_of(solve(job.instance, **keywords))
    with tempfile.TemporaryDirectory() as folder:
        log = keywords["log"] = Path(folder, keywords["log"])
        result = solve(job.instance, **keywords)
        return answer_of(result, log=log.read_text(errors="replace") if log.exists() else "")


def solve_keywords(job: Job) -> dict[str, Any]:
    setting = job.setting
    return job.keywords | {
        "maximize": setting.sense == "maximize",
        "time_limit": setting.time_limit,
        "threads": setting.threads,
        "seed": setting.seed,
    }


def answer_of(result: Result, **details: Any) -> Answer:
    return Answer(
        result.status,
        "" if result.stop_reason in ("proved", "time_limit") else result.stop_reason,
        result.seconds,
        result.cost,
        result.bound,
        result.evidence,
        result.newick,
        [list(point) for point in result.history],
        result.details | details,
    )
