"""KONECT's edge lists. The first line tells the kind of network, and the second its size."""

import re
from dataclasses import replace

import numpy as np

from milp.core.arrays import Ints
from milp.io.listing import Listing, check_count, from_one, numbered
from milp.io.numbers import read_integers
from milp.io.reading import Reading
from milp.io.tables.cells import Table
from milp.io.tables.edges import read_edges

_HEADER = re.compile(
    r"\s*% ?(\w+)[ \t]*(\w*).*\s*(?:% ?(\d{1,18})(?: +(\d{1,18}) +(\d{1,18}))?\s)?"
)


def read(text: str, reading: Reading) -> Listing:
    listing = read_edges(Table(text), replace(reading, format="edges", header=False))
    declared = _HEADER.match(text[:1000].lower())
    kind, weights, edges, first, second = declared.groups("") if declared else [""] * 5
    listing.kind, listing.directed = "KONECT edge list", kind == "asym"
    if weights.startswith(("positive", "multi")) and not reading.unweighted:
        # These kinds list an edge once for each time that it occurs.
        listing.combine, listing.directed = "sum", False
    counted_as_listed = listing.weights is None or str(int(listing.weights.sum())) != edges
    if edges and counted_as_listed:
        check_count("edges", int(edges), len(listing.tails))
    if kind == "bip":
        # The two sides are numbered apart, so 1 on the left is not 1 on the right.
        left, tails = _vertices(listing, listing.tails, first)
        right, heads = _vertices(listing, listing.heads, second)
        listing.names = [f"L{name}" for name in left] + [f"R{name}" for name in right]
        listing.tails, listing.heads = tails, heads + len(left)
        listing.notes.append("two sides, named L and R")
    elif first:
        size = str(max(int(first), int(second)))
        names, tails = _vertices(listing, listing.tails, size)
        listing.heads = _vertices(listing, listing.heads, size)[1]
        listing.names, listing.tails = names, tails
    return listing


def _vertices(listing: Listing, ends: Ints, count: str) -> tuple[list[str], Ints]:
    """All from 1 to the declared count, or else those that occur."""
    if not count:
        used, indices = np.unique(ends, return_inverse=True)
        return [listing.names[vertex] for vertex in used], indices
    assert listing.lines is not None
    lines = np.zeros(len(listing.names), np.int64)
    lines[listing.tails], lines[listing.heads] = listing.lines, listing.lines
    numbers = read_integers(listing.names, lines)[ends]
    return numbered(int(count), first=1), from_one(numbers, int(count), listing.lines)
