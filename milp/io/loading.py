"""`milp.load`: anything that holds a graph, as an instance."""

import os
import re
from dataclasses import fields
from typing import Any

from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.generators import builtin
from milp.io.formats import read_listing
from milp.io.listing import Listing, counted
from milp.io.objects import listing_of
from milp.io.reading import Reading
from milp.io.rules import settle
from milp.io.source import blaming, label_of, read_bytes

_DEFAULTS = Reading()


def load(data: Any, **options: Any) -> Instance:
    """Read a path, `-`, a built-in name, a networkx graph, a matrix or a pandas frame.

    The options are `format`, `combine`, `weight`, `unweighted`, `header`, `decimal`, `features`,
    `neighbors` and `threshold`, as on the command line. A file wins over a built-in of its name.
    """
    reading = _reading(options)
    if isinstance(data, str) and not os.path.isfile(data):  # noqa: PTH113 (Path would raise)
        data = builtin(data) or data
        if isinstance(data, str) and re.fullmatch(r"\w[\w-]*", data) and not os.path.lexists(data):
            raise InputError(f"{data}: there is no such file, and no such built-in graph")
    if isinstance(data, Instance):
        return data if reading == _DEFAULTS else _reread(data, reading)
    if isinstance(data, str | os.PathLike):
        with blaming(label_of(data)):
            content = read_bytes(data)
        return load_text(content, label_of(data), **options)
    return settle(listing_of(data, reading), reading)


def load_text(text: str | bytes, filename: str = "input", **options: Any) -> Instance:
    """Read a file's content. The name only hints at the format and appears in messages."""
    reading = _reading(options)
    with blaming(filename):
        return settle(read_listing(text, filename, reading), reading, from_file=True)


def summary(instance: Instance) -> str:
    """One line on what was read."""
    sizes = f"{counted(instance.n, 'vertex', 'vertices')}, {counted(instance.m, 'edge')}"
    notes = f" ({'; '.join(instance.notes)})" if instance.notes else ""
    return f"read {sizes}, total weight {instance.total_weight:,.12g}{notes}"


def _reading(options: dict[str, Any]) -> Reading:
    if unknown := options.keys() - {field.name for field in fields(Reading)}:
        raise InputError(f"unknown option {min(unknown)!r}")
    return Reading(**options)


def _reread(instance: Instance, reading: Reading) -> Instance:
    if reading.features or reading.weight:
        raise InputError("--features and --weight go with a file or a table, not a ready graph")
    listing = Listing("graph", instance.names, instance.tails, instance.heads, instance.weights)
    settled = settle(listing, reading)
    notes = instance.notes + settled.notes[1:]
    return Instance(
        settled.names, settled.tails, settled.heads, settled.weights, notes, instance.sense
    )
