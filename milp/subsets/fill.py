"""A lower bound for every subset of a small graph, and the splits of a subset worth a look.

For the subset with bit mask S, `cells[2 * S]` is twice its bound, plus 1 if that is its optimum,
and `cells[2 * S + 1]` is the weight inside it. The two share a cache line.
"""

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.runtime.bits import count_ones, lowest_one
from milp.runtime.compiler import helper, kernel

LOW_BITS = 7
RUN = 16


@kernel
def fill_table(matrix: Ints, exact_size: int, cells: Ints, first: int, last: int) -> None:
    """Fill the masks from `first` to before `last`, all of whose subsets are filled or among them.

    Each triple lies in s − 3 of the sets S − v, so f(S) ≥ (Σ f(S − v) − 2 w(S)) / (s − 3).
    """
    width = min(RUN, last - first)
    sums = np.empty(2 * RUN, np.int64)
    for base in range(first, last, width):
        # The masks of a run share their high vertices, so their sums over those go in step.
        for x in range(2 * RUN):
            sums[x] = 0
        left = base
        while left:
            without = np.uint64(2 * (base ^ left & -left))
            for x in range(np.uint64(2 * RUN)):
                sums[x] += cells[without + x] >> 1
            left &= left - 1
        for mask in range(base, base + width):
            size, inside = count_ones(mask), 0
            if size >= 2:
                u, v = lowest_one(mask), lowest_one(mask & mask - 1)
                inside = cells[2 * (mask ^ 1 << u) + 1] + cells[2 * (mask ^ 1 << v) + 1]
                inside += matrix[u, v] - cells[2 * (mask ^ 1 << u ^ 1 << v) + 1]
            cells[2 * mask + 1] = inside
            if size <= exact_size:
                best = size * inside
                part = rest = mask & mask - 1
                while part:
                    best = min(best, split_bound(cells, mask, part, size))
                    part = (part - 1) & rest
                cells[2 * mask] = 2 * best + 1
            else:
                total, left = sums[2 * (mask - base)] - 2 * inside, mask - base
                while left:
                    total += cells[np.uint64(2 * (mask ^ left & -left))] >> 1
                    left &= left - 1
                cells[2 * mask] = 2 * np.int64(np.uint64(total + size - 4) // np.uint64(size - 3))


@helper
def split_bound(cells: Ints, mask: int, part: int, size: int) -> int:
    whole, a, b = np.uint64(2 * mask), np.uint64(2 * part), np.uint64(2 * (mask ^ part))
    one = np.uint64(1)
    cut = cells[whole + one] - cells[a + one] - cells[b + one]
    return size * cut + (cells[a] >> 1) + (cells[b] >> 1)


@kernel
def sparse_splits(
    matrix: Ints, cells: Ints, mask: int, budget: int, parts: Ints, count: int, scratch: Ints
) -> int:
    """Append one side of each split that passes the density test and the table. New count.

    A split passes the density test if it cuts a negative sum of weight − density. That sum is
    kept for all ways to place the low vertices at once, while the others move one at a time.
    """
    size = count_ones(mask)
    low = min(LOW_BITS, size - 1)
    member, low_mask, sums = scratch[0], scratch[1], scratch[2]
    signed, flips = scratch[3:35], scratch[35:]
    _signed_weights(matrix, mask, budget, member, signed)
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
    far, far_mask, least = 0, 0, np.int32(-1)
    for move in range(1, (1 << size - 1 - low) + 1):
        if least < 0:
            for x in range(1 << low):
                if sums[x] < 0 and split_bound(cells, mask, far_mask | low_mask[x], size) < budget:
                    parts[count] = far_mask | low_mask[x]
                    count += 1
        v = low + lowest_one(move)
        far, far_mask = far ^ 1 << v, far_mask ^ 1 << member[v]
        shift, others = np.int32(0), far
        while others:
            shift += 2 * signed[v, lowest_one(others)]
            others &= others - 1
        least = _move(sums, flips, v, np.int32(shift), far >> v & 1, 1 << low)
    return count


@helper
def _move(sums: Ints, flips: Ints, v: int, shift: Integer, outward: int, width: int) -> Integer:
    """Move v across. The result is negative if any sum is."""
    signs, flip = np.int32(0), np.int32(outward - 1)
    for x in range(width):
        change = np.int32(np.int32(flips[v, x] - shift) ^ flip)
        moved = np.int32(sums[x] + change - flip)
        sums[x] = moved
        signs = np.int32(signs | moved)
    return signs


@helper
def _signed_weights(matrix: Ints, mask: int, budget: int, member: Ints, signed: Ints) -> None:
    """Weight − density for each pair of members, scaled to about 20 bits and rounded down."""
    size, heaviest = 0, 1
    while mask:
        member[size] = lowest_one(mask)
        mask &= mask - 1
        for u in range(size):
            heaviest = max(heaviest, matrix[member[size], member[u]])
        size += 1
    up = down = 0
    while heaviest << up < 1 << 19:
        up += 1
    while heaviest >> down >= 1 << 20:
        down += 1
    # No split is denser than the heaviest edge, so a density above that tells no more.
    most = (heaviest + 1) * (size**3 - size)
    density = ((min(3 * budget, most) << up) - 1) // (size**3 - size) + 1
    for v in range(size):
        for u in range(size):
            signed[v, u] = ((matrix[member[v], member[u]] << up) - density >> down) * (u != v)
