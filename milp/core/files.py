"""Writing files whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from milp.core.errors import WriteError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse now, before a long solve, what `replacing` would refuse afterwards."""
    with _draft(path):
        pass


def check_distinct(path: PathLike, *others: object) -> None:
    """Refuse to write over a file that the same job reads or writes. Others need not be paths."""
    if any(isinstance(other, str | os.PathLike) and _same_file(path, other) for other in others):
        raise WriteError(f"cannot write {path}: it is the input, or another file of this run")


def _same_file(path: PathLike, other: PathLike) -> bool:
    """Names alone miss a hard link, and another letter case where the file system ignores it."""
    try:
        return Path(path).samefile(other)
    except OSError:
        return os.path.realpath(path) == os.path.realpath(other)


def write_whole(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A path to write to, with the same extension. It replaces `path` if the block succeeds."""
    with _draft(path) as (draft, target):
        yield draft
        if draft != target:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    given = Path(path)
    try:
        if given.is_dir():
            raise WriteError(f"cannot write {path}: it is a folder")
        if given.exists() and not os.access(given, os.W_OK):
            raise WriteError(f"cannot write {path}: it is read-only")
        if given.exists() and not given.is_file():
            # A pipe or a device is written to, never replaced.
            yield given, given
            return
        target = Path(os.path.realpath(given))
        with tempfile.TemporaryDirectory(prefix=".hcmilp-", dir=target.parent) as folder:
            yield Path(folder, given.name), target
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror or error}") from None
