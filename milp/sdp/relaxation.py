"""The semidefinite relaxation of one vertex set, solved by rounds of separation and ascent.

Each round starts from the integer dual that the last one gave, so errors do not build up.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.runtime.threads import ALONE, Workers
from milp.sdp.ascent import LARGE, Iterate, ascend
from milp.sdp.dual import Dual, evaluated
from milp.sdp.inequalities import INEQUALITIES, MAX_VERTICES, Rows, blank_rows
from milp.sdp.separation import violated_rows

# Multipliers are squares of integers, with about this many bits below the mean weight.
PRECISION_BITS = 36
# Towards that mean, no weight counts as more than this many medians, or the rest would be noise.
OUTLIER = 50
# The proximal step for a variable whose cost is the mean.
STEP = 1.5
SWEEPS = 15
# Climbs for each fractional variable of an edge. From cold, the first rounds make none.
EFFORT, PLAIN_ROUNDS = 0.8, 3
# Factors gain and lose columns this many at a time, so as to keep two of under IDLE squared length.
COLUMNS, IDLE = 4, 0.01
# Rounds end when PATIENCE times the gain of the last WINDOW would not reach the cutoff.
WINDOW, PATIENCE = 2, 5
COLD_WINDOW, COLD_PATIENCE = 8, 60
# A cutoff further off than this share of the bound counts as only that far.
FAR, COLD_FAR = 0.05, 0.004
# The checker's limit on the multipliers, with a margin for floats.
MAX_TOTAL = 2**59.9


class Point(NamedTuple):
    """An approximate solution, from which a subset starts. `values` are in 255ths.

    A reduced cost of `unit` moves a variable by 1 in one proximal step.
    """

    values: Ints
    lemma: Dual
    unit: float

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.lemma.nbytes


class SemidefiniteRelaxation:
    """`lemma` is the best dual so far, and `work` a repeatable measure of the time taken."""

    tree = None

    def __init__(
        self, graph: Subgraph, start: tuple[Point, Ints] | None = None, workers: Workers = ALONE
    ) -> None:
        n = len(graph.matrix)
        # A start on the same vertices only goes on with a cold one.
        self._graph, self._cold = graph, start is None or len(start[0].values) == n
        self._workers = workers if n >= LARGE else workers.at_most(1)
        self._random = np.random.default_rng(n)
        self._history: list[int] = []
        point = _restricted(*start) if start else _first_point(graph)
        self._values, self._unit = point.values * np.float32(1 / 255), point.unit
        self._latest, self._reduced = evaluated(graph, *point.lemma[:4])
        self.lemma = self._latest
        self.work = 200_000 + 15 * n**3

    @property
    def point(self) -> Point:
        values = np.rint(np.minimum(self._values, 1) * 255).astype(np.uint8)
        return Point(values, self.lemma, self._unit)

    def can_improve(self, cutoff: int) -> bool:
        window, patience = (COLD_WINDOW, COLD_PATIENCE) if self._cold else (WINDOW, PATIENCE)
        if self.lemma.bound >= cutoff or len(self._history) <= window + 1:
            return self.lemma.bound < cutoff
        # The bound rounds up. Where the gap is wide, these rounds gain more than branching would.
        best = self.lemma.value
        left = (cutoff - 0.95) * self.lemma.scale - best
        left = min(left, abs(best) * (COLD_FAR if self._cold else FAR))
        return (self._history[-1] - self._history[-1 - window]) * patience > left

    def improve(self, cutoff: int) -> None:
        n, unit = len(self._values), self._unit
        rows, y = self._extended_rows()
        level = self._values - np.multiply(self._reduced, 1 / unit, dtype=np.float32)
        # A variable stands twice in its matrix, so the sweeps work with 2 L Lᵀ.
        factors = np.multiply(self._latest.factors, (2 / unit) ** 0.5, dtype=np.float32)
        iterate = Iterate(level, self._values, np.empty_like(level), self._resized(factors), y)
        terms = ascend(rows, iterate, SWEEPS, self._workers)
        self.work += 300_000 + SWEEPS * (3 * terms + 3 * n**3) + 100 * n**3
        if self._workers.halted:
            return
        if not _is_in_range(rows, y, iterate.factors, unit):
            # An ascent that ran away starts again from the best dual, with half the step.
            self._unit, self._values = 2 * unit, _even_values(n) * np.float32(1 / 255)
            self._latest, self._reduced = evaluated(self._graph, *self.lemma[:4])
        else:
            self._round(rows, y, iterate.factors)
        self._history.append(self._latest.value)
        self.lemma = max(self.lemma, self._latest, key=lambda dual: dual.value)

    def _extended_rows(self) -> tuple[Rows, Floats]:
        """The rows for the next round, and their multipliers in units."""
        rows, turn = self._latest.rows, len(self._history)
        y = np.square(self._latest.roots, dtype=np.float32) / np.float32(self._unit)
        # Inherited rows are worth a round before any are added.
        if not turn:
            return rows, y
        effort = 0 if self._cold and turn < PLAIN_ROUNDS else EFFORT
        new = violated_rows(self._values, self._graph.matrix, rows, effort, turn, self._workers)
        kind, vertices = map(np.concatenate, zip(rows, *new, strict=True))
        # Within a kind, rows of one witness stay together, and so their variables in the cache.
        order = np.argsort(kind.astype(np.uint16) << 8 | vertices[:, 2], kind="stable")
        y = np.append(y, np.zeros(len(kind) - len(y), np.float32))
        return Rows(kind[order], vertices.take(order, 0)), y[order]

    def _resized(self, factors: Floats) -> Floats:
        n, rank = factors.shape[:2]
        used = np.count_nonzero(np.einsum("kci,kci->c", factors, factors) > IDLE * n)
        wanted = min(n, -(-(used + 2) // COLUMNS) * COLUMNS)
        if used and wanted <= rank:
            return np.ascontiguousarray(factors[:, :wanted])
        length = IDLE / 2 if used else 30 * IDLE
        noise = self._random.standard_normal((n, wanted - rank * bool(used), n), np.float32)
        noise *= np.float32((length / n) ** 0.5)
        # A witness is no vertex of its own matrix.
        noise[np.arange(n), :, np.arange(n)] = 0
        return np.concatenate([factors, noise], 1) if used else noise

    def _round(self, rows: Rows, y: Floats, factors: Floats) -> None:
        roots = np.rint(np.sqrt(y * np.float32(self._unit))).astype(np.int32)
        active = np.flatnonzero(roots)
        rows = Rows(rows.kind[active], rows.vertices.take(active, 0))
        whole = np.rint(factors * np.float32((self._unit / 2) ** 0.5)).astype(np.int32)
        self._latest, self._reduced = evaluated(
            self._graph, rows, roots[active], whole, self.lemma.scale
        )


def _is_in_range(rows: Rows, y: Floats, factors: Floats, unit: float) -> bool:
    """Whether the exact bound stays within 64 bits. It is false for what is not a number."""
    table = INEQUALITIES
    magnitude = np.add.reduceat(np.abs(table.terms[:, 0]), table.first[:-1]) + np.abs(table.most)
    of_rows = (magnitude.astype(float).take(rows.kind) * y).sum()
    of_factors = np.square(np.abs(factors).sum(2, dtype=float)).sum() / 2
    return bool((of_rows + of_factors) * unit < MAX_TOTAL)


def _first_point(graph: Subgraph) -> Point:
    n, weights, pi = len(graph.matrix), graph.weights, graph.vertex_weights
    mean = float(np.minimum(weights, OUTLIER * np.median(weights)).mean() * pi.mean())
    spare_bits = 55 - (int(pi.sum()) * int(weights.sum())).bit_length()
    scale = 1 << max(0, min(PRECISION_BITS - int(mean).bit_length(), spare_bits))
    nothing = Dual(blank_rows(), np.zeros(0, np.int32), np.zeros((n, 1, n), np.int32), scale, 0)
    return Point(_even_values(n), nothing, mean * scale / STEP)


def _even_values(n: int) -> Ints:
    high, low = _pairs(n)
    witness = np.arange(n)[:, None]
    return ((high != witness) & (low != witness)) * np.uint8(255 // 3)


def _restricted(point: Point, positions: Ints) -> Point:
    """The part of a point on some of its vertices. The value of its dual is yet to be found."""
    rows, roots, factors, scale, _ = point.lemma
    ends = positions[np.array(_pairs(len(positions)))]
    high, low = ends.max(0), ends.min(0)
    values = point.values.take(positions, 0).take(high * (high - 1) // 2 + low, 1)
    renumbered = np.full(len(factors), MAX_VERTICES, np.uint8)
    renumbered[positions] = np.arange(len(positions))
    vertices = renumbered.take(rows.vertices)
    kept = np.flatnonzero(np.ascontiguousarray(vertices.T).max(0) < MAX_VERTICES)
    rows = Rows(rows.kind[kept], vertices.take(kept, 0))
    factors = factors[positions, : len(positions)].take(positions, 2)
    return Point(values, Dual(rows, roots[kept], factors, scale, 0), point.unit)


@cache
def _pairs(n: int) -> tuple[Ints, Ints]:
    """The higher and the lower vertex of each pair, in the order of the variables."""
    return np.tril_indices(n, -1)
