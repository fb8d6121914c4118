"""Weights in whole units: exact where that fits in 64 bits, and else as fine as fits."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.instance import Instance, short_decimals

# No tree costs more than this in integer units, which leaves 64-bit sums room to spare.
COST_LIMIT = 2**56
# Up to this order a problem may be shifted to a dense one without negative weights.
DENSE_LIMIT = 4096
# The most units of one weight that is rounded, and of all vertices together.
MOST_UNITS, MOST_VERTEX_UNITS = 2**48, 2**51
# Up to this order the plain recurrence takes under a second, and it needs no shift.
UNSHIFTED_ORDER = 17
# Room for the shift is not worth a relative rounding error above these: up to that order, and past.
SHIFT_ERRORS = 1e-11, 1e-3


class Whole(NamedTuple):
    """Values as `counts` of a `unit`. Rounding moved them by at most `slip` units in all."""

    counts: Ints
    unit: Fraction
    slip: float = 0.0

    @property
    def step(self) -> float:
        return float(self.unit) if self.slip else 0.0


def whole_units(instance: Instance, sign: int) -> tuple[Whole, Whole]:
    """The edges' weights and the vertices', which share the bits of a cost."""
    room = _Room(instance, sign)
    vertices = Whole(np.ones(instance.n, np.int64), Fraction(1))
    if instance.has_vertex_weights:
        vertices = _vertex_units(instance.vertex_weights, room)
        if room.shifted and room.error(vertices) > SHIFT_ERRORS[instance.n > UNSHIFTED_ORDER]:
            room.shifted = False
            vertices = _vertex_units(instance.vertex_weights, room)
    heaviest = room.heaviest(vertices.counts)
    if room.exact and room.exact_units <= heaviest:
        return room.exact, vertices
    return _rounded(instance.weights, heaviest), vertices


class _Room:
    """What given vertex weights leave to the edges' weights, so that no cost passes the limit."""

    def __init__(self, instance: Instance, sign: int) -> None:
        self._instance, self._weights = instance, sign * instance.weights
        sizes = np.abs(instance.weights)
        self._largest = float(sizes.max()) if instance.m else 1.0
        self._sum = float(sizes.sum()) or 1.0
        self.shifted = instance.n <= DENSE_LIMIT and bool(self._weights.min(initial=0) < 0)
        self.exact = _exact(instance.decimals)
        self.exact_units = int(np.abs(self.exact.counts).max(initial=0)) if self.exact else math.inf

    def heaviest(self, vertex_weights: Ints) -> int:
        """The most units that the largest edge weight may have."""
        n, pi = self._instance.n, vertex_weights.astype(float)
        room, total = COST_LIMIT // (2 * max(1, int(pi.sum()))), self._sum
        if self.shifted:
            # The shift adds c·π(i)π(j) to every pair, and c is rounded up to a whole number.
            density = self._weights / pi[self._instance.tails] / pi[self._instance.heads]
            pairs = float(pi[1:] @ pi.cumsum()[:-1])
            total -= float(density.min()) * pairs
            room -= max(0, math.ceil(pairs) - n * (n - 1) // 2)
        return min(room // math.ceil(total / self._largest), MOST_UNITS)

    def error(self, vertices: Whole) -> float:
        """About the relative error of a cost, once the edges have what is left."""
        total, heaviest = vertices.counts.sum(dtype=float), self.heaviest(vertices.counts)
        if total > MOST_VERTEX_UNITS or heaviest < 1:
            return math.inf
        error = vertices.slip / max(1.0, float(total))
        if self.exact_units > heaviest:
            error += self._instance.m / 4 / (heaviest * self._sum / self._largest)
        return error


def _vertex_units(vertex_weights: Floats, room: _Room) -> Whole:
    """The exact weights if the edges' are then exact too, and else the least error of both."""
    exact = _exact(short_decimals(vertex_weights))
    if exact and not room.error(exact):
        return exact
    finest = (MOST_VERTEX_UNITS // len(vertex_weights)).bit_length() - 1
    best = exact
    for bits in range(0, min(finest, MOST_UNITS.bit_length()), 2):
        rounded = _rounded(vertex_weights, 1 << bits, keep_positive=True)
        if best is None or room.error(rounded) < room.error(best):
            best = rounded
    assert best
    return best


def _exact(decimals: tuple[Ints, int] | None) -> Whole | None:
    if decimals is None:
        return None
    numerators, scale = decimals
    divisor = int(np.gcd.reduce(numerators)) or 1
    return Whole(numerators // divisor, Fraction(divisor, scale))


def _rounded(values: Floats, heaviest: int, keep_positive: bool = False) -> Whole:
    largest = float(np.abs(values).max())
    unit = _hidden_unit(values, largest)
    if unit is None or largest / unit > heaviest:
        unit = largest / heaviest
    steps = values / unit
    counts = np.maximum(np.rint(steps), values > 0) if keep_positive else np.rint(steps)
    # The second term covers the rounding of the division and of this sum.
    slip = float(np.abs(steps - counts).sum() + np.abs(steps).sum() * 2.0**-49)
    return Whole(counts.astype(np.int64), Fraction(unit), slip)


def _hidden_unit(values: Floats, largest: float) -> float | None:
    """A coarse unit that all values are multiples of, up to the rounding of floats.

    Counts times 1e-9 have one. Small integers keep ties tied, and let bounds round up.
    """
    least = float(np.abs(values).min(where=values != 0, initial=largest))
    for step in (10.0 ** (math.floor(math.log10(largest)) - 11), least):
        if largest > step * MOST_UNITS:
            continue
        if all(
            np.allclose(part / step, np.rint(part / step), rtol=1e-15, atol=0)
            for part in (values[:64], values)
        ):
            return step * int(np.gcd.reduce(np.rint(values / step).astype(np.int64)))
    return None
