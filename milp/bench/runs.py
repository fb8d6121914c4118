"""One run: what is asked, and what came of it."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from milp.core.instance import Instance, Sense

# A solver that leaves the status to the verifier says `answered`, which is never stored.
Outcome = Literal[
    "answered", "optimal", "feasible", "refused", "timeout", "memory", "crashed", "false"
]


@dataclass(frozen=True)
class Setting:
    """All that tells one run from another. The memory limit is in GiB, or None for the default."""

    suite: str
    instance: str
    sense: Sense
    configuration: str
    seed: int
    threads: int
    time_limit: float
    memory_limit: float | None


class Job(NamedTuple):
    """A run as it is sent to the machine that performs it."""

    setting: Setting
    instance: Instance
    solver: str
    keywords: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """`history` holds seconds, cost and bound as they moved. `memory` is the peak in bytes."""

    outcome: Outcome
    message: str = ""
    seconds: float | None = None
    cost: float | None = None
    bound: float | None = None
    evidence: str | None = None
    newick: str | None = None
    history: list[Any] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    memory: int | None = None


@dataclass(frozen=True)
class Record:
    """A finished run. Reports list runs by `order`, which is the order that they were asked in."""

    setting: Setting
    keywords: dict[str, Any]
    origin: str
    fingerprint: str
    n: int
    m: int
    order: int
    finished: str
    machine: dict[str, Any]
    answer: Answer

    @property
    def problem(self) -> tuple[str, Sense]:
        """Equal for runs that have the same optimum, whatever the instance is called."""
        return self.fingerprint, self.setting.sense

    @property
    def sign(self) -> int:
        """The factor that makes a lower cost the better one."""
        return 1 if self.setting.sense == "minimize" else -1


def fingerprint(instance: Instance) -> str:
    digest = hashlib.sha256(b"%d" % instance.n)
    for part, kind in (instance.tails, "<i8"), (instance.heads, "<i8"), (instance.weights, "<f8"):
        digest.update(part.astype(kind).tobytes())
    if instance.has_vertex_weights:
        digest.update(b"vertex weights" + instance.vertex_weights.astype("<f8").tobytes())
    if instance.required is not None:
        digest.update(b"required" + instance.required.astype("<i8").tobytes())
    return digest.hexdigest()[:16]
