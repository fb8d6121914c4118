"""Integer multipliers on rows and on the witnesses' matrices, and the exact bound that they give.

For each witness k, the matrix X_k of the x[ij|k], with ones on its diagonal, is that of an
equivalence. So ⟨L Lᵀ, X_k⟩ ≥ 0 for every matrix L. Likewise a row's multiplier is a square.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.graphs.subgraph import Subgraph
from milp.runtime.compiler import kernel
from milp.sdp.inequalities import INEQUALITIES, Inequalities, Rows, column, pair
from milp.sdp.prices import TripletPrices, prices_of


class Dual(NamedTuple):
    """Every tree costs at least value / scale.

    Row r has the multiplier `roots[r]`², and `factors[k]` is the transpose of witness k's L.
    """

    rows: Rows
    roots: Ints
    factors: Ints
    scale: int
    value: int

    @property
    def bound(self) -> int:
        return -(-self.value // self.scale)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.rows, self.roots, self.factors))

    def arrays(self) -> dict[str, Ints]:
        return {
            "scale": np.array([self.scale]),
            "rank": np.array([self.factors.shape[1]]),
            "factor": self.factors.ravel(),
            "triplet_rows": np.array([len(self.roots)]),
            "triplet_kind": self.rows.kind,
            "triplet_vertices": self.rows.vertices.T.ravel(),
            "triplet_root": self.roots,
        }

    def prices(self, graph: Subgraph) -> TripletPrices:
        _, reduced = evaluated(graph, self.rows, self.roots, self.factors, self.scale)
        return prices_of(reduced, self.rows, self.roots, self.factors)


def evaluated(
    graph: Subgraph, rows: Rows, roots: Ints, factors: Ints, scale: int
) -> tuple[Dual, Ints]:
    """The dual with these multipliers, and its reduced costs."""
    n = len(graph.matrix)
    reduced = np.empty((n, n * (n - 1) // 2), np.int64)
    weights = graph.matrix, graph.vertex_weights
    value = _dual_value(*weights, INEQUALITIES, rows, roots, factors, scale, reduced)
    return Dual(rows, roots, factors, scale, value), reduced


@kernel
def _dual_value(
    matrix: Ints,
    vertex_weights: Ints,
    table: Inequalities,
    rows: Rows,
    roots: Ints,
    factors: Ints,
    scale: int,
    reduced: Ints,
) -> int:
    """`scale` times a lower bound on every tree's cost. Fills in the reduced costs.

    Each triple has one of its three variables at 1, so the least of their reduced costs goes
    into the value, and is taken off all three.
    """
    n, pairs = reduced.shape
    value: Integer = 0
    for k in range(n):
        for i in range(n):
            own = reduced[k, pair(i, 0) : pair(i, 0) + i]
            # An edge pays for every witness that it does not join before.
            for j in range(i):
                own[j] = -scale * matrix[i, j] * vertex_weights[k]
                value -= own[j]
            for c in range(factors.shape[1]):
                entry = np.int64(factors[k, c, i])
                value -= entry * entry
                for j in range(i):
                    own[j] -= 2 * (entry * factors[k, c, j])
    flat = reduced.reshape(-1)
    for r in range(len(roots)):
        kind, y = rows.kind[r], np.int64(roots[r]) * roots[r]
        value -= y * table.most[kind]
        for term in range(table.first[kind], table.first[kind + 1]):
            flat[column(table, term, rows.vertices, r, pairs)] += y * table.terms[term, 0]
    for c in range(n):
        for b in range(c):
            for a in range(b):
                ab, ac, bc = pair(a, b), pair(a, c), pair(b, c)
                least = min(reduced[c, ab], min(reduced[b, ac], reduced[a, bc]))
                value += least
                reduced[c, ab] -= least
                reduced[b, ac] -= least
                reduced[a, bc] -= least
            # These are not variables.
            reduced[b, pair(b, c)] = reduced[c, pair(b, c)] = 0
    return value
