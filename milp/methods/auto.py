"""The default method, which chooses for each component: the exact search where it can reach."""

import numpy as np

from milp.blocks import solving as blocks
from milp.branching import exact
from milp.core.arrays import Ints
from milp.graphs.components import Components
from milp.graphs.subgraph import subgraph_of
from milp.lp.relaxation import expected_seconds
from milp.methods import method_named
from milp.runtime.run import Run
from milp.subsets import intervals, table

# Up to this size, setting up the search takes longer than one table of the whole graph.
TINY_SIZE = 11
# From this size on the search's LP takes a second to say much, so quicker bounds come first.
SLOW_LP_SIZE = 240
# So they do on smaller graphs with this many edges to a vertex, where the spectral bound may lead.
DENSE_SIZE, DENSE_EDGES = 100, 8
# From this size on a component is solved apart, by the method that its time allows.
LARGE_SIZE = 320
# The LP of paths and cycles rises sooner, so it comes first, for this share of the time at most.
PACKING_SHARE, LONGEST_PACKING = 0.4, 60.0
# The search's LP only overtakes it with this many times its expected seconds.
OVERTAKING = 3
# To certify, it also takes a gap as small as this, or this many times those seconds.
CLOSING_GAP, AMPLE = 0.01, 30
# Each thread after the first speeds the LP by this much, since only separation is shared.
THREAD_GAIN = 0.4


def solve(run: Run) -> None:
    problem = run.problem
    if 2 < problem.n <= TINY_SIZE and problem.can_shift and not (run.options.certify or run.over):
        _solve_by_table(run)
        return
    blocks.solve(run)
    if run.over:
        return
    components = exact.components_of(run.problem)
    if components and not run.problem.shift and (label := _parts(components)).max() > 0:
        from milp.parts.solving import solve_parts

        solve_parts(run, label, _solve_part)
    else:
        _solve_components(run, components)


def _solve_by_table(run: Run) -> None:
    problem = run.problem.nonnegative()
    subsets = table.SubsetTable(subgraph_of(problem.matrix(), problem.vertex_weights))
    subsets.improve(run.cost - problem.offset + 1)
    optimum, tree = problem.offset + subsets.lemma.bound, subsets.tree
    assert tree is not None
    run.offer_tree(tree, optimum)
    run.raise_bound(optimum)
    run.details["root_bound"] = run.history[-1].bound


def _parts(components: Components) -> Ints:
    """One part for all that the exact search takes at once, and one for each other component."""
    large = (components.sizes >= LARGE_SIZE) | ~exact.fitting(components)
    small = ~large & (components.sizes > 1)
    part = np.where(large, np.cumsum(large) - 1 + small.any(), np.where(small, 0, -1))
    return part[components.label]


def _solve_part(run: Run) -> None:
    blocks.solve(run)
    if not run.over:
        _solve_components(run, exact.components_of(run.problem))


def _solve_components(run: Run, components: Components | None) -> None:
    intervals.solve(run)
    if not run.over and components and exact.fitting(components).all():
        size, seconds = components.sizes.max(), _lp_seconds(components, run.options.threads)
        if size < LARGE_SIZE or OVERTAKING * seconds < run.seconds_left:
            dense = components.problem.m >= DENSE_EDGES * components.problem.n
            if size >= (DENSE_SIZE if dense else SLOW_LP_SIZE):
                _precede_search(run, size)
            if not run.over and (size < LARGE_SIZE or _is_worth_checking(run, seconds)):
                exact.search(run, components, table.QUICK_SIZE, table.MAX_SIZE)
    if not run.over:
        method_named("heuristic")(run)


def _is_worth_checking(run: Run, lp_seconds: float) -> bool:
    """Splits of a large set take longer to check than to find, so they should promise a proof."""
    near = run.cost - run.bound <= CLOSING_GAP * abs(run.cost)
    return not run.options.certify or near or run.seconds_left > AMPLE * lp_seconds


def _lp_seconds(components: Components, threads: int) -> float:
    alone = expected_seconds(components.sizes, components.edge_counts).max()
    return float(alone) / (1 + THREAD_GAIN * min(threads - 1, 3))


def _precede_search(run: Run, size: int) -> None:
    """A good tree, and bounds to fall back on."""
    from milp.methods.heuristic import Anytime

    anytime = Anytime(run)
    anytime.start()
    if size >= LARGE_SIZE:
        anytime.pack(min(PACKING_SHARE * run.seconds_left, LONGEST_PACKING), hands_over=True)
