"""A weighted graph in the user's own names and units."""

import math
from dataclasses import dataclass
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
    """

    names: tuple[str, ...]
    tails: Ints
    heads: Ints
    weights: Floats
    notes: tuple[str, ...] = ()
    sense: Sense | None = "minimize"

    @property
    def n(self) -> int:
        return len(self.names)

    @property
    def m(self) -> int:
        return len(self.weights)

    @cached_property
    def decimals(self) -> tuple[Ints, int] | None:
        """The weights as integers over a power of ten, if they are short decimals."""
        largest = float(np.abs(self.weights).max(initial=0))
        for places in range(EXACT_PLACES + 1):
            scale = 10**places
            if largest * scale >= _LARGEST_DECIMAL:
                break
            # A few weights settle most cases without a pass over millions.
            if all(
                np.array_equal(np.rint(part * scale) / scale, part)
                for part in (self.weights[:64], self.weights)
            ):
                return np.rint(self.weights * scale).astype(np.int64), scale
        return None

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
