"""The options of reading, checked once for every interface."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from milp.core.errors import InputError
from milp.io.formats import FORMATS

CHOICES = {
    "format": tuple(FORMATS),
    "combine": ("sum", "mean", "max"),
    "decimal": ("point", "comma"),
    "features": ("cosine", "rbf"),
}


@dataclass(frozen=True)
class Reading:
    """None leaves the choice to the reader."""

    format: str | None = None
    combine: str | None = None
    weight: str | None = None
    unweighted: bool = False
    header: bool | None = None
    decimal: str | None = None
    features: str | None = None
    neighbors: int | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            value = getattr(self, option)
            if value is not None and value not in choices:
                raise InputError(f"unknown {option} {value!r}: choose from {', '.join(choices)}")
        if self.weight is not None and self.unweighted:
            raise InputError("--weight and --unweighted exclude each other")
        neighbors, threshold = self.neighbors, self.threshold
        if neighbors is not None and not (isinstance(neighbors, Integral) and neighbors >= 1):
            raise InputError(f"neighbors must be 1 or more, not {neighbors!r}")
        if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
            raise InputError(f"the threshold must be a number, not {threshold!r}")
