"""Finding the small blocks of a graph. Plain numpy, and quick to give up."""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Ints
from milp.core.problem import Problem

MAX_BLOCK = 12
# Blocks with edges between them are sought at these orders. Smaller graphs are solved outright.
_TIED_ORDERS = range(2 * MAX_BLOCK + 1, 20_000)


class Partition(NamedTuple):
    """Each vertex's block. A pair's *gain* is the `background` weight less its own weight.

    Minimizing the cost is maximizing the cost under the gains. `tails`, `heads` and `gains` list
    the pairs whose gain is not zero; all but a few *loose* ones lie inside blocks.
    """

    block: Ints
    background: int
    tails: Ints
    heads: Ints
    gains: Ints

    @property
    def loose(self) -> Flags:
        return self.block[self.tails] != self.block[self.heads]


def find_partition(problem: Problem) -> Partition | None:
    """Two or more small blocks, with some pair that gains by being cut early."""
    n, m = problem.n, problem.m
    pairs, most = n * (n - 1) // 2, n * (MAX_BLOCK - 1) // 2
    if m == 0 or most < m < pairs - most:
        return None
    backgrounds = [0] if m <= most else []
    if 2 * m > pairs:
        backgrounds.append(int(np.partition(problem.weights, m // 2)[m // 2]))
    for background in backgrounds:
        if partition := _partition_against(problem, background):
            return partition
    return None


def _partition_against(problem: Problem, background: int) -> Partition | None:
    n = problem.n
    tails, heads, gains = problem.tails, problem.heads, -problem.weights
    if background:
        differs = np.triu(background - problem.matrix(), 1)
        tails, heads = np.nonzero(differs)
        gains = differs[tails, heads]
    if gains.max(initial=0) <= 0 or np.bincount(np.append(tails, heads)).max() >= MAX_BLOCK:
        return None
    block = _small_components(n, tails, heads)
    if block is None and not background and n in _TIED_ORDERS:
        block = _paired_triangles(n, tails, heads)
    if block is None or not block.any():
        return None
    return Partition(block, background, tails, heads, gains)


def _small_components(n: int, tails: Ints, heads: Ints) -> Ints | None:
    """Each vertex's component, or None if one is too large. The least label spreads."""
    label = np.arange(n)
    for _ in range(MAX_BLOCK):
        least = np.minimum(label[tails], label[heads])
        if np.array_equal(least, np.maximum(label[tails], label[heads])):
            block = np.unique(label, return_inverse=True)[1]
            return block if np.bincount(block).max() <= MAX_BLOCK else None
        np.minimum.at(label, tails, least)
        np.minimum.at(label, heads, least)
    return None


def _paired_triangles(n: int, tails: Ints, heads: Ints) -> Ints | None:
    """Blocks in a connected graph whose every vertex is in a small clump of triangles.

    A loose edge is charged as if the root cut it. That is least true of triangles, so they stay
    inside blocks, and then clumps pair off with the neighbour that they share most edges with.
    """
    ends, others = np.append(tails, heads), np.append(heads, tails)
    order = np.argsort(ends)
    slots = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
    # Unused slots hold a number that is no other vertex's.
    neighbours = np.repeat(-1 - np.arange(n)[:, None], slots.max() + 1, axis=1)
    neighbours[ends[order], slots] = others[order]
    in_triangle = (neighbours[tails][:, :, None] == neighbours[heads][:, None, :]).any((1, 2))
    clump = _small_components(n, tails[in_triangle], heads[in_triangle])
    if clump is None or (size := np.bincount(clump)).min() == 1:
        return None
    ties = np.sort([clump[tails[~in_triangle]], clump[heads[~in_triangle]]], axis=0)
    ties, counts = np.unique(ties, axis=1, return_counts=True)
    merged, taken = np.arange(len(size)), set[int]()
    for first, second in ties.T[np.argsort(-counts, kind="stable")].tolist():
        fits = first != second and size[first] + size[second] <= MAX_BLOCK
        if fits and not taken & {first, second}:
            merged[second] = first
            taken |= {first, second}
    return np.unique(merged, return_inverse=True)[1][clump]
