"""Graphs and matrices held in Python. Their libraries are never imported here."""

import sys
from collections.abc import Set
from typing import Any

import numpy as np

from milp.core.errors import InputError
from milp.io.attributed import AttributedGraph
from milp.io.features import array_features
from milp.io.listing import Listing
from milp.io.matrices import EDGE_COLUMNS, array_listing, narrow_is_matrix
from milp.io.reading import Reading


def listing_of(data: Any, reading: Reading) -> Listing:
    if _is(data, "networkx", "Graph"):
        return graph_listing(data, reading)
    data = list(data) if isinstance(data, Set) else data
    rows = isinstance(data, list | tuple)
    pairs = _is(data, "pandas", "Series") and data.index.nlevels == 2
    if _is(data, "pandas", "DataFrame") or pairs or reading.format == "edges":
        from milp.io.frames import frame_listing

        return frame_listing(data, reading)
    if rows and not (reading.format or reading.features) and _are_edges(data):
        from milp.io.tables.edges import edge_listing

        columns = [list(map(str, column)) for column in zip(*data, strict=True)]
        return edge_listing(None, columns, None, reading)
    if rows:
        try:
            data = np.array(data, float)
        except (ValueError, TypeError):
            raise InputError(
                'these rows are no matrix of numbers: for a list of edges, say format="edges"'
            ) from None
    if not (isinstance(data, np.ndarray) or hasattr(data, "tocsr")):
        raise InputError(
            f"cannot read a {type(data).__name__}: give a path, a networkx graph, "
            "a numpy or scipy.sparse matrix, a list of edges or a pandas frame"
        )
    if data.ndim != 2 and (data.ndim != 1 or reading.features or hasattr(data, "tocsr")):
        raise InputError(f"a matrix has 2 dimensions, and this has {data.ndim}")
    if data.dtype.kind not in "biuf":
        raise InputError(f"a matrix holds real numbers, and this holds {data.dtype}")
    return array_features(data, reading) if reading.features else array_listing(data, reading)


def _are_edges(rows: Any) -> bool:
    """Rows of two or three cells. Three lists of three numbers are a matrix, as in numpy."""
    widths = {len(row) if isinstance(row, list | tuple) else 0 for row in rows}
    if widths not in ({2}, {EDGE_COLUMNS}):
        return False
    if widths != {len(rows)} or any(isinstance(cell, str) for row in rows for cell in row):
        return True
    if len(rows) == EDGE_COLUMNS and isinstance(rows[0], list):
        return False
    try:
        return not narrow_is_matrix(np.array(rows, float))
    except TypeError:
        return True


def graph_listing(graph: Any, reading: Reading, kind: str = "networkx graph") -> Listing:
    if reading.features:
        raise InputError("features need a table or an array, and this is a graph")
    attributed = AttributedGraph(kind)
    attributed.directed = graph.is_directed()
    attributed.labels = dict.fromkeys(graph)
    for source, target, attributes in graph.edges(data=True):
        attributed.add_edge(source, target, attributes)
    return attributed.listing(reading)


def _is(data: Any, module: str, class_name: str) -> bool:
    # An object cannot come from a library that nobody has imported.
    return isinstance(data, getattr(sys.modules.get(module), class_name, ()))
