"""Adjacency lists in flat arrays."""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.runtime.compiler import kernel


class Adjacency(NamedTuple):
    """Vertex v has the arcs from start[v] to start[v + 1]. Each edge gives two arcs."""

    start: Ints
    head: Ints
    weight: Ints

    @property
    def n(self) -> int:
        return len(self.start) - 1

    @staticmethod
    def empty(n: int, arcs: int) -> "Adjacency":
        return Adjacency(
            np.zeros(n + 1, np.int64), np.empty(arcs, np.uint32), np.empty(arcs, np.int64)
        )


def adjacency(n: int, tails: Ints, heads: Ints, weights: Ints) -> Adjacency:
    graph = Adjacency.empty(n, 2 * len(weights))
    _fill_arcs(graph, plain(tails), plain(heads), plain(weights))
    return graph


def plain(values: Ints) -> Ints:
    """One type of array, so that each kernel is compiled once."""
    return np.require(values, np.int64, ("C", "W"))


@kernel
def _fill_arcs(graph: Adjacency, tails: Ints, heads: Ints, weights: Ints) -> None:
    start, head, weight = graph
    for edge in range(len(weights)):
        start[tails[edge]] += 1
        start[heads[edge]] += 1
    for vertex in range(1, len(start)):
        start[vertex] += start[vertex - 1]
    for edge in range(len(weights) - 1, -1, -1):
        for tail, other in ((tails[edge], heads[edge]), (heads[edge], tails[edge])):
            start[tail] -= 1
            head[start[tail]], weight[start[tail]] = other, weights[edge]
