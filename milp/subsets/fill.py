"""A lower bound t for every subset of a small graph, from the bounds of smaller ones.

The smallest subsets are solved by the recurrence over their splits. For the rest, a tree's cost is
E(S) = Σ w(ab)·(π(a) + π(b)), which its edges pay for their own ends, plus a term for each triple.
An edge lies in s − 2 of the sets S − v, and a triple in s − 3, so

    t(S) = ⌈(Σ t(S − v) − E(S)) / (s − 3)⌉.
"""

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.runtime.bits import count_ones, lowest_one
from milp.runtime.compiler import helper, kernel
from milp.subsets.cells import bound_in, inside, split_bound, state, state_of, total_weight

# The masks of a run differ only in their low vertices, so their sums over the others go in step.
RUN = 16


@kernel
def fill_table(
    matrix: Ints, vertex_weights: Ints, exact_size: int, cells: Ints, first: int, last: int
) -> None:
    """Fill the masks from `first` to before `last`, whose subsets are filled or among them."""
    n, width = len(matrix), min(RUN, last - first)
    sums, low_ends = np.empty(2 * RUN, np.int64), np.empty(RUN, np.int64)
    # ends[a, b] is an edge's share of E, and link[v] the sum of v's into the set at hand.
    ends, link = np.empty((n, n), np.int64), np.empty(n, np.int64)
    for a in range(n):
        link[a] = 0
        for b in range(n):
            ends[a, b] = matrix[a, b] * (vertex_weights[a] + vertex_weights[b])
    at = ends_at = 0
    for low in range(width):
        ends_at += _move_ends(ends, link, at, low)
        at, low_ends[low] = low, ends_at
    for high in range(first, last, width):
        ends_at += _move_ends(ends, link, at, high)
        at = high
        _sum_without_each(cells, high, sums)
        for low in range(width):
            mask = high + low
            size = count_ones(mask)
            cells[2 * mask + 1] = _weight_inside(matrix, cells, mask)
            if size <= exact_size:
                cells[2 * mask] = state(_optimum(vertex_weights, cells, mask), True)
                continue
            total, left = sums[2 * low] - ends_at - low_ends[low], low
            while left:
                v = np.uint64(lowest_one(left))
                total += bound_in(state_of(cells, mask ^ left & -left)) - link[v]
                left &= left - 1
            bound = np.int64(np.uint64(total + size - 4) // np.uint64(size - 3))
            cells[2 * mask] = state(bound, False)


@helper
def _move_ends(ends: Ints, link: Ints, source: int, target: int) -> int:
    """Turn `link` from that of one set into that of another. Returns E(target) − E(source)."""
    change, differing = 0, source ^ target
    while differing:
        v = lowest_one(differing)
        if target >> v & 1:
            change += link[v]
            for u in range(len(link)):
                link[u] += ends[v, u]
        else:
            change -= link[v]
            for u in range(len(link)):
                link[u] -= ends[v, u]
        differing &= differing - 1
    return change


@helper
def _sum_without_each(cells: Ints, high: int, sums: Ints) -> None:
    """sums[2 * low] = Σ t(high + low − v) over v in high. Odd places only keep it contiguous."""
    for x in range(2 * RUN):
        sums[x] = 0
    left = high
    while left:
        without = np.uint64(2 * (high ^ left & -left))
        for x in range(np.uint64(2 * RUN)):
            sums[x] += bound_in(cells[without + x])
        left &= left - 1


@helper
def _weight_inside(matrix: Ints, cells: Ints, mask: int) -> Integer:
    """By inclusion and exclusion on the two lowest vertices."""
    without_u = mask & mask - 1
    if not without_u:
        return 0
    u, v = lowest_one(mask), lowest_one(without_u)
    without_v, without_both = mask ^ 1 << v, without_u ^ 1 << v
    either = inside(cells, without_u) + inside(cells, without_v) - inside(cells, without_both)
    return either + matrix[u, v]


@helper
def _optimum(vertex_weights: Ints, cells: Ints, mask: int) -> int:
    weight = total_weight(vertex_weights, mask)
    best = weight * inside(cells, mask)
    # The lowest vertex stays out of `part`, so that no split is met twice.
    part = others = mask & mask - 1
    while part:
        best = min(best, split_bound(cells, mask, part, weight))
        part = (part - 1) & others
    return best
