"""What the server answers with, and how a tree is asked for."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from milp.service.settings import Limits

State = Literal["queued", "running", "done", "failed", "cancelled"]
# Seconds, cost and bound.
History = list[tuple[float, int | float, int | float]]


class _Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Standing(_Answer):
    """The best cost and bound so far."""

    seconds: float
    cost: int | float
    bound: int | float
    gap: float | None
    status: Literal["optimal", "feasible"] = "feasible"


class JobSummary(_Answer):
    id: str
    state: State
    name: str
    read: str
    """What the input held, as the command line reports it."""
    time_limit: float
    certify: bool
    options: dict[str, Any]
    """Those that differ from their defaults, shortened for display."""
    created: str
    progress: Standing | None = None
    error: str | None = None


class Job(JobSummary):
    history: History = []
    """Seconds, cost and bound, as they moved."""
    result: dict[str, Any] | None = None
    """As `solve --json` prints it. A job that was cancelled or failed in mid-solve has one too."""


class View(NamedTuple):
    """None leaves it as the job had it."""

    clusters: int | Literal["auto", "none"] | None
    max_size: int | None
    heights: str | None


class Preview(_Answer):
    read: str
    n: int
    m: int
    weights: str
    """Whether they are taken as similarities or as distances."""
    names: list[str]
    """The first few."""
    edges: list[tuple[str, str, float]]
    """The first few."""


class Info(_Answer):
    version: str
    limits: Limits
    ready: bool
    """False while workers load or compile their kernels. Jobs are accepted meanwhile."""
    examples: list[str]
    choices: dict[str, list[str]]
    options: dict[str, dict[str, Any]]
    """The JSON schema of each key: of every graph, of a job, and of the other routes."""


class Refusal(_Answer):
    detail: str
    question: str | None = None
    """Where the input is ambiguous."""
    answers: list[dict[str, Any]] | None = None
    """Each has a `label`, and the `options` to add to the request."""
