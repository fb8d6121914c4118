"""What a root split pays on top of the value of a dual: the LP's, or a semidefinite one."""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from milp.check import semidefinite
from milp.check.common import Flags, Ints, product
from milp.check.duals import Dual, added_terms, allowances
from milp.check.facts import VertexSet
from milp.check.inequalities import MAX_SIZE, table

# A vertex's terms are counted in a table of its edges by their rows, of up to this many cells.
MAX_CELLS = 2**22


class EdgePricing:
    """The terms of the dual that giving a side to each vertex decides.

    Note r is the number of row r's terms on cut edges, less its allowance.
    """

    def __init__(self, subset: VertexSet, dual: Dual) -> None:
        n, self.dual = subset.n, dual
        self.scale, self.value = dual.scale, dual.value
        self.tails, self.heads = subset.edges
        self.cut_price = np.maximum(dual.reduced, 0).sum(1)
        self.edge, self.witness = np.nonzero(dual.reduced < 0)
        self.term_row, self.term_edge = added_terms(subset, dual.rows)
        # Each term is decided with the last of its vertices.
        self.edges_of = _groups(self.heads, n)
        self.negatives_of = _groups(np.maximum(self.heads[self.edge], self.witness), n)
        self.terms_of = _groups(self.heads[self.term_edge], n)
        self.note_type = np.dtype(np.int8 if dual.rows.length.max(initial=0) <= 100 else np.int16)
        self.state_bytes = self.note_type.itemsize * len(dual.rows.kind) + 8 * len(self.heads) + 1

    def first_notes(self) -> Any:
        return -allowances(self.dual.rows).astype(self.note_type)

    def charge(self, side: Flags, notes: Any, v: int) -> Ints:
        # A cut edge has z = 1 for every witness.
        edges = self.edges_of[v]
        is_cut = side[:, self.tails[edges]] != side[:, v, None]
        paid: Ints = is_cut @ self.cut_price[edges]
        # An edge within one side has z = 0 for the witnesses on the other.
        e, k = self.edge[self.negatives_of[v]], self.witness[self.negatives_of[v]]
        apart = (side[:, self.tails[e]] != side[:, k]) & (side[:, self.heads[e]] != side[:, k])
        paid -= apart @ self.dual.reduced[e, k]
        terms, step = self.terms_of[v], MAX_CELLS // max(1, len(edges))
        for first in range(0, len(terms), step):
            paid += self._slack(notes, is_cut, edges, terms[first : first + step])
        return paid

    def _slack(self, excess: Any, is_cut: Flags, edges: Ints, terms: Ints) -> Ints:
        """Count the terms on cut edges into their rows, and price those past the allowance."""
        rows, column = np.unique(self.term_row[terms], return_inverse=True)
        terms_on = np.zeros((len(edges), len(rows)), np.float32)
        np.add.at(terms_on, (self.term_edge[terms] - edges[0], column), np.float32(1))
        # These floats hold whole numbers no larger than a row's length.
        added = product(is_cut, terms_on).astype(self.note_type)
        excess[:, rows] = after = excess[:, rows] + added
        return np.minimum(np.maximum(after, 0), added) @ self.dual.rows.multiplier[rows]


class TripletPricing:
    """A triple or a row is charged when all but its last vertex have sides, to both sides of that.

    Note [s, w] is what the later vertex w would add by taking side s. The lesser of its two notes
    is certain, so it is paid at once, and taken off both.
    """

    def __init__(self, dual: semidefinite.Dual) -> None:
        self.dual, self.scale, self.value = dual, dual.scale, dual.value
        self.n = n = len(dual.reduced)
        self.last = dual.vertices.max(0)
        is_last = dual.vertices == self.last
        last_bits = np.packbits(is_last, 0, bitorder="little")[0]
        self.first_entry = (dual.kind << MAX_SIZE | last_bits) << MAX_SIZE
        # Vertex 0 is on side 0, so in the last one's place it leaves that bit clear.
        self.earlier = np.where(is_last, 0, dual.vertices)
        by_last = np.argsort(self.last, kind="stable")
        self.rows_of = [by_last[own] for own in _groups(self.earlier.max(0)[by_last], n)]
        self.state_bytes = 32 * n + max(map(len, self.rows_of))
        # With this entry for k itself, L_k has the same product with the marks of either side.
        columns = dual.factors.copy()
        columns[np.arange(n), :, np.arange(n)] -= columns.sum(2)
        self.quadratic = np.einsum("kci,kcj->ij", columns, columns)

    def first_notes(self) -> Any:
        return np.zeros((2, self.n), np.int64)

    def charge(self, side: Flags, notes: Any, v: int) -> Ints:
        paid: Ints = np.where(side[:, v], notes[:, 1, v], notes[:, 0, v])
        if v == self.n - 1:
            return paid + (side @ self.quadratic * side).sum(1)
        self._note_triples(side, notes, v)
        if len(self.rows_of[v]):
            self._note_rows(side, notes, self.rows_of[v])
        lesser = notes[:, :, v + 1 :].min(1)
        notes[:, :, v + 1 :] -= lesser[:, None]
        return paid + lesser.sum(1)

    def _note_triples(self, side: Flags, notes: Any, v: int) -> None:
        """Of an earlier u, v and a later w, the two on one side join first."""
        reduced, later, own = self.dual.reduced, slice(v + 1, None), side[:, v, None]
        apart = (side[:, :v] != own).T.astype(np.int64, order="C")
        with_v = reduced[later, v, :v].T
        beside = np.einsum("uw,us->ws", reduced[:v, v, later], apart).T
        across = with_v.sum(0) + np.einsum("uw,us->ws", reduced[v, :v, later] - with_v, apart).T
        notes[:, 0, later] += np.where(own, across, beside)
        notes[:, 1, later] += np.where(own, beside, across)

    def _note_rows(self, side: Flags, notes: Any, rows: Ints) -> None:
        """A row pays its multiplier times the least slack that its vertices' sides leave it."""
        by_vertex = np.ascontiguousarray(side.T).view(np.uint8)
        bits = by_vertex[self.earlier[0, rows]]
        for place in range(1, MAX_SIZE):
            bits += by_vertex[self.earlier[place, rows]] * np.uint8(1 << place)
        y, (lasts, firsts) = self.dual.y[rows], np.unique(self.last[rows], return_index=True)
        for last, (first, end) in zip(lasts, pairwise([*firsts, len(rows)]), strict=True):
            entry = self.first_entry[rows[first:end], None] + bits[first:end]
            slack = _least_slacks().take(entry, 0).reshape(end - first, -1)
            notes[:, :, last] += np.einsum("r,rs->s", y[first:end], slack).reshape(-1, 2)


@cache
def _least_slacks() -> Ints:
    """By a row's kind, its last vertex's bits and the others' bits: with that on side 0, and 1."""
    bits, least = np.arange(1 << MAX_SIZE), table().least_slack
    both = np.broadcast_arrays(least[:, None, :], least[:, bits[:, None] | bits])
    return np.stack(both, -1).reshape(-1, 2)


def _groups(keys: Ints, count: int) -> list[Ints]:
    """The positions of each key."""
    order = np.argsort(keys.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(keys, minlength=count))[:-1])
