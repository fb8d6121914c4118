"""A small graph in the forms that the exact kernels read."""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.runtime.compiler import kernel


class Subgraph(NamedTuple):
    """Edge e joins `tails[e] < heads[e]`. Edges are sorted by head.

    `edge[u, v]` is -1 where there is none, and v's neighbours are `neighbors[v, :degree[v]]`.
    """

    matrix: Ints
    vertex_weights: Ints
    tails: Ints
    heads: Ints
    weights: Ints
    edge: Ints
    neighbors: Ints
    degree: Ints


def subgraph_of(matrix: Ints, vertex_weights: Ints | None = None) -> Subgraph:
    n, m = len(matrix), np.count_nonzero(matrix) // 2
    graph = Subgraph(
        matrix,
        np.ones(n, np.int64) if vertex_weights is None else vertex_weights,
        np.empty(m, np.int32),
        np.empty(m, np.int32),
        np.empty(m, np.int64),
        np.full((n, n), -1, np.int32),
        np.empty((n, n), np.int32),
        np.zeros(n, np.int32),
    )
    _index_edges(graph)
    return graph


@kernel
def _index_edges(graph: Subgraph) -> None:
    e = 0
    for head in range(len(graph.matrix)):
        for tail in range(head):
            if graph.matrix[tail, head]:
                graph.tails[e], graph.heads[e] = tail, head
                graph.weights[e] = graph.matrix[tail, head]
                for u, v in ((tail, head), (head, tail)):
                    graph.edge[u, v] = e
                    graph.neighbors[u, graph.degree[u]] = v
                    graph.degree[u] += 1
                e += 1
