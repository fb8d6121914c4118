"""Top-down search with a budget over a subset table, which several threads may share."""

import numpy as np

from milp.core.arrays import Flags, Ints
from milp.runtime.bits import atomic_max, count_ones
from milp.runtime.compiler import helper, kernel
from milp.subsets.fill import LOW_BITS, sparse_splits, split_bound

# The fields of a frame of the search's stack. Its splits from NEXT to END are still to do, and
# those from POSTPONED on have been put off once.
MASK, BUDGET, FOUND, NEXT, POSTPONED, END = range(6)


def search_table(
    matrix: Ints, cells: Ints, searched: Flags, budget: int, busy: Ints, lane: int, halt: Ints
) -> None:
    """Find the whole set's optimum, or raise its bound to the budget.

    `busy[lane, size]` tells the other threads which subset of that size this one is at.
    """
    n = len(matrix)
    # Sizes fall along the stack, so its splits add up to less than 2ⁿ. Few pages are touched.
    parts = np.empty(1 << n, np.int32)
    stack = np.zeros((n + 1, 6), np.int64)
    _search(matrix, cells, searched, budget, busy, lane, halt, parts, stack, scratch_space())


def scratch_space() -> Ints:
    return np.empty((67, 1 << LOW_BITS), np.int32)


@kernel
def _search(
    matrix: Ints,
    cells: Ints,
    searched: Flags,
    budget: int,
    busy: Ints,
    lane: int,
    halt: Ints,
    parts: Ints,
    stack: Ints,
    scratch: Ints,
) -> None:
    depth, child = 0, (1 << len(matrix)) - 1
    while not halt[0]:
        if child:
            first = stack[depth, END]
            end = sparse_splits(matrix, cells, child, budget, parts, first, scratch)
            _best_first(cells, child, parts, first, end)
            depth += 1
            stack[depth, MASK], stack[depth, BUDGET], stack[depth, FOUND] = child, budget, 0
            stack[depth, NEXT], stack[depth, POSTPONED], stack[depth, END] = first, end, end
            busy[lane, count_ones(child)] = child
            child = 0
        mask, budget, at = stack[depth, MASK], stack[depth, BUDGET], stack[depth, NEXT]
        size = count_ones(mask)
        settled = cells[2 * mask] & 1 or cells[2 * mask] > 2 * budget - 1 + stack[depth, FOUND]
        if settled or at == stack[depth, END]:
            if not settled:
                atomic_max(cells, 2 * mask, 2 * budget + stack[depth, FOUND])
                searched[mask] = True
            busy[lane, size] = 0
            depth -= 1
            if depth == 0:
                return
            continue
        small = parts[at] if 2 * count_ones(parts[at]) <= size else mask ^ parts[at]
        # Read once, and before the bounds: another thread may finish a side at any moment.
        child, cell = small, cells[2 * small]
        if cell & 1:
            child, cell = mask ^ small, cells[2 * (mask ^ small)]
        solved, known = cell & 1, cell >> 1
        total = split_bound(cells, mask, small, size)
        if total >= budget or solved:
            if total < budget:
                stack[depth, BUDGET], stack[depth, FOUND] = total, 1
            stack[depth, NEXT] += 1
            child = 0
        elif at < stack[depth, POSTPONED] and _is_busy(busy, child):
            stack[depth, POSTPONED] -= 1
            last = stack[depth, POSTPONED]
            parts[at], parts[last] = parts[last], parts[at]
            child = 0
        else:
            budget += known - total


@helper
def _is_busy(busy: Ints, mask: int) -> bool:
    taken = False
    for lane in range(len(busy)):
        taken |= busy[lane, count_ones(mask)] == mask
    return taken


@helper
def _best_first(cells: Ints, mask: int, parts: Ints, first: int, end: int) -> None:
    """Put the most promising few in front. The rest are mostly closed by what those find."""
    size = count_ones(mask)
    for place in range(first, min(end, first + 4)):
        least = split_bound(cells, mask, parts[place], size)
        for other in range(place + 1, end):
            total = split_bound(cells, mask, parts[other], size)
            if total < least:
                least, parts[place], parts[other] = total, parts[other], parts[place]
