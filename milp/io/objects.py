"""Graphs and matrices held in Python. Their libraries are never imported here."""

import sys
from typing import Any

import numpy as np

from milp.core.errors import InputError
from milp.io.attributed import AttributedGraph
from milp.io.listing import Listing
from milp.io.matrices import array_listing
from milp.io.reading import Reading


def listing_of(data: Any, reading: Reading) -> Listing:
    if _is(data, "networkx", "Graph"):
        return graph_listing(data, reading)
    if _is(data, "pandas", "DataFrame") or reading.format == "edges":
        from milp.io.frames import frame_listing

        return frame_listing(data, reading)
    if isinstance(data, list | tuple):
        try:
            data = np.array(data, float)
        except (ValueError, TypeError):
            raise InputError(
                'these rows are no matrix of numbers: for a list of edges, say format="edges"'
            ) from None
    if isinstance(data, np.ndarray) or hasattr(data, "tocsr"):
        return array_listing(data, reading)
    raise InputError(
        f"cannot read a {type(data).__name__}: give a path, a networkx graph, "
        "a numpy or scipy.sparse matrix, or a pandas frame"
    )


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
