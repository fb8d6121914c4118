"""The sparse triplet LP of one vertex set, solved by rounds of separation and ascent."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.kernels import separation
from milp.kernels.ascent import ascend
from milp.kernels.distances import elimination_order, fill_distances, transfer_witnesses
from milp.kernels.routing import with_routed
from milp.kernels.rows import Rows, active_rows, blank_rows, dual_value
from milp.kernels.subgraph import Subgraph

P = dict(sweeps=20, stride=.3, toll=.003, margin=.02, trees=2, claws=3, floor=.05, z0=.3, toll0=.2,first=1,choices=12,rays=6,gainmin=.1,both=0,decay=.8,small=16,rent=3,quick=100000,win=2,pat=10,cwin=5,cpat=30)
P.update(eval("dict(%s)" % os.environ.get("P", "")))
# Multipliers are integers, with about this many bits below the mean weight.
PRECISION_BITS = 20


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


class Relaxation:
    """`best` is the best dual so far. `work` counts steps, as a repeatable measure of time."""

    def __init__(self, graph: Subgraph, start: tuple[Point, Ints] | None = None) -> None:
        """`start` is a superset's solution, with the positions of this set's vertices in it."""
        self.graph = graph
        n, m = len(graph.degree), len(graph.weights)
        mean = float(graph.weights.mean())
        self._stride = (P["stride"] / np.maximum(graph.weights / mean, P["floor"])).astype(np.float32)
        self._reduced = np.empty((m, n), np.int64)
        self._positions = np.arange(n)
        self._turn = self.work = 0
        self._cold = start is None
        if start is None:
            self._scale = 1 << max(0, PRECISION_BITS - int(mean).bit_length())
            self.z = np.full((m, n), P["z0"], np.float32)
            self.z[np.arange(m), graph.tails] = self.z[np.arange(m), graph.heads] = 1
            self._rows = blank_rows()
        else:
            (edge, z, dual), positions = start
            self._scale = dual.scale
            self.z = z[edge[positions[graph.tails], positions[graph.heads]]].take(positions, 1)
            inverse = np.full(len(edge), -1)
            inverse[positions] = self._positions
            self._rows = active_rows(dual.rows, inverse)
        self._unit = mean * self._scale
        self.best = self._evaluate()

    @property
    def point(self) -> Point:
        return Point(self.graph.edge, self.z, self.best)

    def rounds(self) -> Iterator[Dual]:
        """Improve without end, yielding the best dual after each round."""
        if not self._cold and P["first"]:
            yield self._ascend(self._rows)
        while True:
            yield self._ascend(self._with_violated(self._rows, self.z))

    def violated_rows(self, z: Floats) -> Rows:
        self._cold = False
        return self._with_violated(blank_rows(), z)

    @cached_property
    def _workspace(self) -> tuple[tuple[Ints, Ints, Ints], Floats, Ints]:
        n = len(self.graph.degree)
        sketches = np.empty(4 * self.z.size + 64 * n * n, np.int32)
        return elimination_order(self.graph), np.empty((2, n, n, n), np.float32), sketches

    def _with_violated(self, rows: Rows, z: Floats) -> Rows:
        order, (distance, direct), sketches = self._workspace
        graph, margin = self.graph, P["margin"]
        toll = max(P["toll"], P["toll0"] * P["decay"]**self._turn) if self._cold else P["toll"]
        fill_distances(graph.edge, z, toll, *order, distance)
        self._turn += 1
        late = not self._cold or self._turn > P["claws"]
        transfer_witnesses(graph.neighbors, graph.degree, P["choices"] * late, self._turn, distance, direct)
        self.work += distance.size
        if self._cold and self._turn == 1:
            count = separation.sketch_wedges(graph, sketches)
        else:
            tries = int(P["trees"] * min(len(z), 8 * z.shape[1])) * late
            count = separation.sketch_triples_and_stars(distance, margin, P['rays'] * late, self._turn, sketches, P['gainmin'], int(not self._cold or self._turn > P['both']))
            count = separation.sketch_detours(graph, z, distance, margin, sketches, count)
            count = separation.sketch_trees(graph, z, margin, tries, self._turn, sketches, count)
        return with_routed(rows, sketches[:count], graph, z, toll, distance, direct)

    def _ascend(self, rows: Rows) -> Dual:
        ascend(rows, self.graph.edge, self.z, self._reduced, self._stride, self._unit, P["sweeps"])
        self.work += P["sweeps"] * len(rows.term)
        self._rows = active_rows(rows, self._positions)
        dual = self._evaluate()
        self._latest = dual.value
        if dual.value > self.best.value:
            self.best = dual
        return self.best

    def _evaluate(self) -> Dual:
        value = dual_value(self.graph, self._rows, self._scale, self._reduced)
        # The ascent overwrites multipliers, so the dual keeps its own.
        rows = self._rows._replace(multiplier=self._rows.multiplier.copy())
        return Dual(rows, self._scale, value)

    def improve(self, goal: int) -> Iterator[Dual]:
        """Rounds until the bound reaches the goal, or stops closing in on it."""
        window = P["cwin"] if self._cold else P["win"]
        patience = P["cpat"] if self._cold else P["pat"]
        values: list[int] = []
        if self.best.bound >= goal:
            return
        for dual in self.rounds():
            yield dual
            values.append(self._latest)
            if dual.bound >= goal:
                return
            if len(values) > window + self._cold * 8:
                gain = values[-1] - values[-1 - window]
                left = min((goal - 0.95) * dual.scale - dual.value, dual.value / 20)
                if gain * patience <= left:
                    return
