"""The file formats. Each is a module here with `read(content, reading) -> Listing`."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from milp.core.errors import InputError
from milp.io.listing import Listing
from milp.io.source import decoded, unpacked

if TYPE_CHECKING:
    from milp.io.reading import Reading


class Format(NamedTuple):
    """A file is known by a `signature` near its start, or else by its extension.

    A format with `magic` first bytes is given bytes, and every other one text.
    """

    module: str
    extensions: str = ""
    signature: str | None = None
    magic: tuple[bytes, ...] = ()


FORMATS = {
    "table": Format("table"),
    "edges": Format("table"),
    "matrix": Format("table"),
    "graphml": Format("graphml", ".graphml", r"\A\s*+(?=<)(?s:.*?)<(\w+:)?graphml[\s>]"),
    "gexf": Format("gexf", ".gexf", r"\A\s*+(?=<)(?s:.*?)<(\w+:)?gexf[\s>]"),
    "gml": Format("gml", ".gml", r"(^|\" )[ \t]*+graph\s*+\[\s*\w+\s"),
    "mtx": Format("mtx", ".mtx .mm", r"^[ \t]*+%%? ?MatrixMarket\s+matrix\s"),
    "pajek": Format("pajek", ".paj", r"^[ \t]*+\*vertices\s"),
    "dimacs": Format("dimacs", ".col .clq .dimacs", r"^[ \t]*+p[ \t]+[a-z]{2,}[ \t]+\d+[ \t]+\d+"),
    "pace": Format("dimacs"),
    "konect": Format("konect", "", r"\A\s*+% ?(sym|asym|bip)\s"),
    "networkx": Format("networkx", "", r"\A(?>(#.*\n|\s)*)[^\n{]++\{('.*)?\}[ \t]*$"),
    "metis": Format("metis", ".graph .metis"),
    "graph6": Format("graph6", ".g6 .s6 .graph6", r"\A\s*+>>(graph|sparse)6<<"),
    "excel": Format("workbook", magic=(b"\xd0\xcf\x11\xe0",)),
    "parquet": Format("parquet", magic=(b"PAR1\x15",)),
    "matlab": Format("matlab", magic=(b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")),
    "npy": Format("numpy", magic=(b"\x93NUMPY", b"PK\x03\x04")),
    "npz": Format("numpy", magic=(b"\x93NUMPY", b"PK\x03\x04")),
}
_SIGNATURE_REACH = 2**16
# These would otherwise pass for odd edge lists.
_FOREIGN = {
    "JSON": r"\{\s*+\"|\[\s*+[\[{]",
    "a web page or other XML": r"<(\?xml|!doctype|html)",
    "Graphviz DOT": r"(strict )?(di)?graph\b.*\{",
    "a Newick tree": r"(\[.*?\]\s*)?\(\(.*\).*;\s*\Z",
    "a matrix as R prints it": r"\[,1\]",
    "a Git LFS pointer": r"version https://git-lfs",
}


def read_listing(content: str | bytes, filename: str, reading: "Reading") -> Listing:
    chosen = FORMATS[reading.format] if reading.format else None
    if isinstance(content, bytes):
        content = unpacked(content)
        binary = _binary(content)
        # The layout of a table can be named whatever holds it.
        chosen = binary if binary and chosen and chosen.module == "table" else chosen or binary
    if not (chosen and chosen.magic):
        content = decoded(content)
        chosen = chosen or _recognized(content, filename)
    elif isinstance(content, str):
        raise InputError(f"{reading.format} is a binary format, and this is text")
    if reading.features and chosen.module != "table" and not chosen.magic:
        raise InputError("--features needs a table or an array, and this is a graph file")
    if reading.sheet is not None and chosen.module not in ("workbook", "matlab", "numpy"):
        raise InputError("--sheet goes with a workbook, a MATLAB file or an .npz file")
    if chosen.magic and reading.format not in ("edges", "matrix"):
        reading = replace(reading, format=None)
    listing: Listing = import_module(f"{__name__}.{chosen.module}").read(content, reading)
    return listing


def _binary(content: bytes) -> Format | None:
    # A workbook is a zip archive, as .npz is. Its list of members stands at its end.
    if content.startswith(b"PK") and re.search(rb"xl/workbook|content\.xml", content[-(2**20) :]):
        return FORMATS["excel"]
    return next((known for known in FORMATS.values() if content.startswith(known.magic)), None)


def _recognized(text: str, filename: str) -> Format:
    extension = PurePath(filename.lower().removesuffix(".gz")).suffix
    start = text[:_SIGNATURE_REACH]
    for known in FORMATS.values():
        if known.signature and re.search(known.signature, start, re.I | re.M):
            return known
    for known in FORMATS.values():
        if extension in known.extensions.split():
            return known
    for kind, signature in _FOREIGN.items():
        if re.match(signature, start.lstrip()[:1000], re.I):
            raise InputError(f"this looks like {kind}: give an edge list, a matrix or a graph file")
    return FORMATS["table"]
