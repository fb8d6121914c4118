"""Branching on root splits, with tables for small sets only."""

from milp.branching import exact
from milp.core.problem import Problem
from milp.graphs.components import Components
from milp.runtime.run import Run
from milp.subsets.table import QUICK_SIZE


def refusal(problem: Problem) -> str | None:
    components = exact.components_of(problem)
    if components and exact.fitting(components).all():
        return None
    return "components whose LP fits in 1 GB: 770 vertices with few edges, or 400 with 14,000"


def solve(run: Run) -> None:
    exact.search(run, Components(run.problem.nonnegative()), QUICK_SIZE, QUICK_SIZE)
    run.stop("memory_limit")
