"""A weighted graph in the user's own names and units."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from milp.core.arrays import Floats, Ints

Sense = Literal["minimize", "maximize"]

EXACT_PLACES = 6
# A float tells decimals apart up to this many significant digits.
_LARGEST_DECIMAL = 10**15


@dataclass(frozen=True, eq=False)
class Instance:
    """Edge i joins `tails[i] < heads[i]` with a finite, non-zero weight.

    Edges are distinct and sorted. `notes` tell what the reader merged, dropped or chose.
    `sense` is the one to use when the user names none, or None where the user has to choose.
    `from_distances` says that the reader turned distances into these similarities: a weight is
    then `farthest` minus the distance.
    `points` are the rows of features as they were compared, if the weights come from features.

    An edge pays the `vertex_weights` under its ancestor, ones by default. They are positive, or 0
    at a vertex without edges. Every inner node of the parent array `required` must be a cluster.
    Each has two children or more, and they are numbered by size and then by least leaf.
    """

    names: tuple[str, ...]
    tails: Ints
    heads: Ints
    weights: Floats
    notes: tuple[str, ...] = ()
    sense: Sense | None = "minimize"
    from_distances: bool = False
    farthest: float = 0.0
    points: Floats | None = None
    vertex_weights: Floats = field(default_factory=lambda: np.empty(0))
    required: Ints | None = None

    def __post_init__(self) -> None:
        if not len(self.vertex_weights):
            object.__setattr__(self, "vertex_weights", np.ones(self.n))

    @property
    def n(self) -> int:
        return len(self.names)

    @property
    def m(self) -> int:
        return len(self.weights)

    @property
    def has_vertex_weights(self) -> bool:
        return bool((self.vertex_weights != 1).any())

    @cached_property
    def decimals(self) -> tuple[Ints, int] | None:
        return short_decimals(self.weights)

    @cached_property
    def total_weight(self) -> float:
        return self.weighted_sum(np.ones(self.m, np.int64))

    def weighted_sum(self, counts: Ints) -> float:
        """Σ weight × count, exact for short decimals. A whole number comes back as an int."""
        if self.decimals is None:
            return math.fsum(self.weights * counts)
        numerators, scale = self.decimals
        if float(np.abs(numerators).sum(dtype=float)) * self.n < 2**62:
            total = int((numerators * counts).sum())
        else:
            total = int(numerators.astype(object) @ counts.astype(object))
        return total // scale if total % scale == 0 else total / scale


def short_decimals(values: Floats) -> tuple[Ints, int] | None:
    """The values as integers over a power of ten, if they are short decimals."""
    largest = float(np.abs(values).max(initial=0))
    for places in range(EXACT_PLACES + 1):
        scale = 10**places
        if largest * scale >= _LARGEST_DECIMAL:
            break
        # A few values settle most cases without a pass over millions.
        if all(
            np.array_equal(np.rint(part * scale) / scale, part) for part in (values[:64], values)
        ):
            return np.rint(values * scale).astype(np.int64), scale
    return None
