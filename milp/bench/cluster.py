"""Work on a Dask cluster. Tasks carry their data, so the machines share no files."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from milp.core.errors import InputError
from milp.core.extras import require

CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler. Leaving the block cancels what it submitted."""
    distributed = require("distributed", extra="dask")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None
    with client:
        try:
            yield client
        except (CancelledError, distributed.comm.CommClosedError):
            raise InputError(f"lost the Dask scheduler at {address!r}") from None


@contextmanager
def cluster_map(address: str) -> Iterator[Callable[..., Iterable[Any]]]:
    """A function like `map` that works on the cluster."""
    with connected(address) as client:
        yield client.get_executor(pure=False).map


def task_is_cancelled() -> bool:
    """Dask does not stop a running task whose client has gone, so the task has to ask."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"
