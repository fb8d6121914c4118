"""The certificate file: a version line, a JSON header line, then compressed integer arrays."""

import json
import zlib
from typing import Any, BinaryIO

import numpy as np

from milp.check.common import Arrays, Refusal, require

SIGNATURE, VERSION = b"hcmilp certificate ", 1
MAX_HEADER, MAX_BYTES = 2**16, 2**31
FIELDS = {
    "fingerprint": str,
    "sense": str,
    "unit": float,
    "bound": int,
    "rule": str,
    "arrays": list,
}


def read(file: BinaryIO) -> tuple[dict[str, Any], Arrays]:
    first = file.readline(64)
    require(first.startswith(SIGNATURE) and first.endswith(b"\n"), "this is not a certificate")
    version = first[len(SIGNATURE) : -1].decode("ascii", "replace")
    require(version == str(VERSION), f"its format version {version!r} needs a newer hcmilp")
    try:
        header = json.loads(file.readline(MAX_HEADER))
    except (ValueError, RecursionError):
        raise Refusal("the header is cut short or damaged") from None
    require(type(header) is dict, "the header is not an object")
    for field, kind in FIELDS.items():
        require(type(header.get(field)) is kind, f"the header lacks a valid {field}")
    for entry in header["arrays"]:
        shape = [type(value) for value in entry] if type(entry) is list else None
        require(shape == [str, int, int, int], "an array is not described")
        require(entry[1] in (1, 2, 4, 8) and min(entry[2:]) >= 0, "an array is not described")
    size = sum(max(width * count, stored) for _, width, count, stored in header["arrays"])
    require(size <= MAX_BYTES, "the certificate is over the limit of 2 GiB")
    arrays = Arrays()
    for name, width, count, stored in header["arrays"]:
        stream = zlib.decompressobj()
        try:
            data = stream.decompress(file.read(stored), width * count + 1)
        except zlib.error:
            raise Refusal("the file is damaged") from None
        require(stream.eof and len(data) == width * count, "the file is cut short or damaged")
        arrays[name] = np.frombuffer(data, f"<i{width}")
    require(not file.read(1), "the file goes on past its end")
    return header, arrays
