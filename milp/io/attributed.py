"""Graphs whose nodes are declared and whose edges carry attributes: GML, XML and networkx."""

from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.io.listing import Listing, counted, repeated, shown
from milp.io.numbers import read_numbers
from milp.io.reading import Reading
from milp.io.weights import weight_column


class Changing(list[str]):
    """The values that an attribute takes over time. As weights, each lists the edge once."""


class AttributedGraph:
    """`labels` maps each node's id to its label, if it has one. Line 0 stands for no line."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.directed = False
        self.labels: dict[Hashable, str | None] = {}
        self.defaults: dict[str, Any] = {}
        self._ends: list[Hashable] = []
        self._attributes: list[Mapping[str, Any]] = []
        self._lines: list[int] = []

    def add_node(self, node: Hashable, label: str | None, line: int) -> None:
        if node is None:
            raise InputError(f"line {line}: a node has no id")
        if node in self.labels:
            raise InputError(f"line {line}: node {shown(node)} is declared twice")
        self.labels[node] = label

    def add_edge(
        self, source: Hashable, target: Hashable, attributes: Mapping[str, Any], line: int = 0
    ) -> None:
        if source is None or target is None:
            raise InputError(f"line {line}: an edge lacks its source or its target")
        self._ends += source, target
        self._attributes.append(attributes)
        self._lines.append(line)

    def listing(self, reading: Reading) -> Listing:
        index = {node: number for number, node in enumerate(self.labels)}
        try:
            ends = np.array([index[node] for node in self._ends], np.int64)
        except KeyError as error:
            line = self._lines[self._ends.index(error.args[0]) // 2]
            raise InputError(f"line {line}: node {shown(error.args[0])} is not declared") from None
        listing = Listing(self.kind, [], ends[::2], ends[1::2], directed=self.directed)
        listing.lines = np.array(self._lines) if any(self._lines) else None
        listing.names = labels_or_ids(self.labels, listing.notes)
        listing.weights = self._weights(listing, reading)
        return listing

    def _weights(self, listing: Listing, reading: Reading) -> Floats | None:
        titles = dict.fromkeys(title for edge in self._attributes for title in edge)
        given: dict[str, list[Any]] = {title: [] for title in titles | self.defaults}
        for edge in self._attributes:
            for title, value in edge.items():
                given[title].append(value[0] if isinstance(value, Changing) else value)
        columns = {title: cells or [self.defaults[title]] for title, cells in given.items()}
        every_pair = 2 * len(self._attributes) >= len(self.labels) * (len(self.labels) - 1) > 6
        chosen = weight_column(columns, reading, "attribute", every_pair)
        listing.weight_name = chosen
        if chosen is None:
            return None
        default = self.defaults.get(chosen, 1)
        if bare := len(self._attributes) - len(given[chosen]):
            listing.notes.append(f"{counted(bare, 'edge')} at the default of {shown(default)}")
        cells = [edge.get(chosen, default) for edge in self._attributes]
        if any(isinstance(cell, Changing) for cell in cells):
            spells = [cell if isinstance(cell, Changing) else [cell] for cell in cells]
            cells, counts = list(chain(*spells)), list(map(len, spells))
            listing.tails, listing.heads = (
                listing.tails.repeat(counts),
                listing.heads.repeat(counts),
            )
            listing.lines = np.repeat(self._lines, counts)
        return read_numbers(cells, listing.lines, reading.decimal)


def labels_or_ids(labels: Mapping[Any, str | None], notes: list[str]) -> list[str]:
    names = [label or str(node) for node, label in labels.items()]
    if any(labels.values()) and (name := repeated(names)) is not None:
        notes.append(f"ids as names, since the label {shown(name)} repeats")
        return list(map(str, labels))
    return names
