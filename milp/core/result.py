"""The answer, in the user's names and units."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from milp.core.instance import Instance, Sense
from milp.core.tree import Tree

FORMAT_VERSION = 1
# Weights that are not short decimals count as solved within this gap.
REAL_GAP = 1e-9

Evidence = Literal["checked certificate", "exact arithmetic", "outside solver"]
StopReason = Literal[
    "proved", "gap", "time_limit", "interrupted", "memory_limit", "precision", "finished"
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


@dataclass(frozen=True, eq=False)
class Result:
    """A verified tree, with a bound that no tree beats.

    `details` holds figures particular to the method, such as `root_bound`, `variables`, `rows`.
    """

    instance: Instance = field(repr=False)
    tree: Tree = field(repr=False)
    sense: Sense
    cost: float
    bound: float
    status: Literal["optimal", "feasible"]
    stop_reason: StopReason
    evidence: Evidence
    method: str
    seconds: float
    history: tuple[Progress, ...] = field(default=(), repr=False)
    details: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def n(self) -> int:
        return self.instance.n

    @property
    def m(self) -> int:
        return self.instance.m

    @property
    def total_weight(self) -> float:
        return self.instance.total_weight

    @property
    def gap(self) -> float | None:
        return relative_gap(self.cost, self.bound)

    def to_dict(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        keys = "n m total_weight sense cost bound gap status stop_reason evidence method seconds"
        return {
            "format_version": FORMAT_VERSION,
            **{key: getattr(self, key) for key in keys.split()},
            "details": dict(self.details),
        }
