"""The bound that multipliers on valid rows give.

For rows Az ≥ b, multipliers y ≥ 0 and the reduced costs g = scale × w × π − Aᵀy, every tree has

    scale × cost = y·b + g·z + y·(Az − b).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from milp.check.common import Ints, Sliceable, require, within
from milp.check.facts import VertexSet
from milp.check.rows import FAMILIES, LEAST, MAX_TERMS, SUBTRACTS, Terms, check_rows

# Rows are unpacked and checked about this many terms at a time.
CHUNK = 2**16


class Rows(NamedTuple):
    """Row r has the next `length[r]` terms. `terms` are their a, b, k and marks, still packed."""

    kind: Ints
    length: Ints
    multiplier: Ints
    terms: tuple[Sliceable, ...]

    def chunks(self, n: int) -> Iterator[tuple[slice, Ints, Terms, Ints]]:
        """Some rows at a time, where each one's terms begin, the terms, and their marks."""
        starts = np.flatnonzero(np.diff(self.length.cumsum() // CHUNK, prepend=-1)).tolist()
        done = 0
        for rows in map(slice, starts, [*starts[1:], len(self.kind)]):
            ends = np.cumsum(self.length[rows])
            *fields, mark = (field[done : done + int(ends[-1])] for field in self.terms)
            a, b, k = (
                within(field, 0, n, "a vertex of a row").astype(np.int16) for field in fields
            )
            yield rows, ends - self.length[rows], Terms(a, b, k), mark
            done += int(ends[-1])


class Dual(NamedTuple):
    """scale × cost = value + the reduced costs paid + Σ multiplier × slack, for every tree.

    `reduced[e, k]` is paid where it is positive and z is 1, and its negative where z is 0.
    """

    scale: int
    value: int
    reduced: Ints
    rows: Rows


def validated_dual(subset: VertexSet, scale: int, rows: Rows) -> Dual:
    n, pi, y = subset.n, subset.vertex_weights, rows.multiplier
    within(rows.kind, 0, len(FAMILIES), "a kind of row")
    within(rows.length, 1, MAX_TERMS + 1, "the length of a row")
    most = scale * max(1, subset.total * int(subset.matrix.sum()))
    require(scale >= 1 and most <= 2**59, "the scale is too large")
    fits = (y.astype(float) * (rows.length + LEAST.max())).sum() < 2**61
    require(fits and (y >= 0).all(), "a multiplier is out of range")

    tails, heads = subset.edges
    require(rows.length.sum() <= 2**23 + 128 * len(tails) * n, "a set has too many terms")
    reduced = np.outer(scale * subset.matrix[tails, heads], pi)
    for some, first, terms, mark in rows.chunks(n):
        check_rows(rows.kind[some], first, terms, mark)
        share = np.repeat(y[some], rows.length[some])
        share[first[SUBTRACTS[rows.kind[some]]]] *= -1
        np.subtract.at(reduced.ravel(), subset.edge_numbers(terms.a, terms.b) * n + terms.k, share)

    value = int(y @ LEAST[rows.kind])
    # z is 1 at an edge's own ends. Elsewhere it may be 1 wherever that lowers the cost.
    edges = np.arange(len(tails))
    for end in (tails, heads):
        value += int(reduced[edges, end].sum())
        reduced[edges, end] = 0
    value += int(np.minimum(reduced, 0).sum())
    return Dual(scale, value, reduced, rows)


def added_terms(subset: VertexSet, rows: Rows) -> tuple[Ints, Ints]:
    """The row and the edge of each term that is not subtracted."""
    row, edge = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for some, first, terms, mark in rows.chunks(subset.n):
        added = np.ones(len(mark), bool)
        added[first[SUBTRACTS[rows.kind[some]]]] = False
        numbers = np.arange(some.start, some.start + len(first), dtype=np.int32)
        row.append(np.repeat(numbers, rows.length[some])[added])
        edge.append(subset.edge_numbers(terms.a, terms.b)[added].astype(np.int32))
    return np.concatenate(row, dtype=np.int64), np.concatenate(edge, dtype=np.int64)


def allowances(rows: Rows) -> Ints:
    """A row's slack is at least the number of its added terms that are 1, less its allowance."""
    return (LEAST + SUBTRACTS)[rows.kind]
