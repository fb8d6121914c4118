"""The default method: the exact search where it can reach, and the heuristic beyond."""

from milp.blocks import solving as blocks
from milp.branching import exact
from milp.branching.choice import within_reach
from milp.methods import method_named
from milp.runtime.run import Run
from milp.subsets import table

# From this size on the LP takes seconds to say anything, so quicker bounds come first.
SLOW_LP_SIZE = 140
QUICK_BOUND_SECONDS = 0.3


def solve(run: Run) -> None:
    blocks.solve(run)
    if run.over:
        return
    components = exact.components_of(run.problem)
    if components and within_reach(components):
        if components.sizes.max() >= SLOW_LP_SIZE:
            from milp.bounds.quick import raise_bounds

            raise_bounds(run, min(QUICK_BOUND_SECONDS, run.seconds_left / 10))
        exact.search(run, components, table.QUICK_SIZE, table.MAX_SIZE)
    if not run.over:
        method_named("heuristic")(run)
