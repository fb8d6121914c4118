"""The default method, which chooses for each component: the exact search where it can reach."""

import numpy as np

from milp.blocks import solving as blocks
from milp.branching import choice, exact
from milp.core.arrays import Ints
from milp.graphs.components import Components
from milp.methods import method_named
from milp.runtime.run import Run
from milp.subsets import table

# From this size on the search's LP takes seconds to say anything, so quicker bounds come first.
SLOW_LP_SIZE = 140
# From this size on those include the LP of paths and cycles, for this share of the time at most.
PACKING_SIZE, PACKING_SHARE, LONGEST_PACKING = 320, 0.4, 60.0


def solve(run: Run) -> None:
    blocks.solve(run)
    if run.over:
        return
    components = exact.components_of(run.problem)
    if components and not run.problem.shift and (label := _parts(components)).max() > 0:
        from milp.parts.solving import solve_parts

        solve_parts(run, label, _solve_part)
    else:
        _solve_components(run, components)


def _parts(components: Components) -> Ints:
    """One part for all that the exact search takes at once, and one for each other component."""
    large = (components.sizes >= PACKING_SIZE) | (
        components.sizes * components.edge_counts > choice.MAX_VARIABLES
    )
    small = ~large & (components.sizes > 1)
    part = np.where(large, np.cumsum(large) - 1 + small.any(), np.where(small, 0, -1))
    return part[components.label]


def _solve_part(run: Run) -> None:
    blocks.solve(run)
    if not run.over:
        _solve_components(run, exact.components_of(run.problem))


def _solve_components(run: Run, components: Components | None) -> None:
    if components and choice.within_reach(components):
        if components.sizes.max() >= SLOW_LP_SIZE:
            from milp.methods.heuristic import Anytime

            anytime = Anytime(run)
            anytime.start()
            if components.sizes.max() >= PACKING_SIZE:
                anytime.pack(min(PACKING_SHARE * run.seconds_left, LONGEST_PACKING))
        if not run.over:
            exact.search(run, components, table.QUICK_SIZE, table.MAX_SIZE)
    if not run.over:
        method_named("heuristic")(run)
