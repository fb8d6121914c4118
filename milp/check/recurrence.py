"""The rule `recurrence`: the optimum of a small graph with weights of either sign, recomputed."""

import numpy as np

from milp.check import tables
from milp.check.common import Arrays, Graph, require
from milp.check.facts import VertexSet

MAX_ORDER = 17


def lower_bound(graph: Graph, _proof: Arrays) -> int:
    require(graph.n <= MAX_ORDER, "the graph is too large for the recurrence")
    matrix = np.zeros((graph.n, graph.n), np.int64)
    matrix[graph.tails, graph.heads] = matrix[graph.heads, graph.tails] = graph.weights
    # A table that is exact up to its full size, with no claims, assumes nothing about signs.
    no_claims = np.empty((3, 0), np.int64)
    whole = VertexSet(matrix, graph.vertex_weights)
    return int(tables.table_bounds([whole], graph.n, *no_claims)[0])
