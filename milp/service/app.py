"""The application: routes, page and documentation, behind the guard."""

import sqlite3
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from milp.core.errors import InputError
from milp.io import AmbiguousInput, viewer
from milp.runtime.worker import TaskFailed
from milp.service import job_routes, tool_routes
from milp.service.answers import Refusal
from milp.service.guard import Guard, refuse_unused_query, require_token
from milp.service.parts import Service
from milp.service.requests import complaint
from milp.service.worker import Closing

_PAGE = Path(__file__).parent / "page"
_STATUSES = {
    ClientDisconnect: 400,
    InputError: 422,
    RequestValidationError: 422,
    Closing: 503,
    TaskFailed: 500,
    OSError: 507,
    sqlite3.Error: 507,
}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused, with the cause in one line"}
}


def application(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="hcmilp",
        summary="Hierarchical clustering of provably best Dasgupta cost.",
        version=version("hcmilp"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    app.add_middleware(Guard, settings=service.settings)
    for kind in _STATUSES:
        app.add_exception_handler(kind, _one_line)
    guards = [Depends(require_token), Depends(refuse_unused_query)]
    for router in (job_routes.router, tool_routes.router):
        app.include_router(router, dependencies=guards, responses=_REFUSALS)
    app.add_api_route("/", _page, include_in_schema=False)
    app.add_api_route("/viewer.js", _viewer_script, include_in_schema=False)
    app.add_api_route("/viewer.css", _viewer_style, include_in_schema=False)
    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


async def _page() -> FileResponse:
    return FileResponse(_PAGE / "index.html")


def _viewer_script() -> Response:
    return Response(viewer.script(), media_type="text/javascript")


def _viewer_style() -> Response:
    return Response(viewer.style(), media_type="text/css")


async def _one_line(request: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": complaint(error.errors()[0])}, status)
    if isinstance(error, AmbiguousInput):
        answers = [answer._asdict() for answer in error.answers]
        asked = {"detail": str(error), "question": error.question, "answers": answers}
        return JSONResponse(asked, status)
    # The full text of an OSError holds a path on the server.
    return JSONResponse({"detail": getattr(error, "strerror", None) or str(error)}, status)
