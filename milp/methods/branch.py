"""The LP search alone, with tables for small sets only."""

from milp.branching import exact
from milp.branching.search import MAX_VARIABLES, MAX_VERTICES, within_reach
from milp.core.errors import InputError
from milp.runtime.run import Run
from milp.subsets.table import QUICK_SIZE


def solve(run: Run) -> None:
    components = exact.components_of(run)
    if not components or not within_reach(components):
        raise InputError(
            f"method branch takes components of up to {MAX_VERTICES} vertices, and up to "
            f"{MAX_VARIABLES:,} edges × vertices: use method auto or heuristic"
        )
    exact.search(run, components, QUICK_SIZE, QUICK_SIZE)
    run.stop("memory_limit")
