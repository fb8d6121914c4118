"""The running parts of a server, and how routes reach them."""

import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import anyio
from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from milp.service import tasks
from milp.service.pool import Pool
from milp.service.requests import REQUEST_FILE, GraphRequest
from milp.service.scheduler import Scheduler
from milp.service.settings import MIB, Settings
from milp.service.store import Store, open_store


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
    async def upload(self, request: Request) -> AsyncIterator[Path]:
        """A folder that holds the request's body. It stays only if it has become a job's."""
        self._check_size(int(request.headers.get("content-length", 0)))
        folder, size = self.store.new_folder(), 0
        try:
            async with await anyio.open_file(folder / REQUEST_FILE, "wb") as file:
                async for chunk in request.stream():
                    size += len(chunk)
                    self._check_size(size)
                    await file.write(chunk)
            yield folder
        finally:
            await run_in_threadpool(self.store.discard_unless_job, folder)

    def _check_size(self, size: int) -> None:
        if size > (limit := self.settings.limits.max_upload) * MIB:
            raise HTTPException(
                413, f"the upload is past the size limit of {limit:g} MiB (--max-upload)"
            )


@contextmanager
def running_service(settings: Settings) -> Iterator[Service]:
    stopping = threading.Event()
    with (
        open_store(settings.data.expanduser().absolute()) as store,
        closing(Scheduler(store, settings.limits, stopping)) as scheduler,
        closing(Pool(settings.limits, stopping)) as readers,
        closing(Pool(settings.limits, stopping)) as helpers,
    ):
        readers.submit(tasks.warm_reader, threading.Event())
        helpers.submit(tasks.warm_helper, threading.Event())
        yield Service(settings, store, scheduler, readers, helpers, stopping)


async def _service_of(request: Request) -> Any:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service_of)]


def body(kind: type[GraphRequest]) -> dict[str, Any]:
    """The OpenAPI entry for a body that the route hands to a worker unread."""
    content = {"application/json": {"schema": kind.schema()}}
    return {"requestBody": {"required": True, "content": content}}
