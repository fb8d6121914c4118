"""Trees on disjoint copies of a graph: the factorized ones, and a search for better."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from milp.blocks.pairs import pair_table, split_values
from milp.blocks.pieces import Block
from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.tree import Tree

# A search gives up past this many array cells in all, or `_MAX_CELLS` at once.
MAX_WORK = 10**10
_WORK_PER_SPLIT = 1000
_MAX_CELLS = 2 * 10**7

Cluster = tuple[int, ...]


class OutOfWork(Exception):
    """The search reached its limit without an answer."""


def factorize(tree: Tree, count: int) -> Tree:
    """Each leaf v becomes a tree on its copies c·n + v, which multiplies the cost by count²."""
    builder = TreeBuilder(count * tree.n)
    nodes = [builder.join(range(leaf, count * tree.n, tree.n)) for leaf in range(tree.n)]
    for left, right in tree.children.tolist():
        nodes.append(builder.join([nodes[left], nodes[right]]))
    return Tree(tuple(map(str, range(count * tree.n))), builder.parents())


class CopiesSearch:
    """Maximizes Σ over pairs of copies of (`own` × own terms + `cross` × cross terms).

    The table of two copies bounds each pair. A split's *regret* is how far it puts the pairs below
    that bound, and a tree earns the bound less the regrets of its splits. So a tree that beats a
    value close to the bound may only use splits of next to no regret, and those are few.
    A cluster is the sorted tuple of its pieces, one from each copy.
    """

    def __init__(self, block: Block, own: int, cross: int) -> None:
        self._block, self._pieces = block, block.pieces
        self._own, self._cross = own, cross
        self._table = pair_table(block.pieces, block.pieces, own, cross)
        self._regrets = cache(self._pair_regrets)
        self._at_least: dict[Cluster, int] = {}
        self._best_split: dict[Cluster, list[int]] = {}
        self._work = 0

    def best_above(self, count: int, value: int) -> int | None:
        """The maximum on `count` copies, if it is above `value`."""
        whole = (len(self._table) - 1,) * count
        bound = sum(int(self._table[pair]) for pair in combinations(whole, 2))
        best = bound - self._least_regret(whole, bound - value - 1)
        return best if best > value else None

    def best_tree(self, count: int) -> Ints:
        """The parent array of a tree that earns what `best_above` has returned."""
        piece_of, n = self._block.piece_of, int(self._pieces.size[-1])
        builder = TreeBuilder(count * n)

        def build(subsets: list[int]) -> int:
            order = sorted(range(count), key=lambda copy: piece_of[subsets[copy]])
            cluster = tuple(piece_of[subsets][order].tolist())
            if self._is_flat(cluster):
                leaves = range(count * n)
                return builder.join(v for v in leaves if subsets[v // n] >> v % n & 1)
            parts = [0] * count
            for copy, split in zip(order, self._best_split[cluster], strict=True):
                left, right = self._pieces.left[split], self._pieces.right[split]
                parts[copy] = self._block.part(subsets[copy], left, right)
            rest = [subset ^ part for subset, part in zip(subsets, parts, strict=True)]
            return builder.join([build(parts), build(rest)])

        build([(1 << n) - 1] * count)
        return builder.parents()

    def _is_flat(self, cluster: Cluster) -> bool:
        """No edges, so that any tree will do. Weights that cancel out still show in some cut."""
        return not any(self._pieces.cut[self._pieces.splits(piece)].any() for piece in cluster)

    def _least_regret(self, cluster: Cluster, budget: int) -> int:
        """Exact if it is within the budget, and otherwise a lower bound above the budget."""
        least = self._at_least.get(cluster, 0)
        if least > budget or cluster in self._best_split or self._is_flat(cluster):
            return least
        best = budget + 1
        for regret, splits, left, right in self._splits_within(cluster, budget):
            if regret >= best or best == least:
                break
            regret += self._least_regret(left, best - 1 - regret - self._at_least.get(right, 0))
            regret += self._least_regret(right, best - 1 - regret)
            if regret < best:
                best, self._best_split[cluster] = regret, splits
        self._at_least[cluster] = best
        return best

    def _splits_within(
        self, cluster: Cluster, budget: int
    ) -> Iterator[tuple[int, list[int], Cluster, Cluster]]:
        """The cluster's splits, least regret first. Each copy's choice extends those before."""
        chosen, regret = np.zeros((1, 0), np.int64), np.zeros(1, np.int64)
        for copy, piece in enumerate(cluster):
            options = np.arange(self._pieces.start[piece + 1] - self._pieces.start[piece])
            self._spend(len(regret) * len(options))
            total = np.repeat(regret[:, None], len(options), axis=1)
            for earlier in range(copy):
                total += self._regrets(cluster[earlier], piece)[chosen[:, earlier]]
            allowed = total <= budget
            if copy and cluster[copy - 1] == piece:
                allowed &= options >= chosen[:, -1:]  # equal pieces choose in rising order
            rows, columns = np.nonzero(allowed)
            self._spend(len(rows) * len(cluster))
            chosen, regret = np.column_stack([chosen[rows], columns]), total[rows, columns]
        splits = chosen + self._pieces.start[list(cluster)]
        left, right = np.sort(self._pieces.left[splits]), np.sort(self._pieces.right[splits])
        # A split that leaves a side empty is none, and of two mirror images one is enough.
        proper = np.flatnonzero((right[:, -1] > 0) & (left[:, -1] >= right[:, -1]))
        for row in proper[np.argsort(regret[proper], kind="stable")]:
            self._spend(_WORK_PER_SPLIT)
            sides = tuple(left[row].tolist()), tuple(right[row].tolist())
            yield int(regret[row]), splits[row].tolist(), *sides

    def _pair_regrets(self, s: int, t: int) -> Ints:
        values = split_values(self._pieces, self._own, self._cross, self._table, s, t)
        return self._table[s, t] - values

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK or work > _MAX_CELLS:
            raise OutOfWork
