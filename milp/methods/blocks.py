"""The pair bound, and trees to match, for a graph that falls into small blocks."""

import numpy as np

from milp.core.run import Run
from milp.kernels.block_bound import pair_bound
from milp.kernels.block_partition import MAX_BLOCK

# The bound need not be tight, so other methods keep most of the time.
SHARE_OF_TIME = 0.3


def solve(run: Run) -> None:
    """Does nothing, at once, on any other graph, and on one no larger than a block."""
    problem = run.problem
    if problem.n <= MAX_BLOCK:
        return

    def give_up() -> bool:
        return run.over or run.seconds > SHARE_OF_TIME * run.options.time_limit

    bound = pair_bound(problem, give_up)
    if bound is None:
        return
    from milp.kernels.block_tree import woven_trees

    partition = bound.partition
    arrays = {"block": partition.block, "background": np.array([partition.background])}
    run.raise_bound(problem.offset + bound.value, proof=lambda: ("blocks", arrays))
    for parent in woven_trees(problem.n, bound.kinds, give_up):
        run.offer_tree(parent)
        if run.bound >= run.target:
            run.method = "blocks"
            return
