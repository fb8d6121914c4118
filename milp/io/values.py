"""A value for each vertex, such as its class or its weight: a name and a value a row."""

import os
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.io.listing import counted, repeated, shown
from milp.io.numbers import is_number, read_numbers
from milp.io.source import blaming, decoded, label_of, read_bytes, unpacked
from milp.io.tables.cells import Table


def vertex_values(source: Any, names: Sequence[str], what: str = "value") -> list[str]:
    """Each vertex's value as text, in the order of `names`. Messages call a value `what`.

    `source` is a path, a file's content as bytes, a dict or Series by name, or a sequence in order.
    """
    if isinstance(source, str | os.PathLike):
        with blaming(label_of(source)):
            return vertex_values(read_bytes(source), names, what)
    if isinstance(source, bytes):
        keys, values = _rows(Table(decoded(unpacked(source))), set(names), what)
    elif np.ndim(source) == 1 and not _is_keyed(source, names):
        if len(source) != len(names):
            vertices = counted(len(names), "vertex", "vertices")
            raise InputError(f"expected a {what} for each of {vertices}, found {len(source)}")
        keys, values = list(names), list(map(_text, source))
    elif hasattr(source, "items") and np.ndim(source) < 2:
        keys = [str(key) for key, _ in source.items()]
        values = [_text(value) for _, value in source.items()]
    else:
        raise InputError(f"give each vertex's {what} in a file, a dict, a Series or a sequence")
    return _aligned(keys, values, names, what)


def vertex_numbers(
    source: Any, names: Sequence[str], what: str = "value", decimal: str | None = None
) -> Floats:
    """As `vertex_values`, for finite numbers."""
    values = vertex_values(source, names, what)
    for name, value in zip(names, values, strict=True):
        if not is_number(value) or value.lower().lstrip("+-") in ("nan", "inf", "infinity"):
            raise InputError(f"the {what} of {shown(name)} is {shown(value)}, not a finite number")
    return read_numbers(values, None, decimal)


def _is_keyed(source: Any, names: Sequence[str]) -> bool:
    """A Series with pandas' default index is a plain sequence, unless the names are its numbers."""
    if not hasattr(source, "items"):
        return False
    keys = [key for key, _ in source.items()]
    return keys != list(range(len(keys))) or set(map(str, keys)) == set(names)


def _text(value: Any) -> str:
    text = str(value)
    return "" if value is None or text in ("nan", "<NA>") else text


def _rows(table: Table, names: set[str], what: str) -> tuple[list[str], list[str]]:
    """The vertices' names tell the rows from any titles above them."""
    columns = table.columns(0, max(2, *map(len, table.head)))
    *numbering, keys, values = map(list, columns)
    if len(numbering) > 1 or (numbering and repeated(numbering[0][1:])):
        raise InputError(f"expected two columns, a name and a {what}, found {len(columns)}")
    start = next((row for row, key in enumerate(keys[:20]) if key in names), 0)
    # A row that looks like those below it is no title, but holds an unknown name.
    above = values[start - 1]
    if start and keys[start - 1] and (is_number(above) or above in values[start:]):
        start -= 1
    return keys[start:], values[start:]


def _aligned(keys: list[str], values: list[str], names: Sequence[str], what: str) -> list[str]:
    keys = [unicodedata.normalize("NFC", key) for key in keys]
    spelled = [unicodedata.normalize("NFC", name) for name in names]
    if (key := repeated(keys)) is not None:
        raise InputError(f"{shown(key)} is given a {what} more than once")
    known, given = set(spelled), dict(zip(keys, values, strict=True))
    for key in keys:
        if key not in known:
            raise InputError(f"{shown(key)} is given a {what}, but is no vertex of the graph")
    for name in spelled:
        if not given.get(name):
            raise InputError(f"the vertex {shown(name)} has no {what}")
    return [given[name] for name in spelled]
