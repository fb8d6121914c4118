"""Submitting, following, cancelling and downloading jobs."""

import asyncio
import time
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from milp.service import tasks
from milp.service.answers import Job, JobSummary, State
from milp.service.parts import Service, TheService, body
from milp.service.requests import JobRequest

MAX_WAIT_SECONDS = 600
CANCEL_SECONDS = 2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.1
_MEDIA_TYPES = {
    "nwk": "text/plain",
    "json": "application/json",
    "csv": "text/csv",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
}

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.post("", status_code=202, response_model=Job, openapi_extra=body(JobRequest))
async def submit(request: Request, service: TheService) -> Response:
    """Read the graph and queue the job. Options are named as on the command line."""
    service.scheduler.check_room()
    async with service.upload(request) as folder:
        admit = partial(tasks.admit, folder, service.settings.limits.max_time_limit)
        columns = await service.readers.run(admit, request)
        await run_in_threadpool(service.scheduler.add, folder.name, columns)
    return await _shown(service, folder.name, 202)


@router.get("")
async def list_jobs(
    service: TheService,
    state: State | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
) -> list[JobSummary]:
    """The newest first."""
    return [service.scheduler.live(job) for job in service.store.newest(state, limit, offset)]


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


@router.get("/{id}/tree.{kind}", response_class=FileResponse)
async def download_tree(
    id: str,
    kind: Literal["nwk", "json", "csv", "svg", "png", "pdf"],
    request: Request,
    service: TheService,
) -> FileResponse:
    """The tree or its picture, as `solve -o` writes it."""
    job = _with_result(service, id)
    path = service.store.folder(job.id) / f"tree.{kind}"
    if not path.exists():
        try:
            await service.helpers.run(partial(tasks.save, path, job.history), request)
        finally:
            # If it was removed meanwhile, that is the answer.
            _found(service, id)
    return FileResponse(path, filename=path.name, media_type=_MEDIA_TYPES[kind])


@router.get("/{id}/certificate", response_class=FileResponse)
async def download_certificate(id: str, service: TheService) -> FileResponse:
    """The proof, for a job that was submitted with `certify`."""
    job = _with_result(service, id)
    path = service.store.folder(job.id) / tasks.CERTIFICATE_FILE
    if not path.exists():
        cause = "it was cancelled" if job.certify else 'submit it with "certify": true'
        raise HTTPException(409, f"this job has no certificate: {cause}")
    return FileResponse(path, filename="proof.cert", media_type="application/octet-stream")


def _found(service: Service, job_id: str) -> Job:
    job = service.store.job(job_id)
    if job is None:
        raise HTTPException(404, "there is no such job")
    return job


def _with_result(service: Service, job_id: str) -> Job:
    job = _found(service, job_id)
    if job.progress is None:
        raise HTTPException(409, f"this job has no result: it is {job.state}")
    return job


async def _shown(service: Service, job_id: str, status: int = 200) -> Response:
    job, result = _found(service, job_id), b"null"
    if job.progress:
        try:
            path = service.store.folder(job.id) / tasks.RESULT_FILE
            result = await run_in_threadpool(path.read_bytes)
        finally:
            _found(service, job_id)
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
