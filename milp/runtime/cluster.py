"""Work on a Dask cluster. Tasks carry their data, so the machines share no files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import metadata
from typing import Any

from milp.core.errors import InputError
from milp.core.extras import require
from milp.runtime.release import release

CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler. Leaving the block cancels what it submitted."""
    distributed = require("distributed", extra="dask")
    # It logs a traceback for each failure, and then raises it too.
    for name in "distributed", "distributed.client":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None
    with client:
        try:
            _check_installed(client)
            yield client
        except (CancelledError, distributed.comm.CommClosedError):
            raise InputError(f"lost the Dask scheduler at {address!r}") from None
        except distributed.KilledWorker:
            raise InputError("each Dask worker that took one of the tasks died") from None


def _check_installed(client: Any) -> None:
    try:
        client.run_on_scheduler(metadata.version, "hcmilp")
        workers = client.run(metadata.version, "hcmilp")
    except ImportError:
        raise InputError("install hcmilp where the Dask scheduler and its workers run") from None
    ours = release()
    for address, theirs in workers.items():
        if theirs != ours:
            raise InputError(f"the Dask worker at {address} has hcmilp {theirs}: install {ours}")
    if not workers:
        logging.getLogger("milp").info("waiting for a worker to join the cluster")


@contextmanager
def cluster_map(address: str) -> Iterator[Callable[..., Iterable[Any]]]:
    """A function like `map` that works on the cluster."""
    with connected(address) as client:
        yield client.get_executor(pure=False).map


def task_is_cancelled() -> bool:
    """Dask does not stop a running task whose client or scheduler has gone, so the task asks."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    closing = worker.status.name in ("closing", "closed", "failed")
    return closing or task is None or task.state == "cancelled"
