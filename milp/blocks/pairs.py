"""The subset recurrence on two blocks with no edge between them."""

import numpy as np

from milp.blocks.pieces import Pieces, no_pieces
from milp.core.arrays import Ints
from milp.runtime.compiler import kernel

_NEVER = -(2**62)


def pair_table(
    first: Pieces, second: Pieces, own: int, cross: int, known: Ints | None = None
) -> Ints:
    """For each piece of `first` and each of `second`, the most that a tree on the two earns.

    An edge earns its weight times `own` for each leaf of its own block under its ancestor, and
    times `cross` for each leaf of the other block. With both at 1, that is the tree's cost.
    The entries of `known`, a table for the smaller pieces, are taken as they are.
    """
    table = np.full((len(first.size), len(second.size)), _NEVER)
    if known is not None:
        table[: known.shape[0], : known.shape[1]] = known
    _fill(first, second, own, cross, table)
    return table


def split_values(pieces: Pieces, own: int, cross: int, table: Ints, s: int, t: int) -> Ints:
    """For two pieces of one kind of block, what each split of s with each of t can earn."""
    size, _, _, left, right, cut = pieces
    x, y = pieces.splits(s), pieces.splits(t)
    below = table[left[x, None], left[y]] + table[right[x, None], right[y]]
    from_s = (own * size[s] + cross * size[t]) * cut[x, None]
    return below + from_s + (own * size[t] + cross * size[s]) * cut[y]


def best_alone(pieces: Pieces) -> Ints:
    """The greatest cost of a tree on each piece."""
    return pair_table(pieces, no_pieces(), 1, 1)[:, 0]


def pair_work(first: Pieces, second: Pieces) -> int:
    return len(first.cut) * len(second.cut) // 2


def merged_tree(first: Pieces, second: Pieces) -> Ints:
    """A tree of greatest cost on both, as rows (piece of first, of second, left child, right).

    Row 0 is the empty node, which is both children of a leaf. The root is last.
    """
    nodes = np.zeros((2 * (len(first.size) + len(second.size)), 4), np.int64)
    count = _trace(first, second, 1, 1, pair_table(first, second, 1, 1), nodes)
    nodes = nodes[count::-1]
    nodes[:, 2:] = np.where(nodes[:, 2:], count - nodes[:, 2:], 0)
    return nodes


@kernel
def _fill(first: Pieces, second: Pieces, own: int, cross: int, table: Ints) -> None:
    for s in range(len(first.size)):
        for t in range(len(second.size)):
            if table[s, t] == _NEVER:
                table[s, t] = _best_split(first, second, own, cross, table, s, t)[0]


@kernel
def _best_split(
    first: Pieces, second: Pieces, own: int, cross: int, table: Ints, s: int, t: int
) -> tuple[int, np.int64, np.int64]:
    """The best value, and the splits of s and of t that reach it; (0, -1, -1) at a leaf.

    Leaving one side empty is no split: it refers to table[s, t] itself, which has to be _NEVER.
    """
    first_rate = own * first.size[s] + cross * second.size[t]
    second_rate = own * second.size[t] + cross * first.size[s]
    best, best_x, best_y = _NEVER, np.int64(-1), np.int64(-1)
    for x in range(first.start[s], first.start[s + 1]):
        if first.left[x] < first.right[x]:
            continue  # the mirror image earns the same
        left, right, earned = first.left[x], first.right[x], first_rate * first.cut[x]
        for y in range(second.start[t], second.start[t + 1]):
            below = table[left, second.left[y]] + table[right, second.right[y]]
            value = earned + second_rate * second.cut[y] + below
            if value > best:
                best, best_x, best_y = value, np.int64(x), np.int64(y)
    return (best if best_x >= 0 else 0), best_x, best_y


@kernel
def _trace(first: Pieces, second: Pieces, own: int, cross: int, table: Ints, nodes: Ints) -> int:
    """Write the nodes breadth first and count them. Pieces of size 0 make no node."""
    nodes[0, 0], nodes[0, 1] = len(first.size) - 1, len(second.size) - 1
    node, count = 0, 1
    while node < count:
        s, t = nodes[node, 0], nodes[node, 1]
        table[s, t] = _NEVER
        table[s, t], x, y = _best_split(first, second, own, cross, table, s, t)
        if x < 0:
            node += 1
        elif first.size[first.left[x]] + second.size[second.left[y]] == 0:
            nodes[node, 0], nodes[node, 1] = first.right[x], second.right[y]
        elif first.size[first.right[x]] + second.size[second.right[y]] == 0:
            nodes[node, 0], nodes[node, 1] = first.left[x], second.left[y]
        else:
            nodes[count, 0], nodes[count, 1] = first.left[x], second.left[y]
            nodes[count + 1, 0], nodes[count + 1, 1] = first.right[x], second.right[y]
            nodes[node, 2], nodes[node, 3] = count, count + 1
            node, count = node + 1, count + 2
    return count
