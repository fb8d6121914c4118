"""The sparse triplet LP of one vertex set, solved by rounds of separation and ascent."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.ascent import ascend
from milp.lp.dual import Dual, dual_value
from milp.lp.rows import VERTEX_BITS, Rows, blank_rows, restricted_rows
from milp.lp.separation import Separation
from milp.runtime.threads import ALONE, Workers

# Multipliers are integers, with about this many bits below the mean cost of a variable.
PRECISION_BITS = 20
# Towards that mean, no weight counts as more than this many medians, or the rest would be noise.
OUTLIER = 50
SWEEPS = 12
# The proximal step for a variable of mean cost. Cheaper ones take longer steps, up to a point.
STEP_SIZE = 0.5
LIGHTEST = 0.05
FIRST_Z = 0.3
# Rounds end when PATIENCE times the gain of the last WINDOW would not reach the cutoff.
WINDOW, PATIENCE = 2, 6
# From cold, patience grows with the gap: branching soon closes a small one, and never a wide one.
COLD_WINDOW, LEAST_PATIENCE, PATIENCE_PER_GAP = 3, 3, 2000
# It never ends before this many rounds, nor a large set before its long rows have come.
COLD_ROUNDS, VERTICES_PER_ROUND = 13, 12
# Below this much work in a round, sharing it among threads costs time.
SHARED_WORK = 2 * 10**6


def expected_bytes(n: Ints, m: Ints) -> Floats:
    """The most that an LP on n vertices and m edges holds: its distances, and its rows."""
    return n * (2.0 * n * n + 150.0 * m)


def expected_seconds(n: Ints, m: Ints) -> Floats:
    """Roughly how long one thread takes from cold, until the bound is near the LP's value."""
    return n * (3e-8 * n * n + 2e-5 * m)


class Point(NamedTuple):
    """An approximate solution, from which the LP of a subset starts."""

    edge: Ints
    z: Floats
    lemma: Dual

    @property
    def nbytes(self) -> int:
        return self.edge.nbytes + self.z.nbytes + self.lemma.nbytes


class Relaxation:
    """A bounding method of the search. `lemma` is the best dual so far, and `work` counts steps.

    A `start` is a superset's point, and the positions of this set's vertices in it.
    """

    tree = None

    def __init__(
        self, graph: Subgraph, start: tuple[Point, Ints] | None = None, workers: Workers = ALONE
    ) -> None:
        n, m = len(graph.degree), len(graph.weights)
        if n > 1 << VERTEX_BITS:
            raise ValueError(f"a term cannot name {n} vertices")
        self.graph = graph
        self._workers = workers if n**3 + 100 * n * m >= SHARED_WORK else workers.at_most(1)
        edge_mean, vertex_mean = _mean(graph.weights), _mean(graph.vertex_weights)
        self._step_sizes = np.outer(
            (STEP_SIZE / np.maximum(graph.weights / edge_mean, LIGHTEST)).astype(np.float32),
            (1 / np.maximum(graph.vertex_weights / vertex_mean, LIGHTEST)).astype(np.float32),
        )
        # The variables of an edge's own ends stay at 1.
        ends = np.arange(m), np.array([graph.tails, graph.heads])
        self._step_sizes[ends] = 0
        mean = edge_mean * vertex_mean
        self._reduced = np.empty((m, n), np.int64)
        self._cold = start is None
        self._values: list[int] = []
        self.work = 0
        if start is None:
            dearest = int(graph.vertex_weights.sum()) * int(graph.weights.sum())
            bits = min(PRECISION_BITS - int(mean).bit_length(), 55 - dearest.bit_length())
            self._scale = 1 << max(0, bits)
            self.z = np.full((m, n), FIRST_Z, np.float32)
            self.z[ends] = 1
            rows = blank_rows()
        else:
            (edge, z, dual), positions = start
            self._scale = dual.scale
            self.z = z[edge[positions[graph.tails], positions[graph.heads]]].take(positions, 1)
            inverse = np.full(len(edge), -1)
            inverse[positions] = np.arange(n)
            rows = restricted_rows(dual.rows, inverse)
        self._unit = mean * self._scale
        self.lemma = self._latest = self._evaluated(rows)

    @property
    def point(self) -> Point:
        return Point(self.graph.edge, self.z, self.lemma)

    def can_improve(self, cutoff: int) -> bool:
        """Whether the bound is below the cutoff, and still closing in."""
        return self.lemma.bound < cutoff and not self._stalled(cutoff)

    def improve(self, cutoff: int) -> None:
        """One round. Inherited rows are worth a round before any are added."""
        rows = self._latest.rows
        if self._cold or self._values:
            before = self._separation.work
            rows = self._separation.extended(rows, self.z, self._cold)
            self.work += self._separation.work - before
        self._ascend(rows)
        self._values.append(self._latest.value)

    def violated_rows(self, z: Floats) -> Rows:
        """Rows that cut off some other point."""
        return self._separation.extended(blank_rows(), z, cold=False)

    def _stalled(self, cutoff: int) -> bool:
        values, best = self._values, self.lemma.value
        # The bound rounds up. A far cutoff may only mean a poor tree, so it counts as a nearer one.
        left = min((cutoff - 0.95) * self._scale - best, best / 20)
        window, patience, fewest = WINDOW, float(PATIENCE), WINDOW
        if self._cold:
            window = COLD_WINDOW
            patience = max(LEAST_PATIENCE, PATIENCE_PER_GAP * left / max(best, 1))
            fewest = max(COLD_ROUNDS, len(self.graph.degree) // VERTICES_PER_ROUND)
        return len(values) > fewest and (values[-1] - values[-1 - window]) * patience <= left

    @cached_property
    def _separation(self) -> Separation:
        return Separation(self.graph, self._workers)

    def _ascend(self, rows: Rows) -> None:
        active = ascend(
            rows, self.graph.edge, self.z, self._reduced, self._step_sizes, self._unit, SWEEPS
        )
        self.work += 2 * SWEEPS * len(rows.term) + 8 * self.z.size + 300_000
        # An ascent that ran away must not overflow the exact bound.
        if (active.multiplier * (np.diff(active.start) + 20.0)).sum() >= 2**60.5:
            active = blank_rows()
        self._latest = self._evaluated(active)
        if self._latest.value > self.lemma.value:
            self.lemma = self._latest

    def _evaluated(self, rows: Rows) -> Dual:
        return Dual(rows, self._scale, dual_value(self.graph, rows, self._scale, self._reduced))


def _mean(weights: Ints) -> float:
    median = float(np.partition(weights, len(weights) // 2)[len(weights) // 2])
    return float(np.minimum(weights, OUTLIER * median).sum()) / len(weights)
