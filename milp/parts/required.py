"""Solving with required clusters: a part for each node of their tree that leaves a choice."""

import numpy as np

from milp.core.arrays import Ints
from milp.parts.groups import Groups, groups_of
from milp.parts.solving import Method, solve_parts
from milp.runtime.run import Run

# Groups of up to this many vertices share a part, of about that many, if no weight is negative.
SMALL_GROUP, SHARED_PART = 12, 1000


def solve_required(run: Run, method: Method) -> None:
    """The method meets neither required clusters nor vertices of weight 0, which cost nothing."""
    groups = groups_of(run.problem)
    # An integer program grows with the cube of a part's order, whatever its components are.
    small = 0 if run.options.method == "milp" else SMALL_GROUP
    solve_parts(run, _parts(groups, small), method, groups)


def _parts(groups: Groups, small: int) -> Ints:
    graph, group, count = groups.graph, groups.group, len(groups.sizes)
    counted = graph.vertex_weights > 0
    orders = np.bincount(group[counted], minlength=count)
    has_edges = np.bincount(group[graph.tails], minlength=count) > 0
    signed = np.bincount(group[graph.tails[graph.weights < 0]], minlength=count) > 0
    chosen = np.flatnonzero(has_edges & (orders > 2))
    # Groups of equal size are disjoint, so together they weigh no more than the whole does.
    alone = (signed | (orders > small))[chosen]
    order = np.lexsort((groups.sizes[chosen], alone))
    chosen, alone = chosen[order], alone[order]
    filled = orders[chosen].cumsum() // SHARED_PART
    new_part = alone | (np.diff(groups.sizes[chosen], prepend=0) != 0)
    new_part |= np.diff(filled, prepend=-1) != 0
    part = np.full(count, -1)
    part[chosen] = new_part.cumsum() - 1
    return np.where(counted, part[group], -1)
