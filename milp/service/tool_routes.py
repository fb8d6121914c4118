"""Routes that answer at once and keep nothing."""

from functools import cache, partial
from importlib.metadata import version
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from milp.generators import SHIPPED
from milp.service import tasks
from milp.service.answers import Info, Preview
from milp.service.parts import TheService, attachment, body
from milp.service.requests import (
    OFFERED,
    SOURCE_KEYS,
    CheckRequest,
    ExportRequest,
    GraphRequest,
    JobRequest,
    ScoreRequest,
)

_EXAMPLES = [
    *SHIPPED,
    "prisms:3",
    "gnp:40:0.2:1",
    "similarity:60:1",
    "gnp:150:0.1:1",
    "planted:2000:8:1",
]

router = APIRouter(tags=["tools"])


@router.get("/info")
async def info(service: TheService) -> Info:
    """The server's limits, and the values that options can take."""
    return Info(
        version=version("hcmilp"),
        limits=service.settings.limits,
        ready=service.scheduler.ready,
        examples=_EXAMPLES,
        choices={option: list(values) for option, values in OFFERED.items()},
        options=_options(),
    )


@cache
def _options() -> dict[str, dict[str, Any]]:
    def keys(*kinds: type[GraphRequest]) -> dict[str, Any]:
        schemas = (kind.model_json_schema()["properties"] for kind in kinds)
        return {key: one[key] for one in schemas for key in one if key not in SOURCE_KEYS}

    return {
        "graph": keys(GraphRequest),
        "job": keys(JobRequest),
        "tools": keys(ScoreRequest, CheckRequest),
    }


@router.post("/read", response_model=Preview, openapi_extra=body(GraphRequest))
async def read(request: Request, service: TheService) -> Any:
    """What a job would read in this input, with no solve."""
    async with service.upload(request) as folder:
        return await service.readers.run(partial(tasks.read, folder), request)


@router.post("/score", response_model=dict[str, Any], openapi_extra=body(ScoreRequest))
async def score(request: Request, service: TheService) -> Any:
    """Verify a tree against a graph, as `score --json` does."""
    async with service.upload(request) as folder:
        return await service.helpers.run(partial(tasks.score, folder), request)


@router.post("/check", response_model=dict[str, Any], openapi_extra=body(CheckRequest))
async def check(request: Request, service: TheService) -> Any:
    """Check a certificate, as `check --json` does. A false one gets `valid: false`."""
    async with service.upload(request) as folder:
        return await service.helpers.run(partial(tasks.check, folder), request)


@router.post("/export/{kind}", response_class=StreamingResponse, openapi_extra=body(ExportRequest))
async def export(
    kind: Literal["lp", "mps"], request: Request, service: TheService
) -> StreamingResponse:
    """The graph's formulation, as `export` writes it."""
    async with service.upload(request) as folder:
        path = folder / f"model.{kind}"
        await service.helpers.run(partial(tasks.export, path), request)
        return attachment(path)
