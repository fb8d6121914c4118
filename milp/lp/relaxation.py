"""The sparse triplet LP of one vertex set, solved by rounds of separation and ascent."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.lp.ascent import ascend
from milp.lp.distances import (
    elimination_order,
    fill_distances,
    sort_by_witness,
    transfer_witnesses,
)
from milp.lp.lifting import with_routed
from milp.lp.rows import Rows, active_rows, blank_rows, dual_value
from milp.lp.separation import sketch_detours, sketch_triples_and_stars, sketch_wedges
from milp.lp.subgraph import Subgraph
from milp.lp.tree_rows import sketch_trees
from milp.runtime.threads import ALONE, Lanes

# Multipliers are integers, with about this many bits below the mean weight.
PRECISION_BITS = 20
# Towards that mean, no weight counts as more than this many medians, or the rest would be noise.
OUTLIER = 50
SWEEPS = 20
# The proximal step for an edge of mean weight. Lighter edges take longer ones, up to a point.
STRIDE = 0.7
LIGHTEST = 0.05
FIRST_Z = 0.3
# A row must be violated by MARGIN plus TOLL for each term. From cold the toll starts high, since
# short rows are the ones that last.
MARGIN = 0.02
TOLL, FIRST_TOLL, TOLL_DECAY = 0.003, 0.2, 0.8
# From cold, this many rounds look for plain rows only.
PLAIN_ROUNDS = 3
# How many of a witness's neighbours are tried in its place each round.
TRANSFER_CHOICES = 6
# Rounds end when PATIENCE times the gain of the last WINDOW would not reach the goal.
WINDOW, PATIENCE = 2, 10
COLD_WINDOW, COLD_PATIENCE, COLD_ROUNDS = 5, 30, 13


class Dual(NamedTuple):
    """Integer multipliers on rows, which show that every tree costs at least value / scale."""

    rows: Rows
    scale: int
    value: int

    @property
    def bound(self) -> int:
        return -(-self.value // self.scale)


class Point(NamedTuple):
    """An approximate solution, from which the LP of a subset starts."""

    edge: Ints
    z: Floats
    dual: Dual

    def size(self, with_z: bool) -> int:
        return sum(array.nbytes for array in self.dual.rows) + with_z * self.z.nbytes


# A superset's solution, and the positions of this set's vertices in it.
Start = tuple[Point, Ints] | None


class Relaxation:
    """`best` is the best dual so far, and `work` a repeatable measure of the time taken."""

    def __init__(self, graph: Subgraph, start: Start = None, lanes: Lanes = ALONE) -> None:
        self.graph, self._lanes = graph, lanes
        n, m = len(graph.degree), len(graph.weights)
        median = float(np.partition(graph.weights, m // 2)[m // 2])
        mean = float(np.minimum(graph.weights, OUTLIER * median).sum()) / m
        self._stride = (STRIDE / np.maximum(graph.weights / mean, LIGHTEST)).astype(np.float32)
        self._reduced = np.empty((m, n), np.int64)
        self._positions = np.arange(n)
        self._cold, self._turn = start is None, 0
        self.work = self.goal = 0
        if start is None:
            spare_bits = 55 - (n * int(graph.weights.sum())).bit_length()
            self._scale = 1 << max(0, min(PRECISION_BITS - int(mean).bit_length(), spare_bits))
            self.z = np.full((m, n), FIRST_Z, np.float32)
            self.z[np.arange(m), graph.tails] = self.z[np.arange(m), graph.heads] = 1
            rows = blank_rows()
        else:
            (edge, z, dual), positions = start
            self._scale = dual.scale
            self.z = z[edge[positions[graph.tails], positions[graph.heads]]].take(positions, 1)
            inverse = np.full(len(edge), -1)
            inverse[positions] = self._positions
            rows = active_rows(dual.rows, inverse)
        self._unit = mean * self._scale
        self.best = self._latest = self._evaluated(rows)

    @property
    def point(self) -> Point:
        return Point(self.graph.edge, self.z, self.best)

    def improve(self, goal: int) -> Iterator[Dual]:
        """Yield the best dual after each round, until it reaches `goal` or stops closing in."""
        self.goal = goal
        values: list[int] = []
        while self.best.bound < self.goal and not self._stalled(values):
            # Inherited rows are worth a round before any are added.
            inherited = not self._cold and not values
            self._ascend(
                self._latest.rows if inherited else self._extended(self._latest.rows, self.z)
            )
            values.append(self._latest.value)
            yield self.best

    def violated_rows(self, z: Floats) -> Rows:
        """Rows that cut off some other point."""
        self._cold = False
        return self._extended(blank_rows(), z)

    def _stalled(self, values: list[int]) -> bool:
        window, patience = (COLD_WINDOW, COLD_PATIENCE) if self._cold else (WINDOW, PATIENCE)
        if len(values) <= (COLD_ROUNDS if self._cold else window):
            return False
        # The bound rounds up. A far goal may only mean a poor tree, so it counts as a nearer one.
        left = min((self.goal - 0.95) * self._scale - self.best.value, self.best.value / 20)
        return (values[-1] - values[-1 - window]) * patience <= left

    @cached_property
    def _workspace(self) -> tuple[tuple[Ints, Ints, Ints], Floats, Ints]:
        n = len(self.graph.degree)
        room = 4 * self.z.size + 64 * n * n
        sketches = np.empty((self._lanes.count, room // self._lanes.count), np.int32)
        return elimination_order(self.graph), np.empty((2, n, n, n), np.float32), sketches

    def _extended(self, rows: Rows, z: Floats) -> Rows:
        graph, lanes, (order, (distance, direct), _) = self.graph, self._lanes, self._workspace
        toll = max(TOLL, FIRST_TOLL * TOLL_DECAY**self._turn * self._cold)
        self._turn += 1
        fill_distances(graph.edge, z, toll, *order, distance)
        lanes.map(partial(sort_by_witness, distance, direct))
        sketches = lanes.map(partial(self._sketches, z))
        self.work += 12 * distance.size + 50 * sum(map(len, sketches))
        return with_routed(rows, sketches, graph, z, toll, distance, direct, lanes)

    def _sketches(self, z: Floats, lane: int, lanes: int) -> Ints:
        """The violated rows that one lane finds, around its own share of the vertices."""
        graph, turn, (_, (distance, direct), buffers) = self.graph, self._turn, self._workspace
        own, sketches = np.arange(lane, len(graph.degree), lanes), buffers[lane]
        every_kind = not self._cold or turn > PLAIN_ROUNDS
        transfer_witnesses(graph, TRANSFER_CHOICES * every_kind, turn, distance, direct, own)
        if self._cold and turn == 1:
            return sketches[: sketch_wedges(graph, own, sketches)]
        count = sketch_triples_and_stars(distance, MARGIN, every_kind, turn, own, sketches)
        count = sketch_detours(graph, z, distance, MARGIN, own, sketches, count)
        return sketches[: sketch_trees(graph, z, MARGIN, turn, own, sketches, count)]

    def _ascend(self, rows: Rows) -> None:
        moved = ascend(
            rows, self.graph.edge, self.z, self._reduced, self._stride, self._unit, SWEEPS
        )
        self.work += 3 * SWEEPS * len(rows.term) + 300_000
        active = active_rows(moved, self._positions)
        # An ascent that ran away must not overflow the exact bound.
        if (active.multiplier * (np.diff(active.start) + 20.0)).sum() >= 2**60.5:
            active = blank_rows()
        self._latest = self._evaluated(active)
        if self._latest.value > self.best.value:
            self.best = self._latest

    def _evaluated(self, rows: Rows) -> Dual:
        return Dual(rows, self._scale, dual_value(self.graph, rows, self._scale, self._reduced))
