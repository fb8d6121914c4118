"""The running parts of a server, and how routes reach them."""

import os
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import anyio
from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from milp.service import tasks
from milp.service.folders import CERTIFICATE_FILE
from milp.service.pool import Pool
from milp.service.requests import REQUEST_FILE, GraphRequest, schema_of
from milp.service.scheduler import Scheduler
from milp.service.settings import MIB, Settings
from milp.service.store import Store, open_store

_MEDIA_TYPES = {
    ".json": "application/json",
    ".csv": "text/csv",
    ".html": "text/html",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".pdf": "application/pdf",
    CERTIFICATE_FILE: "application/octet-stream",
}


@dataclass(frozen=True)
class Service:
    """`readers` admit jobs. `helpers` do the rest, so that a long check holds up no submission."""

    settings: Settings
    store: Store
    scheduler: Scheduler
    readers: Pool
    helpers: Pool
    stopping: threading.Event

    @asynccontextmanager
    async def scratch(self) -> AsyncIterator[Path]:
        """A folder that stays only if it has become a job's."""
        folder = self.store.new_folder()
        try:
            yield folder
        finally:
            await run_in_threadpool(self.store.discard_unless_job, folder)

    @asynccontextmanager
    async def upload(self, request: Request) -> AsyncIterator[Path]:
        """Such a folder, with the request's body in it."""
        self._check_size(int(request.headers.get("content-length", 0)))
        async with self.scratch() as folder:
            async with await anyio.open_file(folder / REQUEST_FILE, "wb") as file:
                size = 0
                async for chunk in request.stream():
                    size += len(chunk)
                    self._check_size(size)
                    await file.write(chunk)
            yield folder

    def _check_size(self, size: int) -> None:
        if size > (limit := self.settings.limits.max_upload) * MIB:
            raise HTTPException(
                413, f"the upload is past the size limit of {limit:g} MiB (--max-upload)"
            )


@contextmanager
def running_service(settings: Settings) -> Iterator[Service]:
    stopping, data = threading.Event(), settings.data.expanduser().absolute()
    # Workers keep the key that signs checkpoints there, so that the folder can move as one.
    os.environ["XDG_STATE_HOME"] = str(data)
    with (
        open_store(data) as store,
        closing(Scheduler(store, settings.limits, stopping)) as scheduler,
        closing(Pool(settings.limits, stopping)) as readers,
        closing(Pool(settings.limits, stopping)) as helpers,
    ):
        for pool in readers, helpers:
            pool.submit(tasks.warm_reader, threading.Event())
        yield Service(settings, store, scheduler, readers, helpers, stopping)


async def _service_of(request: Request) -> Any:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service_of)]


def body(kind: type[GraphRequest]) -> dict[str, Any]:
    """The OpenAPI entry for a body that the route hands to a worker unread."""
    content = {"application/json": {"schema": schema_of(kind)}}
    return {"requestBody": {"required": True, "content": content}}


def attachment(path: Path, name: str | None = None) -> StreamingResponse:
    """The file is opened at once, and so outlives its folder."""
    headers = {"Content-Disposition": f'attachment; filename="{name or path.name}"'}
    kind = _MEDIA_TYPES.get(path.suffix or path.name, "text/plain")
    return StreamingResponse(_chunks(path.open("rb")), headers=headers, media_type=kind)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, MIB), b"")
