"""The answer, in the user's names and units."""

import html
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from milp.core.arrays import Floats, Ints
from milp.core.instance import Instance, Sense
from milp.core.progress import Evidence, Progress, StopReason, relative_gap
from milp.core.tree import Tree
from milp.results.drawing import SKETCH_LEAVES, sketch
from milp.results.linkage import cut, linkage_of

FORMAT_VERSION = 1
_ENDINGS = {
    "gap": "reached the gap that was asked for",
    "time_limit": "stopped at the time limit",
    "interrupted": "interrupted",
    "memory_limit": "stopped for lack of memory",
    "precision": "as close as the weights' precision allows",
    "finished": "the method ended without a proof",
}


def figure(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def percentage(gap: float | None) -> str:
    return "undefined" if gap is None else f"{100 * gap:.3g}%"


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

    @property
    def names(self) -> tuple[str, ...]:
        return self.instance.names

    @property
    def newick(self) -> str:
        return self.tree.newick

    @property
    def linkage(self) -> Floats:
        """The tree as a SciPy linkage. Leaf i is `names[i]`."""
        return self._linkage.copy()

    @cached_property
    def _linkage(self) -> Floats:
        return linkage_of(self.tree, self.instance)

    def cut(self, clusters: int | None = None, *, max_size: int | None = None) -> Ints:
        """A cluster number for each of `names`: exactly `clusters`, or none above `max_size`."""
        return cut(self._linkage, clusters, max_size)

    def overview(self) -> dict[str, str]:
        """The answer in words, for a terminal or a notebook."""
        ending = "" if self.status == "optimal" else f" ({_ENDINGS[self.stop_reason]})"
        return {
            "status": self.status + ending,
            "cost": figure(self.cost) + (" (maximized)" if self.sense == "maximize" else ""),
            "bound": figure(self.bound),
            "gap": percentage(self.gap),
            "evidence": self.evidence,
            "method": self.method,
            "seconds": f"{self.seconds:.2f}",
        }

    def _repr_html_(self) -> str:
        sizes = {"vertices": self.n, "edges": self.m}
        rows = "".join(
            f'<tr><th style="text-align:left">{key}</th><td>{html.escape(str(value))}</td></tr>'
            for key, value in (self.overview() | sizes).items()
        )
        drawing = html.escape(sketch(self.tree)) if self.n <= SKETCH_LEAVES else ""
        return (
            f'<div style="display:flex;gap:2em;align-items:start"><table>{rows}</table>'
            f'<pre style="line-height:1.15;max-height:32em;overflow:auto">{drawing}</pre></div>'
        )

    def to_dict(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        keys = "n m total_weight sense cost bound gap status stop_reason evidence method seconds"
        return {
            "format_version": FORMAT_VERSION,
            **{key: getattr(self, key) for key in keys.split()},
            "newick": self.newick,
            "details": dict(self.details),
        }
