"""The options of reading, checked once for every interface."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from milp.core.errors import InputError
from milp.io.formats import FORMATS

CHOICES = {
    "format": tuple(FORMATS),
    "combine": ("sum", "mean", "max"),
    "decimal": ("point", "comma"),
    "features": ("cosine", "rbf", "euclidean"),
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
    columns: tuple[str, ...] | None = None
    drop_columns: tuple[str, ...] | None = None
    name_column: str | None = None
    kernel_width: float | None = None
    standardize: bool = True
    sheet: str | None = None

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
        self._check_features()

    def _check_features(self) -> None:
        for option in ("columns", "drop_columns"):
            if (value := getattr(self, option)) is not None:
                parts = value.split(",") if isinstance(value, str) else np.ravel(value).tolist()
                object.__setattr__(self, option, tuple(str(part).strip() for part in parts))
        if self.name_column is not None:
            object.__setattr__(self, "name_column", str(self.name_column))
        if not self.features and (self.columns or self.name_column or not self.standardize):
            raise InputError("--columns, --name-column and --no-standardize go with --features")
        if (width := self.kernel_width) is not None:
            if self.features != "rbf":
                raise InputError("--kernel-width goes with --features rbf")
            if not (isinstance(width, Real) and 1e-150 < float(width) < 1e150):
                raise InputError(f"the kernel's width must be a positive number, not {width!r}")

    @property
    def sparsifies(self) -> bool:
        return bool(self.neighbors) or self.threshold is not None
