"""Separation: the rows that a point z violates.

Shortest paths extend z from edges to all pairs. The families look for candidate cuts among those
distances, and lifting takes each back to the edges.
"""

from functools import partial

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.distances import (
    elimination_order,
    fill_distances,
    sort_by_witness,
    transfer_witnesses,
)
from milp.lp.families import stars, triples
from milp.lp.families.detours import find_detours
from milp.lp.families.stars import find_star
from milp.lp.families.trees import find_trees
from milp.lp.families.triples import find_triple, find_wedges
from milp.lp.lifting import Metric, with_lifted
from milp.lp.rows import Rows
from milp.runtime.compiler import approximate_kernel, helper
from milp.runtime.threads import Workers

# A row must be violated by MARGIN plus a length penalty for each term. From cold the penalty starts
# high, since short rows are the ones that last.
MARGIN = 0.02
PENALTY, FIRST_PENALTY, PENALTY_DECAY = 0.003, 0.2, 0.8
# From cold, this many rounds look for plain rows only.
PLAIN_ROUNDS = 3
# How many of a witness's neighbours are tried in its place each round.
TRANSFER_CHOICES = 6


class Separation:
    """The rounds of separation on one graph. `work` counts their steps."""

    def __init__(self, graph: Subgraph, workers: Workers) -> None:
        n, m = len(graph.degree), len(graph.weights)
        self._graph, self._workers = graph, workers
        self._order = elimination_order(graph)
        self._distance, self._direct = np.empty((2, n, n, n), np.float32)
        room = 4 * m * n + 64 * n * n
        self._buffers = np.empty((workers.count, room // workers.count), np.int64)
        self._round = self.work = 0

    def extended(self, rows: Rows, z: Floats, cold: bool) -> Rows:
        """The rows, and new ones that z violates."""
        graph, distance, direct = self._graph, self._distance, self._direct
        penalty = max(PENALTY, FIRST_PENALTY * PENALTY_DECAY**self._round * cold)
        self._round += 1
        fill_distances(graph.edge, z, penalty, *self._order, distance)
        self._workers.map(partial(sort_by_witness, distance, direct))
        candidates = self._workers.map(partial(self._candidates, z, cold))
        self.work += 12 * distance.size + 50 * sum(map(len, candidates))
        metric = Metric(graph.edge, graph.neighbors, graph.degree, z, penalty, direct)
        return with_lifted(rows, candidates, metric, distance, self._workers)

    def _candidates(self, z: Floats, cold: bool, worker: int, workers: int) -> Ints:
        """Those that one worker finds, around its own share of the vertices."""
        graph, distance, seed = self._graph, self._distance, self._round
        own, buffer = np.arange(worker, len(graph.degree), workers), self._buffers[worker]
        every_family = not cold or self._round > PLAIN_ROUNDS
        choices = TRANSFER_CHOICES * every_family
        transfer_witnesses(graph, choices, seed, distance, self._direct, own)
        if cold and self._round == 1:
            return buffer[: find_wedges(graph, own, buffer)]
        used = _find_in_brackets(distance, MARGIN, every_family, seed, own, buffer)
        used = find_detours(graph, z, distance, MARGIN, own, buffer, used)
        return buffer[: find_trees(graph, z, MARGIN, seed, own, buffer, used)]


@approximate_kernel
def _find_in_brackets(
    distance: Floats, margin: float, with_stars: bool, seed: int, witnesses: Ints, candidates: Ints
) -> int:
    """Triples and stars, which both read the brackets of one witness at a time."""
    n, used = len(distance), 0
    low, high = np.empty((n, n), np.float32), np.empty((n, n), np.float32)
    ray, gain = np.empty(n, np.uint32), np.empty(n, np.float32)
    for k in witnesses:
        _fill_brackets(distance, k, low, high)
        for a in range(n):
            if used + triples.LONGEST + stars.LONGEST > len(candidates):
                return used
            used = find_triple(low, high, a, k, margin, candidates, used)
            if with_stars:
                opening = seed * 7919 + a * 31 + k
                used = find_star(low, high, a, k, opening, margin, ray, gain, candidates, used)
    return used


@helper
def _fill_brackets(distance: Floats, k: int, low: Floats, high: Floats) -> None:
    """Bracket "a and b join before k does" from both sides.

    It is at least `low` = 1 − d(a, b; k), and at most `high` = d(a, k; b) + d(k, b; a) − 1.
    """
    n = len(distance)
    for a in range(n):
        for b in range(n):
            low[a, b] = np.float32(1) - distance[k, a, b]
        # Whole rows first: a column of the distances would miss the cache at every step.
        for b in range(n):
            high[a, b] = distance[a, k, b]
        for b in range(a):
            high[a, b] = high[b, a] = high[b, a] + high[a, b] - np.float32(1)
        low[a, a], high[a, a] = -1, 9
    for a in range(n):
        low[a, k] = low[k, a] = -1
        high[a, k] = high[k, a] = 9
