"""Shortest paths under the lengths z[·, k], for every witness k.

Lengths are 16-bit integers, in which a row's 1 is UNIT. An axis that vectors run along is padded.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.runtime.compiler import inlined, kernel
from milp.runtime.shorts import WIDTH, lesser, load, padded, plus, repeated, store, transpose
from milp.runtime.vectors import aligned

UNIT, FAR = 2**13, 2**15 - 1


class Metric(NamedTuple):
    """Under witness k, edge e has `length[e, k]`, and i is `distance[k, i, j]` from j.

    The ends of e are `across[e, k]` apart. The arcs from v are `first[v]:first[v + 1]`, and each
    goes to its `head` along its `edge`. `edge_between[u, v]` is -1 where there is none.
    """

    first: Ints
    head: Ints
    edge: Ints
    edge_between: Ints
    length: Ints
    across: Ints
    distance: Ints


class Elimination(NamedTuple):
    """Vertices by least degree. When v goes it has the neighbours `later[v, :degree[v]]`."""

    order: Ints
    later: Ints
    degree: Ints


def blank_metric(graph: Subgraph) -> Metric:
    n, m = len(graph.degree), len(graph.weights)
    tails, heads = np.nonzero(graph.matrix)
    first = np.zeros(n + 1, np.uint32)
    first[1:] = graph.degree.cumsum()
    length, across = aligned((2, m, padded(n)), np.int16)
    length[:, n:] = FAR
    edge = graph.edge[tails, heads].astype(np.uint32)
    distance = aligned((padded(n), n, padded(n)), np.int16)
    return Metric(first, heads.astype(np.uint32), edge, graph.edge, length, across, distance)


def elimination_of(graph: Subgraph) -> Elimination:
    n = len(graph.degree)
    order, later, degree = np.empty(n, np.uint32), np.empty((n, n), np.uint32), graph.degree.copy()
    _eliminate(graph.edge >= 0, degree, np.zeros(n, np.bool_), order, later)
    return Elimination(order, later, degree)


@kernel
def _eliminate(linked: Flags, degree: Ints, gone: Flags, order: Ints, later: Ints) -> None:
    n = len(order)
    for place in range(n):
        v = -1
        for u in range(n):
            if not gone[u] and (v < 0 or degree[u] < degree[v]):
                v = u
        order[place], gone[v] = v, True
        count = 0
        for u in range(n):
            if linked[v, u] and not gone[u]:
                later[v, count] = u
                count += 1
                degree[u] -= 1
        for i in range(count):
            for j in range(count):
                if i != j and not linked[later[v, i], later[v, j]]:
                    linked[later[v, i], later[v, j]] = True
                    degree[later[v, i]] += 1


def set_lengths(metric: Metric, z: Floats, penalty: int) -> None:
    metric.length[:, : z.shape[1]] = z * UNIT + (penalty + 0.5)


def blank_table(n: int) -> Ints:
    """Room for `fill_distances`: the distances of all pairs, under WIDTH witnesses."""
    table = aligned((n, padded(n), WIDTH), np.int16)
    table[:, n:] = FAR
    return table


@kernel
def fill_distances(
    metric: Metric, elimination: Elimination, table: Ints, worker: int, workers: int
) -> None:
    """Elimination does the work of Floyd and Warshall on the fill only, a witness in each lane."""
    first, head, edge, _, _, across, distance = metric
    width = len(distance)
    for k in range(worker * WIDTH, width, workers * WIDTH):
        _start_from_edges(metric, elimination, k, table)
        _shorten_fill(elimination, table)
        _extend_to_all_pairs(elimination, table)
        for i in range(len(table)):
            for arc in range(first[i], first[i + 1]):
                store(across, (edge[arc], k), load(table, (i, head[arc], 0)))
            for j in range(0, width, WIDTH):
                transpose(distance, (k, i, j), table[i], (j, 0))


@inlined
def _start_from_edges(metric: Metric, elimination: Elimination, k: int, table: Ints) -> None:
    _, later, degree = elimination
    for v in range(len(table)):
        store(table, (v, v, 0), 0)
        for i in range(degree[v]):
            store(table, (v, later[v, i], 0), FAR)
            store(table, (later[v, i], v, 0), FAR)
    for v in range(len(table)):
        for arc in range(metric.first[v], metric.first[v + 1]):
            store(table, (v, metric.head[arc], 0), load(metric.length, (metric.edge[arc], k)))


@inlined
def _shorten_fill(elimination: Elimination, table: Ints) -> None:
    """As each vertex goes, its neighbours keep the paths through it."""
    order, later, degree = elimination
    for place in range(len(order)):
        v = order[place]
        for i in range(degree[v]):
            a = later[v, i]
            to_a = load(table, (v, a, 0))
            for j in range(degree[v]):
                b = later[v, j]
                through = plus(to_a, load(table, (v, b, 0)))
                store(table, (a, b, 0), lesser(load(table, (a, b, 0)), through))


@inlined
def _extend_to_all_pairs(elimination: Elimination, table: Ints) -> None:
    """A path to a vertex that goes later begins with a neighbour that goes later."""
    order, later, degree = elimination
    for place in range(len(order) - 2, -1, -1):
        v = order[place]
        for later_place in range(place + 1, len(order)):
            target, shortest = order[later_place], repeated(FAR)
            for i in range(degree[v]):
                a = later[v, i]
                through = plus(load(table, (v, a, 0)), load(table, (a, target, 0)))
                shortest = lesser(shortest, through)
            store(table, (v, target, 0), shortest)
            store(table, (target, v, 0), shortest)
