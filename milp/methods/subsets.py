"""The subset search alone."""

from milp.branching import exact
from milp.core.problem import Problem
from milp.graphs.components import Components
from milp.runtime.run import Run
from milp.subsets.table import MAX_SIZE


def refusal(problem: Problem) -> str | None:
    components = exact.components_of(problem)
    size = components.sizes.max() if components else problem.n
    return None if size <= MAX_SIZE else f"components of up to {MAX_SIZE} vertices, not {size}"


def solve(run: Run) -> None:
    exact.search(run, Components(run.problem.nonnegative()), MAX_SIZE, MAX_SIZE)
