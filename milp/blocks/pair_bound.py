"""The pair bound, for graphs that fall into small blocks. docs/certificate-blocks.md proves it.

Nothing here loads a kernel until blocks have been found.
"""

from collections.abc import Callable
from itertools import combinations, combinations_with_replacement
from math import comb, isqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from milp.blocks.partition import MAX_BLOCK, Partition, find_partition
from milp.core.arrays import Ints
from milp.core.problem import Problem

if TYPE_CHECKING:
    from milp.blocks.pieces import Block

# These keep the bound to seconds, and within what the checker agrees to recompute.
MAX_KINDS = 200
MAX_SPLITS = 80_000
MAX_PIECE_WORK = 100_000_000


class Alike(NamedTuple):
    """Blocks with one matrix of gains. Each row of `members` lists a block's vertices."""

    block: "Block"
    members: Ints


class PairBound(NamedTuple):
    """`kinds[i]` holds blocks with the same pieces.

    On a block of kind i and one of kind j, no tree earns more than `most[i, j]` from the own
    terms plus k − 1 times the cross terms, k being the number of blocks.
    """

    partition: Partition
    kinds: list[list[Alike]]
    most: dict[tuple[int, int], int]

    @property
    def value(self) -> int:
        """No tree costs less, the problem's offset aside."""
        n, background = len(self.partition.block), self.partition.background
        counts = [sum(len(alike.members) for alike in kind) for kind in self.kinds]
        earned = sum(
            most * (counts[i] * counts[j] if i < j else comb(counts[i], 2))
            for (i, j), most in self.most.items()
        )
        loose = self.partition.gains[self.partition.loose]
        from_loose = int(np.maximum(2 * loose, n * loose).sum())
        return background * (n**3 - n) // 3 - earned // (sum(counts) - 1) - from_loose


class BlockRow(NamedTuple):
    """Σ coefficient × [the leaf lies under the ancestor of the edge] ≥ least, in every tree."""

    edges: Ints
    leaves: Ints
    coefficients: Ints
    least: int


def pair_bound(problem: Problem, give_up: Callable[[], bool] = lambda: False) -> PairBound | None:
    """None if there are no small blocks, or if they are too varied to be worth the time."""
    partition = find_partition(problem)
    if partition is None or (kinds := _sort_into_kinds(partition, give_up)) is None:
        return None
    from milp.blocks.pairs import pair_table

    pieces = [kind[0].block.pieces for kind in kinds]
    pairs = [
        (i, j)
        for i, j in combinations_with_replacement(range(len(kinds)), 2)
        if i < j or len(kinds[i]) > 1 or len(kinds[i][0].members) > 1
    ]
    most = {}
    other_blocks = int(partition.block.max())
    for i, j in pairs:
        if give_up():
            return None
        most[i, j] = int(pair_table(pieces[i], pieces[j], 1, other_blocks)[-1, -1])
    return PairBound(partition, kinds, most)


def _sort_into_kinds(partition: Partition, give_up: Callable[[], bool]) -> list[list[Alike]] | None:
    from milp.blocks.pieces import block_of

    kinds: dict[bytes, list[Alike]] = {}
    # The recurrences take splits²/4 steps. On few vertices, that has to stay far below 3ⁿ.
    splits_left, work = (
        min(MAX_SPLITS, max(4000, isqrt(3 ** min(len(partition.block), 30) // 50))),
        0,
    )
    for matrix, members in _by_matrix(partition):
        block = block_of(matrix)
        splits_left -= 0 if block.kind in kinds else len(block.pieces.cut)
        kinds.setdefault(block.kind, []).append(Alike(block, members))
        work += 3 ** len(matrix)
        if len(kinds) > MAX_KINDS or splits_left < 0 or work > MAX_PIECE_WORK or give_up():
            return None
    return list(kinds.values())


def _by_matrix(partition: Partition) -> list[tuple[Ints, Ints]]:
    """Each distinct matrix of gains, with the vertices of the blocks that have it."""
    block, _, tails, heads, gains = partition
    order, sizes = np.argsort(block, kind="stable"), np.bincount(block)
    place = np.empty_like(order)
    place[order] = np.arange(len(block)) - (np.cumsum(sizes) - sizes)[block[order]]
    inside = ~partition.loose
    rows = np.zeros((len(block), MAX_BLOCK), np.int64)
    rows[tails[inside], place[heads[inside]]] = gains[inside]
    rows[heads[inside], place[tails[inside]]] = gains[inside]
    groups: list[tuple[Ints, Ints]] = []
    for size in np.unique(sizes).tolist():
        members = order[sizes[block[order]] == size].reshape(-1, size)
        equal: dict[bytes, list[int]] = {}
        for index, matrix in enumerate(rows[members, :size]):
            equal.setdefault(matrix.tobytes(), []).append(index)
        groups += [(rows[members[same[0]], :size], members[same]) for same in equal.values()]
    return groups


def block_rows(problem: Problem) -> list[BlockRow]:
    """A row for each pair of blocks, on the problem's own edges. They add up to the pair bound."""
    bound = pair_bound(problem)
    if bound is None:
        return []
    blocks = [
        (index, members)
        for index, kind in enumerate(bound.kinds)
        for alike in kind
        for members in alike.members
    ]
    edge_of = np.full((problem.n, problem.n), -1)
    edge_of[problem.tails, problem.heads] = np.arange(problem.m)
    rows = [
        _pair_row(problem, bound.partition, edge_of, np.append(first, second), bound.most[i, j])
        for (i, first), (j, second) in combinations(blocks, 2)
    ]
    return [row for row in rows if len(row.edges)]


def _pair_row(
    problem: Problem, partition: Partition, edge_of: Ints, vertices: Ints, most: int
) -> BlockRow:
    """Weight = background − gain, and two pairs of any triple have its third leaf under them."""
    block, background = partition.block, partition.background
    u, v, leaves = (axis.ravel() for axis in np.meshgrid(vertices, vertices, vertices))
    together = block[u] == block[v]
    times = np.where(together & (block[u] == block[leaves]), 1, block.max())
    counted = (u < v) & (leaves != u) & (leaves != v)
    from_background = background * (2 * int(times[counted].sum()) // 3)
    # An edge's own ends are always under it, and are no part of the row.
    inside = np.isin(partition.tails, vertices) & ~partition.loose
    from_ends = 2 * int(partition.gains[inside].sum())
    # Against a background of zero, an edge between the blocks is loose.
    kept = counted & (edge_of[u, v] >= 0) & (together | bool(background))
    edges = edge_of[u, v][kept]
    coefficients = times[kept] * problem.weights[edges]
    return BlockRow(edges, leaves[kept], coefficients, from_background + from_ends - most)
