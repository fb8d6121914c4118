"""Trees for blocks with loose edges. The pair bound is only met if the root cuts all of those."""

from collections.abc import Callable, Iterator

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from milp.blocks.partition import Partition
from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder

ROUNDS, FLIPS_PER_ROUND = 60, 500


def cut_trees(partition: Partition, seed: int, give_up: Callable[[], bool]) -> Iterator[Ints]:
    """Parent arrays of trees whose roots cut more and more gain.

    Loose edges tie the vertices into groups with two sides, and a tabu search turns groups over.
    """
    block, _, tails, heads, gains = partition
    tied = partition.loose & (gains > 0)
    group, side = _two_sides(len(block), tails[tied], heads[tied])
    count = int(group.max()) + 1
    pull = gains * side[tails] * side[heads] * (group[tails] != group[heads])
    coupling = csr_array((pull, (group[tails], group[heads])), shape=(count, count))
    for turn in _tabu_search((coupling + coupling.T).tocsr(), seed, give_up):
        yield _tree_below(side * turn[group], tails[gains > 0], heads[gains > 0])


def _two_sides(n: int, tails: Ints, heads: Ints) -> tuple[Ints, Ints]:
    """Each vertex's component, and sides ±1 that differ along a spanning forest."""
    graph = nx.empty_graph(n)
    graph.add_edges_from(zip(tails.tolist(), heads.tolist(), strict=True))
    first, side = np.arange(n), np.ones(n, np.int64)
    for vertex, reached in nx.dfs_edges(graph):
        first[reached], side[reached] = first[vertex], -side[vertex]
    return np.unique(first, return_inverse=True)[1], side


def _tabu_search(coupling: csr_array, seed: int, give_up: Callable[[], bool]) -> Iterator[Ints]:
    """Signs that lower Σ coupling × sign × sign: the best of each round that found better."""
    rng, count = np.random.default_rng(seed), coupling.shape[0]
    sign, free_at = rng.choice([-1, 1], count), np.zeros(count)
    field, gained, most = coupling @ sign, 0, -np.inf
    for first in range(0, ROUNDS * FLIPS_PER_ROUND, FLIPS_PER_ROUND):
        best = None
        for step in range(first, first + FLIPS_PER_ROUND):
            # Noise below 1 breaks ties between integers.
            flip = np.argmax(np.where(free_at <= step, sign * field + rng.random(count), -np.inf))
            gained += sign[flip] * field[flip]
            sign[flip] *= -1
            row = slice(coupling.indptr[flip], coupling.indptr[flip + 1])
            field[coupling.indices[row]] += 2 * sign[flip] * coupling.data[row]
            free_at[flip] = step + 2 + rng.integers(count // 2 + 1)
            if gained > most:
                most, best = gained, sign.copy()
        if best is not None:
            yield best
        if give_up():
            return


def _tree_below(side: Ints, tails: Ints, heads: Ints) -> Ints:
    """After the root, each level cuts a spanning forest of the edges that are left."""
    n, levels = len(side), [side]
    while (uncut := side[tails] == side[heads]).any():
        tails, heads = tails[uncut], heads[uncut]
        side = _two_sides(n, tails, heads)[1]
        levels.append(side)
    builder = TreeBuilder(n)

    def build(vertices: Ints, depth: int) -> int:
        if depth == len(levels):
            return builder.join(vertices.tolist())
        parts = (vertices[levels[depth][vertices] == sign] for sign in (1, -1))
        return builder.join([build(part, depth + 1) for part in parts if len(part)])

    build(np.arange(n), 0)
    return builder.parents()
