"""The data folder: a row in SQLite for each job, and a folder for its request and its results."""

import fcntl
import json
import re
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from milp.core.errors import InputError
from milp.core.progress import StopReason
from milp.service import folders
from milp.service.answers import History, Job, JobSummary, Standing, State
from milp.service.requests import JobRequest

# Covers the jobs' folders too.
SCHEMA_VERSION = 2
# A job may be what brings the server down, so it is not started for ever.
MAX_STARTS = 5
_SCHEMA_1 = """
BEGIN;
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL DEFAULT 'queued',
    name TEXT NOT NULL,
    read TEXT NOT NULL,
    time_limit REAL NOT NULL,
    certify INTEGER NOT NULL,
    created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    starts INTEGER NOT NULL DEFAULT 0,
    cancelling INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    progress TEXT NOT NULL DEFAULT 'null',
    history TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX jobs_by_state ON jobs (state);
PRAGMA user_version = 1;
COMMIT;
"""
_ID_BYTES = 12
_AS_JSON = {"options", "progress", "history"}


class Store:
    """Safe to use from any thread. Reads never wait for a write to reach the disk.

    Python often uses the system's SQLite, which may be too old for RETURNING and iif.
    """

    def __init__(self, data: Path, reader: sqlite3.Connection, writer: sqlite3.Connection) -> None:
        self._files = data / "jobs"
        self._reader = reader, threading.Lock()
        self._writer = writer, threading.Lock()

    def folder(self, job_id: str) -> Path:
        return self._files / job_id

    def new_folder(self) -> Path:
        """Its name is the id, should it become a job."""
        folder = self.folder(secrets.token_hex(_ID_BYTES))
        folder.mkdir(mode=0o700)
        return folder

    def discard_unless_job(self, folder: Path) -> None:
        if self.state(folder.name) is None:
            shutil.rmtree(folder, ignore_errors=True)

    def add(
        self,
        job_id: str,
        name: str,
        read: str,
        time_limit: float,
        certify: bool,
        options: dict[str, Any],
    ) -> None:
        columns = "id, name, read, time_limit, certify, options"
        values = job_id, name, read, time_limit, certify, _options_text(options)
        self._write(f"INSERT INTO jobs ({columns}) VALUES (?, ?, ?, ?, ?, ?)", *values)

    def state(self, job_id: str) -> State | None:
        rows = self._read("SELECT state FROM jobs WHERE id = ?", job_id)
        return rows[0]["state"] if rows else None

    def job(self, job_id: str) -> Job | None:
        rows = self._read("SELECT * FROM jobs WHERE id = ?", job_id)
        return Job(**_decoded(rows[0])) if rows else None

    def newest(self, state: State | None, search: str, limit: int, offset: int) -> list[JobSummary]:
        query = (
            f"SELECT {', '.join(JobSummary.model_fields)} FROM jobs "
            "WHERE state = coalesce(?, state) AND matches(?, id || name || options || state || "
            "created) ORDER BY number DESC LIMIT ? OFFSET ?"
        )
        rows = self._read(query, state, search, limit, offset)
        return [JobSummary(**_decoded(row)) for row in rows]

    def queue_length(self) -> int:
        return int(self._read("SELECT count(*) FROM jobs WHERE state = 'queued'")[0][0])

    def start_next(self) -> Job | None:
        """The oldest queued job, now running. Not to be called beside itself or `cancel`."""
        rows = self._read("SELECT id FROM jobs WHERE state = 'queued' ORDER BY number LIMIT 1")
        if not rows:
            return None
        job_id = rows[0]["id"]
        self._write("UPDATE jobs SET state = 'running', starts = starts + 1 WHERE id = ?", job_id)
        return self.job(job_id)

    def finish(self, job_id: str, state: State, progress: Standing, history: History) -> None:
        values = state, progress.model_dump_json(), json.dumps(history), job_id
        self._write("UPDATE jobs SET state = ?, progress = ?, history = ? WHERE id = ?", *values)
        (self.folder(job_id) / folders.INTERIM_FILE).unlink(missing_ok=True)

    def abandon(self, job_id: str, error: str, reason: StopReason) -> None:
        """End a job whose worker could not. The best tree that it left is its result."""
        progress, history = "null", "[]"
        with suppress(InputError, OSError):
            if record := folders.salvage(self.folder(job_id), reason):
                progress, history = record.standing.model_dump_json(), json.dumps(record.history)
        self._write(
            "UPDATE jobs SET state = CASE WHEN cancelling THEN 'cancelled' ELSE 'failed' END, "
            "error = CASE WHEN NOT cancelling THEN ? END, progress = ?, history = ? WHERE id = ?",
            *(error, progress, history, job_id),
        )

    def put_back(self, job_id: str) -> None:
        """An orderly stop is not the job's fault. `recover` queues it again."""
        self._write("UPDATE jobs SET starts = starts - 1 WHERE id = ?", job_id)

    def cancel(self, job_id: str) -> None:
        waiting = self.state(job_id) == "queued"
        self._write(
            "UPDATE jobs SET cancelling = 1, state = replace(state, 'queued', 'cancelled') "
            "WHERE id = ? AND state IN ('queued', 'running')",
            job_id,
        )
        if waiting:
            # It may have run before a restart.
            self.abandon(job_id, "cancelled", "interrupted")

    def remove(self, job_id: str) -> None:
        if self._write("DELETE FROM jobs WHERE id = ?", job_id):
            self.discard_unless_job(self.folder(job_id))

    def recover(self) -> None:
        """Deal with what the last server left half done."""
        self._files.mkdir(mode=0o700, exist_ok=True)
        hopeless = "SELECT id FROM jobs WHERE state = 'running' AND (cancelling OR starts >= ?)"
        for row in self._read(hopeless, MAX_STARTS):
            error = f"the server died {MAX_STARTS} times while this job ran"
            self.abandon(row["id"], error, "interrupted")
        self._write("UPDATE jobs SET state = 'queued' WHERE state = 'running'")
        for folder in self._files.iterdir():
            if re.fullmatch(f"[0-9a-f]{{{2 * _ID_BYTES}}}", folder.name):
                self.discard_unless_job(folder)

    def _read(self, query: str, *values: Any) -> list[sqlite3.Row]:
        connection, lock = self._reader
        with lock:
            return connection.execute(query, values).fetchall()

    def _write(self, query: str, *values: Any) -> int:
        """How many rows changed."""
        connection, lock = self._writer
        with lock, connection:
            return connection.execute(query, values).rowcount


