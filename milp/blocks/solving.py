"""The pair bound, and trees to match, for a graph that falls into small blocks."""

from collections.abc import Callable, Iterator

import numpy as np

from milp.blocks.pair_bound import PairBound, pair_bound
from milp.core.arrays import Ints
from milp.runtime.run import Run

# The subset search is as quick on fewer vertices, and always closes the gap.
LEAST_ORDER = 21
# The bound need not be tight, so other methods keep most of the time.
SHARE_OF_TIME = 0.3


def solve(run: Run) -> None:
    """Does nothing, at once, on any other graph, or with vertex weights."""
    problem = run.problem
    if problem.n < LEAST_ORDER or problem.has_vertex_weights:
        return

    def give_up() -> bool:
        return run.over or run.seconds > SHARE_OF_TIME * run.options.time_limit

    bound = pair_bound(problem, give_up)
    if bound is None:
        return
    partition = bound.partition
    arrays = {"block": partition.block, "background": np.array([partition.background])}
    run.raise_bound(problem.offset + bound.value, proof=lambda: ("blocks", arrays))
    for parent in _trees(run, bound, give_up):
        run.offer_tree(parent)
        if run.bound >= run.target:
            run.method = "blocks"
            return


def _trees(run: Run, bound: PairBound, give_up: Callable[[], bool]) -> Iterator[Ints]:
    if bound.partition.loose.any():
        from milp.blocks.cuts import cut_trees

        return cut_trees(bound.partition, run.options.seed, give_up)
    from milp.blocks.trees import woven_trees

    return woven_trees(run.problem.n, bound.kinds, give_up)
