"""Matrix Market. SciPy's reader mirrors symmetric entries and gives no line numbers."""

import re
from collections.abc import Iterator

import numpy as np

from milp.core.errors import InputError
from milp.io.formats.numbered import NumberedEdges, rows_of, sizes
from milp.io.limits import check_dense_size, check_size
from milp.io.listing import Listing, check_count, counted, numbered, shown
from milp.io.matrices import dense_listing
from milp.io.numbers import read_numbers
from milp.io.reading import Reading

_BANNER = re.compile(
    r"^[ \t]*+%%? ?MatrixMarket\s+matrix\s+(coordinate|array)\s+(\S+)\s+(\S+)", re.I | re.M
)


def read(text: str, reading: Reading) -> Listing:
    banner = _BANNER.search(text)
    if not banner:
        raise InputError("line 1: expected '%%MatrixMarket matrix coordinate real general' or like")
    layout, field, symmetry = (part.lower() for part in banner.groups())
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise InputError(f"a {shown(f'{field} {symmetry}')} matrix holds no similarities")
    above = "\n" * text.count("\n", 0, banner.start())
    rows = rows_of(above + text[banner.start() :], comments="%")
    line, words = next(rows, (1, []))
    n, columns, *count = sizes(words, 2 if layout == "array" else 3, line)
    if n != columns:
        raise InputError(f"line {line}: a matrix of {n} rows and {columns} columns is not square")
    if layout == "array":
        return _dense(rows, n, symmetry == "symmetric", reading)
    check_size(n, *count)
    edges = NumberedEdges()
    width = 2 if field == "pattern" else 3
    for line, words in rows:
        if not width <= len(words) <= 3:
            raise InputError(f"line {line}: expected {width} numbers, found {len(words)}")
        edges.add(words, line)
    check_count("entries", count[0], len(edges))
    listing = edges.listing("Matrix Market", n, reading)
    listing.matrix, listing.directed = True, symmetry == "general"
    if not (reading.combine or reading.unweighted):
        _add_up(listing)
    return listing


def _add_up(listing: Listing) -> None:
    """Entries at one position add up, as they do in SciPy and MATLAB."""
    positions = listing.tails * len(listing.names) + listing.heads
    _, first, position = np.unique(positions, return_index=True, return_inverse=True)
    if len(first) < len(positions) and listing.lines is not None:
        listing.notes.append(f"{counted(len(positions) - len(first), 'repeat')} added up")
        listing.weights = np.bincount(position, listing.weights).astype(float)
        listing.tails, listing.heads = listing.tails[first], listing.heads[first]
        listing.lines = listing.lines[first]


def _dense(
    rows: Iterator[tuple[int, list[str]]], n: int, symmetric: bool, reading: Reading
) -> Listing:
    check_dense_size(n)
    cells: list[str] = []
    lines: list[int] = []
    for line, words in rows:
        cells += words
        lines += [line] * len(words)
    check_count("entries", n * (n + 1) // 2 if symmetric else n * n, len(cells))
    values = read_numbers(cells, np.array(lines), reading.decimal)
    matrix = np.zeros((n, n))
    matrix[np.triu_indices(n) if symmetric else np.ones((n, n), bool)] = values
    listing = dense_listing(matrix, numbered(n, first=1), reading)
    listing.kind = "Matrix Market"
    return listing
