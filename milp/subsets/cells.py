"""The table of a small graph: two cells for each subset, which share a cache line.

For the subset with bit mask S, `cells[2 * S]` is its *state*, and `cells[2 * S + 1]` is the weight
of the edges inside it. A state is twice a lower bound, plus 1 if that is the optimum. So a larger
state always says more, and threads can merge what they find by an atomic maximum.
"""

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.runtime.bits import lowest_one
from milp.runtime.compiler import helper


@helper
def state(bound: Integer, solved: Integer) -> Integer:
    return 2 * bound + solved


@helper
def bound_in(state: Integer) -> Integer:
    return state >> 1


@helper
def is_solved(state: Integer) -> Integer:
    return state & 1 == 1


@helper
def state_of(cells: Ints, mask: int) -> Integer:
    # Unsigned indices spare the tests for negative ones.
    return cells[np.uint64(2 * mask)]


@helper
def inside(cells: Ints, mask: int) -> Integer:
    return cells[np.uint64(2 * mask + 1)]


@helper
def total_weight(vertex_weights: Ints, mask: int) -> int:
    total = 0
    while mask:
        total += vertex_weights[lowest_one(mask)]
        mask &= mask - 1
    return total


@helper
def split_bound(cells: Ints, mask: int, part: int, weight: int) -> int:
    """A bound on the trees with this root split, of a subset whose vertices weigh `weight`."""
    rest = mask ^ part
    cut = inside(cells, mask) - inside(cells, part) - inside(cells, rest)
    return weight * cut + bound_in(state_of(cells, part)) + bound_in(state_of(cells, rest))
