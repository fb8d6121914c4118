"""DIMACS (`p edge`, then `e u v` or `a u v w`) and PACE (`p tdp`, then `u v`)."""

import numpy as np

from milp.core.errors import InputError
from milp.io.formats.numbered import NumberedEdges, rows_of, sizes
from milp.io.limits import check_size
from milp.io.listing import Listing, check_count
from milp.io.reading import Reading


def read(text: str, reading: Reading) -> Listing:
    rows = rows_of(text, comments="cC%#")
    line, words = next(
        (row for row in rows if row[1][0][0].isdigit() or row[1][0] in "pP"), (1, [])
    )
    if len(words) < 4 or words[0] not in "pP":
        raise InputError(f"line {line}: expected a header such as 'p edge VERTICES EDGES'")
    if words[1].lower().endswith("cnf"):
        raise InputError("this is a formula: hcmilp reduce turns it into a graph")
    n, m = sizes(words[2:], 2, line)
    check_size(n, m)
    edges, marks = NumberedEdges(), set()
    for line, words in rows:
        if words[0] in "eEaA":
            marks.add(words.pop(0).lower())
        elif words[0] in "nNvVdDxX":
            continue
        if len(words) > 3:
            raise InputError(f"line {line}: expected two vertices and at most a weight")
        edges.add(words, line)
    listing = edges.listing("DIMACS" if marks else "PACE", n, reading)
    listing.directed = "a" in marks
    # Files that list both directions count their edges either way.
    if len(edges) != m and (len(edges) != 2 * m or not _both_ways(listing)):
        check_count("edges", m, len(edges))
    return listing


def _both_ways(listing: Listing) -> bool:
    n, tails, heads = len(listing.names), listing.tails, listing.heads
    return np.array_equal(np.sort(tails * n + heads), np.sort(heads * n + tails))
