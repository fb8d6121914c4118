"""The certificate file: a version line, a JSON header line, then compressed integer arrays."""

import json
import zlib
from typing import Any, BinaryIO

import numpy as np

from milp.check.common import Arrays, Refusal, require

SIGNATURE, VERSION = b"hcmilp certificate ", 2
MAX_HEADER, MAX_BYTES = 2**16, 2**31
# The arrays may unpack to this many times the file's size, past a first allowance.
MAX_RATIO, ALLOWANCE = 64, 2**26
# Arrays are unpacked in blocks, from the stream in smaller bites. Both are in bytes.
BLOCK, BITE = 2**22, 2**14
FIELDS = {
    "fingerprint": str,
    "sense": str,
    "unit": float,
    "bound": int,
    "rule": str,
    "arrays": list,
    "vertex_weights": str,
    "vertex_unit": float,
    "required": str,
}
# What a file of each version leaves unsaid.
IMPLIED: dict[str, dict[str, Any]] = {
    "1": {"vertex_weights": "", "vertex_unit": 0.0, "required": ""},
    "2": {},
}
DAMAGED = "the file is cut short or damaged"


def read(file: BinaryIO) -> tuple[dict[str, Any], Arrays]:
    """The header, and the arrays still packed."""
    header = _header(file)
    stored = sum(size for *_, size in header["arrays"])
    unpacked = sum(width * count for _, width, count, _ in header["arrays"])
    require(max(stored, unpacked) <= MAX_BYTES, "the certificate is over the limit of 2 GiB")
    require(
        unpacked <= ALLOWANCE + MAX_RATIO * stored,
        f"it unpacks to over the limit of {MAX_RATIO} times its size",
    )
    arrays = {
        name: Packed(_next_bytes(file, size), width, count)
        for name, width, count, size in header["arrays"]
    }
    require(not file.read(1), "the file goes on past its end")
    return header, Arrays(arrays)


def _header(file: BinaryIO) -> dict[str, Any]:
    first = file.readline(64)
    require(first.startswith(SIGNATURE) and first.endswith(b"\n"), "this is not a certificate")
    version = first[len(SIGNATURE) : -1].decode("ascii", "replace")
    require(version in IMPLIED, f"its format version {version!r} needs a newer hcmilp")
    try:
        header = json.loads(file.readline(MAX_HEADER))
    except (ValueError, RecursionError):
        raise Refusal("the header is cut short or damaged") from None
    require(type(header) is dict, "the header is not an object")
    header |= IMPLIED[version]
    for field, kind in FIELDS.items():
        require(type(header.get(field)) is kind, f"the header lacks a valid {field}")
    for entry in header["arrays"]:
        shape = [type(value) for value in entry] if type(entry) is list else None
        require(shape == [str, int, int, int], "an array is not described")
        require(entry[1] in (1, 2, 4, 8) and min(entry[2:]) >= 0, "an array is not described")
    return header


def _next_bytes(file: BinaryIO, size: int) -> bytearray:
    """In blocks, since one read would first allocate all that the header claims."""
    data = bytearray()
    while len(data) < size:
        block = file.read(min(BLOCK, size - len(data)))
        require(len(block) > 0, DAMAGED)
        data += block
    return data


class Packed:
    """A zlib stream of integers that can be sliced anywhere.

    It keeps the decompressor's state at the start of each block that it has passed, and one block.
    """

    def __init__(self, data: bytearray, width: int, count: int) -> None:
        self._data, self._width, self._count = memoryview(data), width, count
        self._marks = [(0, zlib.decompressobj())]
        self._latest = (-1, b"")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, span: slice) -> Any:
        first, end, _ = (self._width * index for index in span.indices(self._count))
        data = bytearray()
        while first < end:
            number, place = divmod(first, BLOCK)
            piece = memoryview(self._block(number))[place : place + end - first]
            data += piece
            first += len(piece)
        return np.frombuffer(data, f"<i{self._width}")

    def _block(self, number: int) -> bytes:
        latest = self._latest
        while latest[0] != number:
            nearest = min(number, len(self._marks) - 1)
            latest = self._latest = nearest, self._unpack(nearest)
        return latest[1]

    def _unpack(self, number: int) -> bytes:
        offset, stream = self._marks[number][0], self._marks[number][1].copy()
        left = self._width * self._count - number * BLOCK
        # Asking the last block for one byte more makes zlib reach the end, and test its checksum.
        wanted, block = BLOCK if left > BLOCK else left + 1, bytearray()
        while len(block) < wanted and not stream.eof:
            bite = self._data[offset : offset + BITE]
            try:
                piece = stream.decompress(bite, wanted - len(block))
            except zlib.error:
                raise Refusal(DAMAGED) from None
            require(len(bite) + len(piece) > 0, DAMAGED)
            block += piece
            offset += len(bite) - len(stream.unconsumed_tail)
        require(len(block) == min(left, BLOCK), DAMAGED)
        if left > BLOCK and number + 1 == len(self._marks):
            self._marks.append((offset, stream))
        return bytes(block)
