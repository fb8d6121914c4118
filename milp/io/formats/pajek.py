"""Pajek's `.net` and `.paj`. networkx's reader takes later section headers for vertices."""

import re
from collections.abc import Iterator

from milp.core.errors import InputError
from milp.io.attributed import labels_or_ids
from milp.io.formats.numbered import NumberedEdges, sizes
from milp.io.limits import check_size
from milp.io.listing import Listing, check_count, shown
from milp.io.numbers import is_number
from milp.io.reading import Reading

_VERTEX = re.compile(r'(\d{1,18})(?:\s+(?:"(.*?)"(?!\S)|(\S+)).*)?')
# Each of these has a *Vertices of its own, which holds no vertices.
_ATTACHMENTS = ("partition", "vector", "permutation", "cluster", "hierarchy")

Rows = list[tuple[int, str]]


def read(text: str, reading: Reading) -> Listing:
    counts: list[int] = []
    labels: dict[int, str | None] = {}
    edges = NumberedEdges()
    attached = directed = False
    for line, (section, *words), rows in _sections(text):
        if section in ("network", *_ATTACHMENTS):
            attached = section != "network"
        elif attached:
            continue
        elif section == "vertices":
            if counts:
                raise InputError(f"line {line}: a second network starts here; keep one to a file")
            two_mode = len(words) > 1 and words[1].isdecimal()
            counts = sizes(words, 1 + two_mode, line)
            labels = _labels(rows, counts[0])
        elif not counts:
            raise InputError(f"line {line}: *Vertices must come first")
        else:
            _add_section(edges, section, rows, counts, line)
            directed |= bool(rows) and not section.startswith("edges")
    if not counts:
        raise InputError("there is no *Vertices section")
    listing = edges.listing("Pajek", counts[0], reading)
    listing.names, listing.directed = labels_or_ids(labels, listing.notes), directed
    return listing


def _sections(text: str) -> Iterator[tuple[int, list[str], Rows]]:
    """Each section's line, the words of its header, and its rows."""
    section = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("*"):
            if section:
                yield section
            rows: Rows = []
            section = number, line[1:].lower().split() or [""], rows
        elif section and line and line[0] not in "%#":
            rows.append((number, line))
    if section:
        yield section


def _labels(rows: Rows, n: int) -> dict[int, str | None]:
    check_size(n)
    labels: dict[int, str | None] = dict.fromkeys(range(1, n + 1))
    # igraph may list no vertices at all.
    for line, row in rows:
        vertex = _VERTEX.fullmatch(row)
        if not vertex or int(vertex[1]) not in labels:
            raise InputError(f"line {line}: expected a vertex from 1 to {n}, found {shown(row)}")
        if labels[int(vertex[1])]:
            raise InputError(f"line {line}: vertex {vertex[1]} is declared twice")
        labels[int(vertex[1])] = vertex[2] or vertex[3]
    return labels


def _add_section(
    edges: NumberedEdges, section: str, rows: Rows, counts: list[int], line: int
) -> None:
    if section in ("arcs", "edges"):
        for number, row in rows:
            # A row may start with its relation, as "2:", and end with drawing styles.
            words = row.split()[row.split(None, 1)[0].endswith(":") :]
            styled = len(words) > 3 and words[2].isalpha() and not is_number(words[2])
            edges.add(words[:2] if styled else words, number)
    elif section in ("arcslist", "edgeslist"):
        for number, row in rows:
            # Some files write a vertex with a minus, which is no part of its number.
            source, *targets = (vertex.removeprefix("-") for vertex in row.split())
            for target in targets:
                edges.add([source, target], number)
    elif section == "matrix":
        _add_matrix(edges, rows, counts)
    else:
        raise InputError(f"line {line}: unknown section *{shown(section)}")


def _add_matrix(edges: NumberedEdges, rows: Rows, counts: list[int]) -> None:
    """In a two-mode network the rows are the first mode and the columns the second."""
    height, offset = counts[-1], counts[1] if len(counts) > 1 else 0
    width = counts[0] - offset
    cells = [(number, cell) for number, row in rows for cell in row.split()]
    check_count("matrix cells", height * width, len(cells))
    for at, (number, cell) in enumerate(cells):
        if cell.strip("0.,"):
            edges.add([str(at // width + 1), str(at % width + offset + 1), cell], number)