@contextmanager
def open_store(data: Path) -> Iterator[Store]:
    """Only one server at a time can have a folder open."""
    with ExitStack() as stack:
        try:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context((data / "server.lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            reader, writer = (stack.enter_context(closing(_connect(data))) for _ in range(2))
            store = Store(data, reader, writer)
            store.recover()
        except BlockingIOError:
            raise InputError(f"another server is using {data}: choose another --data") from None
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"cannot keep jobs in {data}: {reason}") from None
        yield store


def _connect(data: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(data / "jobs.sqlite", check_same_thread=False)
    connection.row_factory = sqlite3.Row
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        connection.close()
        raise InputError(f"the jobs in {data} have schema version {version}: use a newer hcmilp")
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
    if not version:
        connection.executescript(_SCHEMA_1)
    if version < 2:
        _add_options(connection, data / "jobs")
    connection.create_function("matches", 2, _matches)
    return connection


def _add_options(connection: sqlite3.Connection, files: Path) -> None:
    """From version 1 to 2, in one transaction."""
    with connection:
        connection.execute("BEGIN")
        connection.execute("ALTER TABLE jobs ADD COLUMN options TEXT NOT NULL DEFAULT '{}'")
        for (job_id,) in connection.execute("SELECT id FROM jobs").fetchall():
            with suppress(InputError, OSError):
                options = _options_text(JobRequest.stored_in(files / job_id).chosen())
                connection.execute("UPDATE jobs SET options = ? WHERE id = ?", (options, job_id))
        connection.execute("PRAGMA user_version = 2")


def _options_text(options: dict[str, Any]) -> str:
    """The time limit has a column of its own."""
    others = {name: value for name, value in options.items() if name != "time_limit"}
    return json.dumps(others, ensure_ascii=False)


def _matches(search: str, text: str) -> bool:
    """Hyphens do not count, so that CP-SAT finds cpsat."""
    search, text = (each.casefold().replace("-", "") for each in (search, text))
    return all(word in text for word in search.split())


def _decoded(row: sqlite3.Row) -> dict[str, Any]:
    columns = dict(row)
    return columns | {key: json.loads(columns[key]) for key in columns.keys() & _AS_JSON}
