"""Depth-first search from the whole set down, over a table that several threads may share.

To raise a subset to a cutoff, take each split whose bound in the table is below it, and raise the
sides by what is missing. A split with both sides solved is a tree, and lowers the cutoff. When no
split is left, the cutoff is a bound, and the optimum if a tree was found.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Integer, Ints
from milp.runtime.bits import atomic_max, count_ones
from milp.runtime.compiler import helper, kernel
from milp.subsets.cells import bound_in, is_solved, split_bound, state, state_of, total_weight
from milp.subsets.splits import scratch_space, sparse_splits

BEST_FIRST = 4


class Stack(NamedTuple):
    """The subsets that one thread is in, by depth. `found` says that a tree costs the cutoff.

    Their splits from `parts[next]` to before `parts[end]` are still to do, and those from
    `postponed` on have been put off once.
    """

    mask: Ints
    weight: Ints
    cutoff: Ints
    found: Ints
    next: Ints
    postponed: Ints
    end: Ints


def search_table(
    matrix: Ints,
    vertex_weights: Ints,
    cells: Ints,
    searched: Flags,
    cutoff: int,
    busy: Ints,
    halt: Ints,
    worker: int,
) -> None:
    """Find the whole set's optimum, or raise its bound to the cutoff.

    `busy[worker, size]` tells the other threads which subset of that size this one is at.
    """
    n = len(matrix)
    # Sizes fall along the stack, so its splits add up to less than 2ⁿ. Few pages are touched.
    parts = np.empty(1 << n, np.int32)
    stack = Stack(*np.zeros((len(Stack._fields), n + 1), np.int64))
    space = parts, stack, scratch_space()
    _search(matrix, vertex_weights, cells, searched, cutoff, busy, halt, worker, *space)


@kernel
def _search(
    matrix: Ints,
    vertex_weights: Ints,
    cells: Ints,
    searched: Flags,
    cutoff: int,
    busy: Ints,
    halt: Ints,
    worker: int,
    parts: Ints,
    stack: Stack,
    scratch: Ints,
) -> None:
    depth, entering = 0, (1 << len(matrix)) - 1
    while not halt[0]:
        if entering:
            first, weight = stack.end[depth], total_weight(vertex_weights, entering)
            end = sparse_splits(
                matrix, vertex_weights, cells, entering, cutoff, parts, first, scratch
            )
            _best_first(cells, entering, weight, parts, first, end)
            depth += 1
            stack.mask[depth], stack.weight[depth] = entering, weight
            stack.cutoff[depth], stack.found[depth] = cutoff, False
            stack.next[depth], stack.postponed[depth], stack.end[depth] = first, end, end
            busy[worker, count_ones(entering)] = entering
            entering = 0
        mask, cutoff, at = stack.mask[depth], stack.cutoff[depth], stack.next[depth]
        settled = _is_settled(state_of(cells, mask), cutoff, stack.found[depth])
        if settled or at == stack.end[depth]:
            if not settled:
                atomic_max(cells, 2 * mask, state(cutoff, stack.found[depth]))
                searched[mask] = True
            busy[worker, count_ones(mask)] = 0
            depth -= 1
            if depth == 0:
                return
            continue
        # Read once, and before the bounds: another thread may finish a side at any moment.
        side, known = _side_to_raise(cells, mask, parts[at])
        total = split_bound(cells, mask, side, stack.weight[depth])
        if total >= cutoff:
            stack.next[depth] += 1
        elif is_solved(known):
            stack.cutoff[depth], stack.found[depth] = total, True
            stack.next[depth] += 1
        elif at < stack.postponed[depth] and _is_busy(busy, side):
            stack.postponed[depth] -= 1
            last = stack.postponed[depth]
            parts[at], parts[last] = parts[last], parts[at]
        else:
            entering, cutoff = side, bound_in(known) + cutoff - total


@helper
def _is_settled(known: Integer, cutoff: Integer, found: Integer) -> bool:
    """Whether the table already says as much as finishing this subset would."""
    return is_solved(known) or (bound_in(known) >= cutoff and not found)


@helper
def _side_to_raise(cells: Ints, mask: int, part: int) -> tuple[int, Integer]:
    """The smaller side and its state, or the larger one once the smaller is solved."""
    small = part if 2 * count_ones(part) <= count_ones(mask) else mask ^ part
    known = state_of(cells, small)
    if is_solved(known):
        return mask ^ small, state_of(cells, mask ^ small)
    return small, known


@helper
def _is_busy(busy: Ints, mask: int) -> bool:
    taken = False
    for worker in range(len(busy)):
        taken |= busy[worker, count_ones(mask)] == mask
    return taken


@helper
def _best_first(cells: Ints, mask: int, weight: int, parts: Ints, first: int, end: int) -> None:
    """Put the most promising few in front. The rest are mostly closed by what those find."""
    for place in range(first, min(end, first + BEST_FIRST)):
        least = split_bound(cells, mask, parts[place], weight)
        for other in range(place + 1, end):
            total = split_bound(cells, mask, parts[other], weight)
            if total < least:
                least, parts[place], parts[other] = total, parts[other], parts[place]
