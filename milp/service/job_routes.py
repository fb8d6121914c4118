"""Submitting, following, cancelling and downloading jobs."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from milp.service import folders, tasks
from milp.service.answers import Job, JobSummary, State, View
from milp.service.parts import Service, TheService, attachment, body
from milp.service.requests import JobRequest

MAX_WAIT_SECONDS = 600
CANCEL_SECONDS = 2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.1

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.post("", status_code=202, response_model=Job, openapi_extra=body(JobRequest))
async def submit(request: Request, service: TheService) -> Response:
    """Read the graph and queue the job. Options are named as on the command line."""
    service.scheduler.check_room()
    async with service.upload(request) as folder:
        admit = partial(tasks.admit, folder, service.settings.limits)
        columns = await service.readers.run(admit, request)
        await run_in_threadpool(service.scheduler.add, folder.name, columns)
    return await _shown(service, folder.name, 202)


@router.get("")
async def list_jobs(
    service: TheService,
    state: State | None = None,
    search: Annotated[str, Query(max_length=255)] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
) -> list[JobSummary]:
    """The newest first. Each word of `search` must be in the name, options, state or date."""
    jobs = await run_in_threadpool(service.store.newest, state, search, limit, offset)
    return [service.scheduler.live(job) for job in jobs]


@router.get("/{id}", response_model=Job)
async def follow(
    id: str, service: TheService, wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)] = 0
) -> Response:
    """The job with its live cost and bound. With `wait`, up to that many seconds for its end."""
    await _wait_for_end(service, id, wait)
    return await _shown(service, id)


@router.delete("/{id}", response_model=Job)
async def cancel(id: str, service: TheService, remove: bool = False) -> Response:
    """Stop the job and keep its best tree. With `remove`, also delete it and its files."""
    await run_in_threadpool(service.scheduler.cancel, id)
    await _wait_for_end(service, id, CANCEL_SECONDS)
    answer = await _shown(service, id)
    if remove:
        if service.store.state(id) == "running":
            raise HTTPException(409, "the job is still storing its tree: try again in a moment")
        await run_in_threadpool(service.store.remove, id)
    return answer


@router.post("/{id}/continue", status_code=202, response_model=Job)
async def give_more_time(
    id: str, service: TheService, time_limit: Annotated[float | None, Query(gt=0)] = None
) -> Response:
    """Queue a new job that goes on where this one ended, by default for as long again."""
    job = _with_result(service, id)
    service.settings.limits.check_time(seconds := time_limit or job.time_limit)
    columns = job.model_dump(include={"name", "read", "certify"})
    columns |= {"time_limit": seconds, "options": job.options | {"continues": job.id}}
    async with service.scratch() as folder:
        with _unless_removed(service, id):
            await run_in_threadpool(folders.hand_on, service.store.folder(id), job.history, folder)
        await run_in_threadpool(service.scheduler.add, folder.name, columns)
    return await _shown(service, folder.name, 202)


@router.get("/{id}/tree.{kind}", response_class=StreamingResponse)
async def download_tree(
    id: str,
    kind: Literal["nwk", "json", "csv", "html", "svg", "png", "pdf"],
    request: Request,
    service: TheService,
    clusters: int | Literal["auto", "none"] | None = None,
    max_size: int | None = None,
    heights: Literal["size", "mean"] | None = None,
) -> StreamingResponse:
    """The tree or its picture, as `solve -o` writes it. Another cut needs no new solve."""
    job, view = _with_result(service, id), View(clusters, max_size, heights)
    async with service.scratch() as folder:
        path = folder / f"tree.{kind}"
        with _unless_removed(service, id):
            save = partial(tasks.save, service.store.folder(id), job.history, view, path)
            await service.helpers.run(save, request)
        return attachment(path)


@router.get("/{id}/certificate", response_class=StreamingResponse)
async def download_certificate(id: str, service: TheService) -> StreamingResponse:
    """The proof, for a job that was submitted with `certify`."""
    job = _with_result(service, id)
    path = service.store.folder(job.id) / folders.CERTIFICATE_FILE
    if not path.exists():
        cause = f"it is {job.state}" if job.certify else 'submit it with "certify": true'
        raise HTTPException(409, f"this job has no certificate: {cause}")
    return attachment(path, "proof.cert")


@router.get("/{id}/log", response_class=StreamingResponse)
async def download_log(id: str, service: TheService) -> StreamingResponse:
    """The outside solver's own log."""
    path = service.store.folder(_found(service, id).id) / folders.LOG_FILE
    if not path.exists():
        raise HTTPException(409, "this job has no log: no outside solver has run on it")
    return attachment(path, "solver.log")


def _found(service: Service, job_id: str) -> Job:
    job = service.store.job(job_id)
    if job is None:
        raise HTTPException(404, "there is no such job")
    return job


@contextmanager
def _unless_removed(service: Service, job_id: str) -> Iterator[None]:
    """If the job is removed meanwhile, that is the answer."""
    try:
        yield
    finally:
        _found(service, job_id)


def _with_result(service: Service, job_id: str) -> Job:
    job = _found(service, job_id)
    if job.progress is None:
        raise HTTPException(409, f"this job has no result: it is {job.state}")
    return job


async def _shown(service: Service, job_id: str, status: int = 200) -> Response:
    job, result = _found(service, job_id), b"null"
    if job.progress:
        with _unless_removed(service, job_id):
            path = service.store.folder(job.id) / folders.RESULT_FILE
            result = await run_in_threadpool(path.read_bytes)
    # The result may run to megabytes, so it is spliced in and not parsed.
    rest = service.scheduler.live(job).model_dump_json(exclude={"result"}).encode()
    return Response(b'%b,"result":%b}' % (rest[:-1], result), status, media_type="application/json")


async def _wait_for_end(service: Service, job_id: str, seconds: float) -> None:
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    while time.monotonic() < deadline and not service.stopping.is_set():
        if service.store.state(job_id) not in ("queued", "running"):
            return
        await asyncio.sleep(pause)
        pause = min(1.2 * pause, _LONGEST_PAUSE)
