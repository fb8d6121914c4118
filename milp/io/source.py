"""From a path or standard input to bytes, and from bytes to text."""

import gzip
import io
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from milp.core.errors import InputError
from milp.core.files import PathLike
from milp.io.limits import check_bytes, check_expansion, check_lines
from milp.io.questions import AmbiguousInput

_CHUNK = 2**20
_GZIP_ALLOWANCE = 2**24


def label_of(path: PathLike) -> str:
    return "standard input" if path == "-" else str(path)


@contextmanager
def blaming(label: str) -> Iterator[None]:
    """Put the file's name before any complaint."""
    try:
        yield
    except InputError as error:
        name = label if label.isprintable() else ascii(label)
        if isinstance(error, AmbiguousInput):
            raise AmbiguousInput(f"{name}: {error.question}", error.answers) from None
        raise InputError(f"{name}: {error}") from None


def read_text(path: PathLike) -> str:
    with blaming(label_of(path)):
        return decoded(unpacked(read_bytes(path)))


def read_bytes(path: PathLike) -> bytes:
    try:
        if path != "-" and Path(path).is_dir():
            raise InputError("this is a folder, not a file")
        if path != "-":
            check_bytes(Path(path).stat().st_size)
        content = io.BytesIO()
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                content.write(chunk)
                check_bytes(content.tell())
        return content.getvalue()
    except OSError as error:
        raise InputError(str(error.strerror or error).lower()) from None


def unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        # Measuring first keeps a bomb out of memory.
        packed = io.BytesIO(content)
        with gzip.open(packed) as stream:
            while stream.read(_CHUNK):
                check_expansion(packed.tell(), stream.tell(), _GZIP_ALLOWANCE)
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged: {error}") from None


def decoded(content: bytes | str) -> str:
    """Text whose lines end in a line feed, and whose accents have one spelling."""
    if isinstance(content, bytes):
        from bs4.dammit import EncodingDetector, UnicodeDammit

        declared = EncodingDetector.find_declared_encoding(content) or "cp1252"
        found = UnicodeDammit(content or b"\n", user_encodings=["utf-8", declared, "cp1252"])
        content = found.unicode_markup or ""
        # Replaced or guessed letters could make one vertex of two.
        known = str(found.original_encoding).startswith(("utf", "cp1252", declared))
        if "\0" not in content and (found.contains_replacement_characters or not known):
            raise InputError("the text is not UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    if "\0" in content:
        raise InputError("this is not text: save it as CSV or another text format, in UTF-8")
    text = content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("the file is empty")
    check_lines(text)
    return unicodedata.normalize("NFC", text)
