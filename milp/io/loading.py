"""`milp.load`: anything that holds a graph, as an instance."""

import os
import re
from dataclasses import fields, replace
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


def load(
    data: Any,
    *,
    maximize: bool | None = None,
    vertex_weights: Any = None,
    require: Any = None,
    **options: Any,
) -> Instance:
    """Read a path, `-`, a built-in name, a networkx graph, a matrix, edges or a pandas frame.

    The options are those of the command line. `maximize` says whether the weights are distances,
    which `neighbors` and `threshold` must know. A file wins over a built-in of its name.
    """
    reading = _reading(options)
    if isinstance(data, str) and not os.path.isfile(data):  # noqa: PTH113 (Path would raise)
        data = builtin(data) or data
        if isinstance(data, str) and re.fullmatch(r"\w[\w-]*", data) and not os.path.lexists(data):
            raise InputError(f"{data}: there is no such file, and no such built-in graph")
    if isinstance(data, str | os.PathLike):
        with blaming(label_of(data)):
            content = read_bytes(data)
        instance = load_text(content, label_of(data), maximize=maximize, **options)
    elif reading.sheet is not None:
        raise InputError("--sheet goes with a file")
    elif isinstance(data, Instance):
        instance = data if reading == _DEFAULTS else _reread(data, reading, maximize)
    else:
        instance = settle(listing_of(data, reading), reading, maximize)
    return _completed(instance, vertex_weights, require, reading)


def load_text(
    text: str | bytes,
    filename: str = "input",
    *,
    maximize: bool | None = None,
    vertex_weights: Any = None,
    require: Any = None,
    **options: Any,
) -> Instance:
    """Read a file's content. The name only hints at the format and appears in messages."""
    reading = _reading(options)
    with blaming(filename):
        instance = settle(read_listing(text, filename, reading), reading, maximize)
    return _completed(instance, vertex_weights, require, reading)


def _completed(instance: Instance, vertex_weights: Any, require: Any, reading: Reading) -> Instance:
    """Last of all, so that degrees are those of the graph that is solved."""
    if vertex_weights is not None:
        from milp.io.vertex_weights import with_vertex_weights

        instance = with_vertex_weights(instance, vertex_weights, reading.decimal)
    if require is not None:
        from milp.io.required import with_required

        instance = with_required(instance, require)
    return instance


def summary(instance: Instance) -> str:
    """One line on what was read."""
    sizes = f"{counted(instance.n, 'vertex', 'vertices')}, {counted(instance.m, 'edge')}"
    notes = f" ({'; '.join(instance.notes)})" if instance.notes else ""
    return f"read {sizes}, total weight {instance.total_weight:,.12g}{notes}"


def _reading(options: dict[str, Any]) -> Reading:
    if unknown := options.keys() - {field.name for field in fields(Reading)}:
        raise InputError(f"unknown option {min(unknown)!r}")
    return Reading(**options)


def _reread(instance: Instance, reading: Reading, maximize: bool | None) -> Instance:
    if reading.features or reading.weight:
        raise InputError("--features and --weight go with a file or a table, not a ready graph")
    listing = Listing("graph", instance.names, instance.tails, instance.heads, instance.weights)
    listing.sense = instance.sense
    # A ready graph keeps no zeros. If it may be distances, the pairs that it lacks are at 0.
    listing.dense = instance.sense != "minimize" and 4 * instance.m > instance.n * (instance.n - 1)
    settled = settle(listing, reading, False if instance.from_distances else maximize)
    return replace(
        instance,
        tails=settled.tails,
        heads=settled.heads,
        weights=settled.weights,
        notes=instance.notes + settled.notes[1:],
        sense=settled.sense if settled.from_distances or reading.unweighted else instance.sense,
        from_distances=instance.from_distances or settled.from_distances,
        farthest=instance.farthest or settled.farthest,
    )
