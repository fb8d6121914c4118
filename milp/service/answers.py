"""What the server answers with."""

from typing import Any, Literal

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
    created: str
    progress: Standing | None = None
    error: str | None = None


class Job(JobSummary):
    history: History = []
    """Seconds, cost and bound, as they moved."""
    result: dict[str, Any] | None = None
    """As `solve --json` prints it. A job that was cancelled in mid-solve has one too."""


class Score(_Answer):
    n: int
    m: int
    total_weight: int | float
    cost: int | float


class Info(_Answer):
    version: str
    limits: Limits
    ready: bool
    """False while workers load or compile their kernels. Jobs are accepted meanwhile."""
    examples: list[str]
    choices: dict[str, list[str]]


class Refusal(_Answer):
    detail: str
