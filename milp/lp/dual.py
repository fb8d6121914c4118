"""Integer multipliers on rows, and all that the rest of the package may read from them.

For rows Az ≥ b and any y ≥ 0, c·z = b·y + (c − Aᵀy)·z + y·(Az − b). So a tree's cost is the dual's
value plus terms that are never negative: reduced costs and slacks. The value is a bound, and the
terms that a root split forces are its price.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.families import STAR, stars
from milp.lp.rows import NEW_PIECE, SUBTRACTED, Rows, coefficient, mark_of, terms_of, unpack
from milp.runtime.compiler import kernel


class Prices(NamedTuple):
    """What a root split pays on top of the dual's value, in the same scale.

    Cutting edge e pays `cut[e]`. Keeping it whole on the other side from k pays `apart[k, e]`.
    Row r pays `multiplier[r]` for each of its terms on cut edges, past the first `allowance[r]`.
    Edge e has a term in each of the rows `row[first[e]:first[e + 1]]`.
    """

    cut: Ints
    apart: Ints
    multiplier: Ints
    allowance: Ints
    first: Ints
    row: Ints


class Inequalities(NamedTuple):
    """Row r says Σ coefficient × z[column] ≥ least[r], over the entries start[r]:start[r + 1].

    Column e·n + k is 1 if k lies under the ancestor of edge e, as the ends of e do. A column may
    come twice in a row.
    """

    start: Ints
    column: Ints
    coefficient: Ints
    least: Ints


class Dual(NamedTuple):
    """Rows whose multipliers show that every tree costs at least value / scale."""

    rows: Rows
    scale: int
    value: int

    @property
    def bound(self) -> int:
        return -(-self.value // self.scale)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.rows)

    def reduced_costs(self, graph: Subgraph) -> Ints:
        """By edge and witness. Those of an edge's own ends are in the value, and are 0 here."""
        reduced = np.empty((len(graph.weights), len(graph.degree)), np.int64)
        dual_value(graph, self.rows, self.scale, reduced)
        return reduced

    def prices(self, graph: Subgraph) -> Prices:
        rows, reduced = self.rows, self.reduced_costs(graph)
        prices = Prices(
            cut=np.maximum(reduced, 0).sum(1),
            apart=np.ascontiguousarray(np.maximum(-reduced, 0).T),
            multiplier=rows.multiplier,
            allowance=rows.least.astype(np.int32),
            first=np.zeros(len(reduced) + 1, np.int64),
            row=np.empty(len(rows.term), np.uint32),
        )
        _index_by_edge(rows, graph.edge, prices)
        return prices

    def arrays(self) -> dict[str, Ints]:
        """This lemma's entries in the arrays of a proof, as docs/certificates.md names them."""
        family, least, start, term, multiplier = self.rows
        a, b, k = (vertices.astype(np.int16) for vertices in unpack(term))
        mark = mark_of(term).astype(np.int8)
        return {
            "scale": np.array([self.scale]),
            "rows": np.array([len(least)]),
            "row_kind": np.where(family == STAR, stars.rays_of(least), family).astype(np.int8),
            "row_terms": np.diff(start),
            "row_multiplier": multiplier,
            "term_from": a,
            "term_to": b,
            "term_witness": k,
            # The checker knows from the kind which term is subtracted.
            "term_mark": np.where(mark == SUBTRACTED, NEW_PIECE, mark),
        }


def inequalities(rows: Rows, edge: Ints) -> Inequalities:
    """The rows for an outside solver, whose number for the edge ab is `edge[a, b]`."""
    a, b, k = unpack(rows.term)
    column = edge[a, b] * np.int64(len(edge)) + k
    return Inequalities(rows.start, column, coefficient(rows.term), rows.least.astype(np.int64))


@kernel
def dual_value(graph: Subgraph, rows: Rows, scale: int, reduced: Ints) -> int:
    """`scale` times a lower bound on every tree's cost. Fills in the reduced costs."""
    for e in range(len(reduced)):
        for k in range(reduced.shape[1]):
            reduced[e, k] = graph.weights[e] * scale * graph.vertex_weights[k]
    value = 0
    for r in range(len(rows.least)):
        y = rows.multiplier[r]
        value += y * rows.least[r]
        for t in terms_of(rows.start, r):
            a, b, k = unpack(rows.term[t])
            reduced[np.uint32(graph.edge[a, b]), k] -= y * coefficient(rows.term[t])
    for e in range(len(reduced)):
        # An edge's own ends always lie under its ancestor.
        for end in (graph.tails[e], graph.heads[e]):
            value += reduced[e, end]
            reduced[e, end] = 0
        for k in range(reduced.shape[1]):
            value += min(reduced[e, k], 0)
    return value


@kernel
def _index_by_edge(rows: Rows, edge: Ints, prices: Prices) -> None:
    """Sort the added terms by edge. A subtracted one is at most 1, which raises the allowance."""
    first = prices.first
    for t in range(len(rows.term)):
        a, b, _ = unpack(rows.term[t])
        if coefficient(rows.term[t]) > 0:
            first[edge[a, b]] += 1
    # Each edge's entry now moves to the end of its rows, and comes back as they are filled in.
    for e in range(1, len(first)):
        first[e] += first[e - 1]
    for r in range(len(rows.least) - 1, -1, -1):
        for t in terms_of(rows.start, r):
            a, b, _ = unpack(rows.term[t])
            if coefficient(rows.term[t]) > 0:
                first[edge[a, b]] -= 1
                prices.row[first[edge[a, b]]] = r
            else:
                prices.allowance[r] += 1
