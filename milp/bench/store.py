"""The folder of results: one JSON file for each finished run, written whole or not at all."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, astuple
from pathlib import Path

from milp.bench.runs import Answer, Record, Setting
from milp.core.errors import InputError
from milp.core.files import check_writable, write_whole

FORMAT_VERSION = 1


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reference = folder / "reference.csv"
        self._runs = folder / "runs"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Create the folder, and keep a second harness from performing the same runs."""
        try:
            self._runs.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self._runs, os.O_RDONLY)
        except OSError as error:
            raise InputError(f"cannot write to {self.folder}: {error.strerror}") from None
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another benchmark is writing to {self.folder}") from None
            check_writable(self._runs / "run.json")
            yield
        finally:
            os.close(descriptor)

    def is_empty(self) -> bool:
        return not any(self._runs.glob("*.json"))

    def records(self) -> list[Record]:
        return sorted(map(_read, self._runs.glob("*.json")), key=lambda record: record.order)

    def add(self, record: Record) -> None:
        setting = record.setting
        words = file_name(f"{setting.instance[-60:]} {setting.configuration}")
        digest = hashlib.sha256(json.dumps(astuple(setting)).encode()).hexdigest()[:16]
        path = self._runs / f"{words}-{digest}.json"
        content = {"format_version": FORMAT_VERSION, **asdict(record)}
        if log := content["answer"]["details"].pop("log", None):
            write_whole(path.with_suffix(".log"), log)
        # numpy's scalars, which a method may leave among its details, have `item`.
        text = json.dumps(content, default=lambda number: number.item())
        write_whole(path, text + "\n")


def file_name(words: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]+", "-", words).strip("-")[:120]


def _read(path: Path) -> Record:
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format_version")
        if version == FORMAT_VERSION:
            parts = {"setting": Setting(**fields["setting"]), "answer": Answer(**fields["answer"])}
            return Record(**fields | parts)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not a stored run: delete it, and it is run again") from None
    raise InputError(f"{path} has format version {version!r}, which needs a newer hcmilp")
