"""Branching on root splits, with tables for small sets only."""

from milp.branching import choice, exact
from milp.core.problem import Problem
from milp.graphs.components import Components
from milp.runtime.run import Run
from milp.subsets.table import QUICK_SIZE


def refusal(problem: Problem) -> str | None:
    components = exact.components_of(problem)
    if components and choice.within_reach(components):
        return None
    return (
        f"components of up to {choice.MAX_VERTICES} vertices, and up to "
        f"{choice.MAX_VARIABLES:,} edges × vertices"
    )


def solve(run: Run) -> None:
    exact.search(run, Components(run.problem.nonnegative()), QUICK_SIZE, QUICK_SIZE)
    run.stop("memory_limit")
