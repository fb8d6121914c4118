"""METIS: line i lists the neighbours of vertex i, so a blank line is a vertex without edges."""

import re

import numpy as np

from milp.core.errors import InputError
from milp.io.formats.numbered import sizes
from milp.io.limits import check_size
from milp.io.listing import Listing, check_count, from_one, numbered
from milp.io.numbers import read_integers, read_numbers
from milp.io.reading import Reading


def read(text: str, reading: Reading) -> Listing:
    rows = [row for row in enumerate(text.split("\n"), 1) if not row[1].lstrip().startswith("%")]
    first = next((at for at, (_, line) in enumerate(rows) if line.strip()), None)
    if first is None:
        raise InputError("there is no header with the numbers of vertices and edges")
    n, m, skipped, weighted = _header(*rows[first])
    rows = rows[first + 1 :]
    if sum(bool(line.strip()) for _, line in rows) == n:
        rows = [row for row in rows if row[1].strip()]
    while len(rows) > n and not rows[-1][1].strip():
        rows.pop()
    if len(rows) != n:
        raise InputError(
            f"the METIS header declares {n} vertices, but {len(rows)} lines follow it "
            "(for an edge list, say --format edges)"
        )
    cells: list[str] = []
    degrees = []
    for number, line in rows:
        words = line.split()[skipped:]
        if weighted and len(words) % 2:
            raise InputError(f"line {number}: a neighbour has no weight")
        cells += words
        degrees.append(len(words) // (1 + weighted))
    tails = np.repeat(np.arange(n), degrees)
    lines = np.array([number for number, _ in rows], np.int64)[tails]
    heads = from_one(read_integers(cells[:: 1 + weighted], lines), n, lines)
    weights = read_numbers(cells[1::2], lines, reading.decimal) if weighted else None
    listed_twice, odd = divmod(len(heads) + int((tails == heads).sum()), 2)
    check_count("edges", m, listed_twice)
    if odd:
        raise InputError("an edge is listed at only one of its ends")
    return Listing("METIS", numbered(n, first=1), tails, heads, weights, lines=lines)


def _header(number: int, line: str) -> tuple[int, int, int, bool]:
    """Vertices, edges, how many numbers start each line, and whether edges have weights."""
    words = line.split()
    n, m = sizes(words, 2, number)
    check_size(n, m)
    flags = (words[2] if len(words) > 2 else "0").zfill(3)
    if len(words) > 4 or not re.fullmatch("[01]{3}", flags):
        raise InputError(f"line {number}: expected a METIS header such as 'VERTICES EDGES 001'")
    vertex_weights = sizes(words[3:], 1, number)[0] if len(words) > 3 else 0
    return n, m, int(flags[0]) + (vertex_weights or int(flags[1])), flags[2] == "1"
