"""The checkpoint file: signed entries in SQLite, whose transactions outlive any crash.

Only entries that changed are written. The header names the problem and sums up the signatures of
the entries, so that none can be changed, added or left out. docs/long-runs.md has the format.
"""

import hmac
import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from milp.core.errors import InputError, WriteError
from milp.core.files import PathLike, check_writable, replacing
from milp.runtime.signing import Signer, key_path

VERSION = 1
APPLICATION = b"hcmp"
# Where SQLite's file header has the user's version and the application's name.
VERSION_AT, APPLICATION_AT = slice(60, 64), slice(68, 72)
HEADER = b"header"


class CheckpointError(InputError):
    """The file cannot be gone on from, and has been left as it is."""


class Checkpoint:
    """Entries that are `put` are written together by the next `save`. Any thread may call these.

    `identity` says what the file is for, and each of its keys names a way to be for something else.
    """

    def __init__(self, path: PathLike, identity: Mapping[str, str]) -> None:
        self.path, self._identity = Path(path), dict(identity)
        self._signer, self._lock = Signer(), threading.Lock()
        self._signatures: dict[bytes, int] = {}
        self._unsaved: dict[bytes, bytes | None] = {}
        self._total = 0
        check_writable(path)
        if self.path.exists() and not self.path.is_file():
            raise WriteError(f"cannot write {path}: a checkpoint must be a plain file")
        if self.path.exists() and self.path.stat().st_size:
            self._verify()
        else:
            self._create()

    def get(self, key: bytes) -> bytes | None:
        with self._lock:
            if key in self._unsaved or key not in self._signatures:
                return self._unsaved.get(key)
            with self._reading() as database:
                value = _value_of(database, key)
            if self._signature(key, value) != self._signatures[key]:
                raise self._damaged()
            return value

    def put(self, entries: Mapping[bytes, bytes | None]) -> None:
        """None removes an entry."""
        with self._lock:
            self._unsaved.update(entries)

    def save(self) -> None:
        """If this fails, the file is as it was, and the entries wait for the next time."""
        with self._lock:
            if not self._unsaved:
                return
            new = {k: self._signature(k, v) for k, v in self._unsaved.items() if v is not None}
            total = self._total
            for key in self._unsaved:
                total ^= self._signatures.get(key, 0) ^ new.get(key, 0)
            try:
                with _transaction(self.path) as database:
                    if _value_of(database, HEADER) != self._header(self._total):
                        raise WriteError(f"cannot write {self.path}: another run has changed it")
                    gone = ((key,) for key in self._unsaved if key not in new)
                    database.executemany("DELETE FROM entries WHERE key = ?", gone)
                    for key, signature in new.items():
                        _write(database, key, self._unsaved[key], signature)
                    self._write_header(database, total)
            except sqlite3.Error as error:
                raise WriteError(f"cannot write {self.path}: {error}") from None
            for key in self._unsaved:
                self._signatures.pop(key, None)
            self._signatures |= new
            self._unsaved, self._total = {}, total

    def _signature(self, key: bytes, value: bytes) -> int:
        return int.from_bytes(self._signer.sign(key, value), "big")

    def _header(self, total: int) -> bytes:
        fields = {"identity": self._identity, "key": self._signer.name, "entries": f"{total:x}"}
        return json.dumps(fields).encode()

    def _write_header(self, database: sqlite3.Connection, total: int) -> None:
        header = self._header(total)
        _write(database, HEADER, header, self._signature(HEADER, header))

    def _create(self) -> None:
        try:
            with replacing(self.path) as draft, _transaction(draft, "rwc") as database:
                database.execute(f"PRAGMA user_version = {VERSION}")
                database.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION, 'big')}")
                database.execute(
                    "CREATE TABLE entries (key BLOB PRIMARY KEY, signature BLOB, value BLOB)"
                )
                self._write_header(database, 0)
        except sqlite3.Error as error:
            raise WriteError(f"cannot write {self.path}: {error}") from None

    def _verify(self) -> None:
        with self.path.open("rb") as file:
            start = file.read(100)
        if start[APPLICATION_AT] != APPLICATION:
            raise CheckpointError(f"{self.path} is not a checkpoint, or is damaged")
        if (version := int.from_bytes(start[VERSION_AT], "big")) != VERSION:
            raise CheckpointError(f"{self.path} has format {version}, which needs a newer hcmilp")
        with self._reading() as database:
            header = _value_of(database, HEADER)
            self._check_purpose(json.loads(header))
            for key, signature, value in database.execute("SELECT * FROM entries"):
                if not hmac.compare_digest(signature, self._signer.sign(key, value)):
                    raise self._damaged()
                if key != HEADER:
                    self._signatures[key] = int.from_bytes(signature, "big")
                    self._total ^= self._signatures[key]
            sound = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if header != self._header(self._total) or not sound:
            raise self._damaged()

    def _check_purpose(self, header: dict[str, dict[str, str]]) -> None:
        for difference, ours in self._identity.items():
            if header["identity"][difference] != ours:
                raise CheckpointError(f"{self.path} is a checkpoint for {difference}")
        if str(header["key"]) != self._signer.name:
            raise CheckpointError(
                f"{self.path} was not signed with {key_path()}: copy that file from the account "
                "that wrote the checkpoint, or set XDG_STATE_HOME as it was there"
            )

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Damage can turn any field into anything."""
        try:
            with _transaction(self.path) as database:
                yield database
        except CheckpointError:
            raise
        except (sqlite3.Error, ValueError, TypeError, LookupError, RecursionError):
            raise self._damaged() from None

    def _damaged(self) -> CheckpointError:
        return CheckpointError(f"the checkpoint {self.path} is damaged: remove it to start afresh")


@contextmanager
def _transaction(path: Path, mode: str = "rw") -> Iterator[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    with closing(sqlite3.connect(address, timeout=60, uri=True)) as database, database:
        database.execute("BEGIN")
        yield database


def _value_of(database: sqlite3.Connection, key: bytes) -> bytes:
    row = database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
    return row[0] if row else b""


def _write(database: sqlite3.Connection, key: bytes, value: bytes | None, signature: int) -> None:
    row = key, signature.to_bytes(32, "big"), value
    database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", row)
