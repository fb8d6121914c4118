"""The splits of a subset that are worth a look: those that pass the density test and the table.

No split of an optimal tree is sparser than its root's. So below a cutoff U, the root (A, B) has
w(A, B) < d·π(A)·π(B), where d is U over the cost of the graph with the weights π(a)·π(b). That is,
it cuts a negative sum of w(ab) − d·π(a)·π(b). Those sums are kept in 32 bits, for all ways to place
the low vertices at once, while the others move one at a time.
"""

import math

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.runtime.bits import count_ones, lowest_one
from milp.runtime.compiler import helper, kernel
from milp.subsets.cells import split_bound, total_weight

LOW_BITS = 7
MOST_VERTICES = 32
SIGNED_BITS = 20
# Far more than rounding can take from the density, so that floats only ever keep more splits.
ROUNDED_UP = 1 + 2.0**-40


def scratch_space() -> Ints:
    return np.empty((3 + 2 * MOST_VERTICES, 1 << LOW_BITS), np.int32)


@kernel
def sparse_splits(
    matrix: Ints,
    vertex_weights: Ints,
    cells: Ints,
    mask: int,
    cutoff: int,
    parts: Ints,
    count: int,
    scratch: Ints,
) -> int:
    """Append one side of each split that may lead below the cutoff. Returns the new count."""
    size, weight = count_ones(mask), total_weight(vertex_weights, mask)
    low = min(LOW_BITS, size - 1)
    member, low_mask, sums = scratch[0], scratch[1], scratch[2]
    signed, flips = scratch[3 : 3 + MOST_VERTICES], scratch[3 + MOST_VERTICES :]
    _signed_weights(matrix, vertex_weights, mask, cutoff, member, signed)
    low_mask[0] = sums[0] = 0
    for v in range(size):
        # flips[v, x]: what moving v to the far side adds, with the low vertices in x over there.
        flips[v, 0] = 0
        for u in range(size):
            flips[v, 0] += signed[v, u]
        for u in range(min(v, low)):
            for x in range(1 << u):
                flips[v, x + (1 << u)] = flips[v, x] - 2 * signed[v, u]
        for x in range(1 << v if v < low else 0):
            sums[x + (1 << v)] = sums[x] + flips[v, x]
            low_mask[x + (1 << v)] = low_mask[x] | 1 << member[v]
    # The high vertices go through a Gray code, but for the last, which stays on the near side.
    far, far_mask, any_negative = 0, 0, True
    for move in range(1, (1 << size - 1 - low) + 1):
        if any_negative:
            for x in range(1 << low):
                part = far_mask | low_mask[x]
                if sums[x] < 0 and split_bound(cells, mask, part, weight) < cutoff:
                    parts[count] = part
                    count += 1
        v = low + lowest_one(move)
        far, far_mask = far ^ 1 << v, far_mask ^ 1 << member[v]
        shift, others = np.int32(0), far
        while others:
            shift += 2 * signed[v, lowest_one(others)]
            others &= others - 1
        any_negative = _move(sums, flips, v, np.int32(shift), far >> v & 1, 1 << low)
    return count


@helper
def _move(sums: Ints, flips: Ints, v: int, shift: Integer, outward: int, width: int) -> Integer:
    """Add flips − shift to the sums, or subtract it if v comes back. Is any sum negative?"""
    # With `invert` all ones, (x ^ invert) − invert is −x. The casts keep the loop in 32 bits.
    signs, invert = np.int32(0), np.int32(outward - 1)
    for x in range(width):
        change = np.int32(np.int32(flips[v, x] - shift) ^ invert)
        moved = np.int32(sums[x] + change - invert)
        sums[x] = moved
        signs = np.int32(signs | moved)
    return signs < 0


@helper
def _signed_weights(
    matrix: Ints, vertex_weights: Ints, mask: int, cutoff: int, member: Ints, signed: Ints
) -> None:
    """w(ab) − d·π(a)·π(b) for each pair of members, scaled to SIGNED_BITS and rounded down."""
    size = 0
    heaviest, densest, widest, weight, complete_cost = 1.0, 0.0, 0.0, 0.0, 0.0
    while mask:
        a = member[size] = lowest_one(mask)
        mask &= mask - 1
        own = np.float64(vertex_weights[a])
        complete_cost += (weight + own) * weight * own
        weight += own
        for u in range(size):
            edge, pair = np.float64(matrix[a, member[u]]), own * vertex_weights[member[u]]
            heaviest, widest = max(heaviest, edge), max(widest, pair)
            if edge + 1 > densest * pair:
                densest = (edge + 1) / pair
        size += 1
    # No split is denser than the densest pair, so a density above that tells no more.
    density = min(cutoff / complete_cost, densest) * ROUNDED_UP
    scale = math.ldexp(1.0, SIGNED_BITS - math.frexp(max(heaviest, density * widest))[1])
    for v in range(size):
        a = member[v]
        own = density * vertex_weights[a]
        signed[v, v] = 0
        for u in range(v):
            surplus = matrix[a, member[u]] - own * vertex_weights[member[u]]
            signed[v, u] = signed[u, v] = math.floor(surplus * scale)
