"""From a path or standard input to bytes, and from bytes to text."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from milp.core.errors import InputError
from milp.core.files import PathLike
from milp.io.limits import MAX_BYTES

_CHUNK = 2**20
# Past the allowance, a packed file may grow by this factor. Sparse matrices as text reach 200.
MAX_EXPANSION = 500
EXPANSION_ALLOWANCE = 2**26


def label_of(path: PathLike) -> str:
    return "standard input" if path == "-" else str(path)


@contextmanager
def blaming(label: str) -> Iterator[None]:
    """Put the file's name before any complaint."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def read_text(path: PathLike) -> str:
    with blaming(label_of(path)):
        return decoded(unpacked(read_bytes(path)))


def read_bytes(path: PathLike) -> bytes:
    try:
        if path != "-" and Path(path).is_dir():
            raise InputError("this is a folder, not a file")
        if path != "-" and Path(path).stat().st_size > MAX_BYTES:
            raise _too_large()
        content = io.BytesIO()
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                content.write(chunk)
                if content.tell() > MAX_BYTES:
                    raise _too_large()
        return content.getvalue()
    except OSError as error:
        raise InputError(str(error.strerror or error).lower()) from None


def unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        # Measuring first keeps a bomb out of memory.
        with gzip.open(io.BytesIO(content)) as stream:
            while stream.read(_CHUNK):
                check_expansion(len(content), stream.tell())
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged: {error}") from None


def check_expansion(packed: int, size: int) -> None:
    if size > MAX_BYTES:
        raise _too_large()
    if size > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed):
        raise InputError(f"it unpacks to more than {MAX_EXPANSION} times its size, past the limit")


def decoded(content: bytes | str) -> str:
    """Text whose lines end in a line feed."""
    if isinstance(content, bytes):
        from bs4.dammit import UnicodeDammit

        content = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in content:
        raise InputError("this is not text: save it as CSV or another text format, in UTF-8")
    text = content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text


def _too_large() -> InputError:
    return InputError(f"it is past the limit of {MAX_BYTES // 2**30} GiB")
