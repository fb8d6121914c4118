"""The answer, in the user's names and units."""

from dataclasses import dataclass, field
from typing import Any, Literal

from milp.core.progress import Evidence, Progress, StopReason, relative_gap
from milp.results.hierarchy import FORMAT_VERSION, Hierarchy

__all__ = ["ENDINGS", "FORMAT_VERSION", "Result", "figure", "percentage"]

_SMALLEST_GAP_SHOWN = 1e-6
ENDINGS = {
    "gap": "reached the gap that was asked for",
    "time_limit": "stopped at the time limit",
    "interrupted": "interrupted",
    "memory_limit": "stopped for lack of memory",
    "precision": "as close as the weights' precision allows",
    "solver_failed": "the solver failed",
    "finished": "the method ended without a proof",
}


def figure(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def percentage(gap: float | None) -> str:
    if gap is None:
        return "undefined"
    if 0 < gap < _SMALLEST_GAP_SHOWN:
        return f"<{percentage(_SMALLEST_GAP_SHOWN)}"
    return f"{gap:,.0%}" if gap >= 1 else f"{100 * gap:.3g}%"


@dataclass(frozen=True, eq=False)
class Result(Hierarchy):
    """A verified tree, with a bound that no tree beats.

    `details` holds figures particular to the method, such as `root_bound`, `variables`, `rows`.
    """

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
    def gap(self) -> float | None:
        return relative_gap(self.cost, self.bound)

    def overview(self) -> dict[str, str]:
        ending = "" if self.status == "optimal" else f" ({ENDINGS[self.stop_reason]})"
        return super().overview() | {
            "status": self.status + ending,
            "cost": figure(self.cost) + (" (maximized)" if self.sense == "maximize" else ""),
            "bound": figure(self.bound),
            "gap": percentage(self.gap),
            "evidence": self.evidence,
            "method": self.method,
            "seconds": f"{self.seconds:.2f}",
            **self._outside_solver(),
        }

    def _outside_solver(self) -> dict[str, str]:
        if "assisted" not in self.details:
            return {}
        how = "assisted; --plain runs it alone" if self.details["assisted"] else "plain"
        figures = {key: self.details.get(key) for key in ("nodes", "root_bound")}
        known = {key: figure(value) for key, value in figures.items() if value is not None}
        return {"method": f"{self.method} ({how})"} | known

    def to_dict(self) -> dict[str, Any]:
        keys = "cost bound gap status stop_reason evidence method seconds"
        figures = {key: getattr(self, key) for key in keys.split()}
        return super().to_dict() | figures | {"details": dict(self.details)}
