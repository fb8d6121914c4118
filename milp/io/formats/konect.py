"""KONECT's edge lists, whose first line tells the kind of network."""

import re
from dataclasses import replace

import numpy as np

from milp.io.listing import Listing
from milp.io.reading import Reading
from milp.io.tables.cells import Table
from milp.io.tables.edges import read_edges


def read(text: str, reading: Reading) -> Listing:
    listing = read_edges(Table(text), replace(reading, format="edges", header=False))
    declared = re.match(r"\s*% ?(\w+)", text)
    kind = declared[1].lower() if declared else "sym"
    listing.kind, listing.directed = "KONECT edge list", kind == "asym"
    if kind == "bip":
        # The two sides are numbered apart, so 1 on the left is not 1 on the right.
        left, tails = np.unique(listing.tails, return_inverse=True)
        right, heads = np.unique(listing.heads, return_inverse=True)
        names = listing.names
        listing.names = [f"L{names[v]}" for v in left] + [f"R{names[v]}" for v in right]
        listing.tails, listing.heads = tails, heads + len(left)
        listing.notes.append("two sides, named L and R")
    return listing
