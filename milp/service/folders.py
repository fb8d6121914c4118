"""A job's folder: its best tree while it runs, and its result once it has ended."""

import json
import os
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from milp.core.files import write_whole
from milp.core.progress import StopReason
from milp.service.answers import History, Standing
from milp.service.requests import REQUEST_FILE

RESULT_FILE = "result.json"
CERTIFICATE_FILE = "certificate"
CHECKPOINT_FILE = "checkpoint"
# SQLite needs its journal to undo a save that was cut short.
_CHECKPOINT_FILES = CHECKPOINT_FILE, f"{CHECKPOINT_FILE}-journal"
LOG_FILE = "log"
# One file, so that a worker that is killed cannot leave a tree beside another's cost.
INTERIM_FILE = "interim.json"
_TREE_FILE = "parents.npy"


class Record(NamedTuple):
    """A result as plain data, which the server can handle without the graph."""

    printed: dict[str, Any]
    parents: list[int]
    history: History

    @property
    def standing(self) -> Standing:
        return Standing.model_validate(self.printed)


def write_interim(folder: Path, record: Record) -> None:
    write_whole(folder / INTERIM_FILE, json.dumps(record))


def read_interim(folder: Path) -> Record | None:
    try:
        return Record(*json.loads((folder / INTERIM_FILE).read_bytes()))
    except (FileNotFoundError, ValueError):
        # It is not flushed, so a power cut may leave it empty.
        return None


def write_result(folder: Path, record: Record) -> None:
    write_whole(folder / RESULT_FILE, json.dumps(record.printed))
    np.save(folder / _TREE_FILE, np.array(record.parents, np.int64))
    flush(folder)


def read_result(folder: Path, history: History) -> Record:
    printed = json.loads((folder / RESULT_FILE).read_bytes())
    return Record(printed, np.load(folder / _TREE_FILE).tolist(), history)


def salvage(folder: Path, reason: StopReason) -> Record | None:
    """Make the best tree so far the result of a job whose worker is gone."""
    (folder / CERTIFICATE_FILE).unlink(missing_ok=True)
    if record := read_interim(folder):
        if record.printed["status"] != "optimal":
            record.printed["stop_reason"] = reason
        write_result(folder, record)
    return record


def hand_on(folder: Path, history: History, successor: Path) -> None:
    """Fill a new job's folder so that it looks like this job, interrupted."""
    for name in REQUEST_FILE, *_CHECKPOINT_FILES:
        if (folder / name).exists():
            shutil.copyfile(folder / name, successor / name)
    record = read_result(folder, history)
    # The certificate stays behind, and so does its claim.
    if record.printed["evidence"] == "checked certificate":
        record.printed["evidence"] = "exact arithmetic"
    write_interim(successor, record)
    flush(successor)


def drop_checkpoint(folder: Path) -> None:
    for name in _CHECKPOINT_FILES:
        (folder / name).unlink(missing_ok=True)


def flush(folder: Path) -> None:
    """The files reach the disk before the row that promises them."""
    for path in (*filter(Path.is_file, folder.iterdir()), folder, folder.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
