"""The settings of one solve, checked once for every interface."""

import math
import os
from dataclasses import dataclass, field
from numbers import Integral, Real

from milp.core.errors import InputError

METHODS = ("auto", "branch", "subsets", "heuristic", "milp")
DEFAULT_TIME_LIMIT = 60.0
MAX_THREADS = 1024


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Options:
    """`warm_start=False` turns the heuristic off. With `certify`, every bound needs a proof."""

    time_limit: float = DEFAULT_TIME_LIMIT
    gap: float = 0.0
    threads: int = field(default_factory=available_cores)
    seed: int = 0
    method: str = "auto"
    solver: str | None = None
    model: str | None = None
    warm_start: bool = True
    certify: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.time_limit, Real) and 0 < self.time_limit <= math.inf):
            raise InputError(f"the time limit must be positive seconds, not {self.time_limit!r}")
        if not (isinstance(self.gap, Real) and 0 <= self.gap < 1):
            raise InputError(f"the gap must be a fraction from 0 to below 1, not {self.gap!r}")
        if not (isinstance(self.threads, Integral) and 1 <= self.threads <= MAX_THREADS):
            raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {self.threads!r}")
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**31):
            raise InputError(f"the seed must be from 0 to {2**31 - 1}, not {self.seed!r}")
        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method!r}: choose from {', '.join(METHODS)}")
        if self.solver or self.model:
            if self.method not in ("auto", "milp"):
                raise InputError(f"a solver or a model goes with method milp, not {self.method}")
            object.__setattr__(self, "method", "milp")
        if self.certify and self.method == "milp":
            raise InputError("an outside solver gives no proof to check: certify with method auto")
