"""Routes that answer at once and keep nothing."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from typing import Any, BinaryIO, Literal

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from milp.generators import SHIPPED
from milp.service import tasks
from milp.service.answers import Info, Score
from milp.service.parts import TheService, body
from milp.service.requests import OFFERED, CheckRequest, ExportRequest, ScoreRequest
from milp.service.settings import MIB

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
    )


@router.post("/score", response_model=Score, openapi_extra=body(ScoreRequest))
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
        # An open file outlives its folder.
        chunks = _chunks(path.open("rb"))
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return StreamingResponse(chunks, headers=headers, media_type="text/plain")


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, MIB), b"")
