"""Where a solve stands: its gap, what its bound rests on, and why it stopped."""

from typing import Literal, NamedTuple

# Weights that are not short decimals count as solved within this gap.
REAL_GAP = 1e-9

Evidence = Literal["checked certificate", "exact arithmetic", "outside solver"]
StopReason = Literal[
    "proved",
    "gap",
    "time_limit",
    "interrupted",
    "memory_limit",
    "precision",
    "solver_failed",
    "finished",
]


def relative_gap(cost: float, bound: float) -> float | None:
    if cost == bound:
        return 0.0
    return abs(cost - bound) / abs(cost) if cost else None


class Progress(NamedTuple):
    """The best cost and bound at one moment of a run."""

    seconds: float
    cost: float
    bound: float

    @property
    def gap(self) -> float | None:
        return relative_gap(self.cost, self.bound)
