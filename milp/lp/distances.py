"""Shortest paths under the lengths z[·, k], for every witness k at once."""

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.runtime.compiler import approximate_kernel, helper, kernel

FAR = np.float32(1e3)


def elimination_order(graph: Subgraph) -> tuple[Ints, Ints, Ints]:
    """Vertices by least degree, each with the neighbours it has, fill included, when it goes."""
    n = len(graph.degree)
    order, later = np.empty(n, np.int32), np.empty((n, n), np.int32)
    degree = graph.degree.copy()
    _eliminate(graph.edge >= 0, degree, np.zeros(n, np.bool_), order, later)
    return order, later, degree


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


@approximate_kernel
def fill_distances(
    edge: Ints, z: Floats, penalty: float, order: Ints, later: Ints, degree: Ints, distance: Floats
) -> None:
    """distance[i, j, k]: the least sum of z[e, k] + penalty over the paths from i to j.

    Elimination does the work of Floyd and Warshall on the fill only, with k as the vector's index.
    """
    n = len(order)
    for i in range(n):
        for j in range(n):
            e = edge[i, j]
            if e >= 0:
                for k in range(n):
                    distance[i, j, k] = z[e, k] + np.float32(penalty)
            else:
                for k in range(n):
                    distance[i, j, k] = FAR * (i != j)
    for place in range(n):
        v = order[place]
        for i in range(degree[v]):
            for j in range(degree[v]):
                a, b = later[v, i], later[v, j]
                if a != b:
                    _shorten(distance, a, v, b)
    for place in range(n - 2, -1, -1):
        v = order[place]
        for later_place in range(place + 1, n):
            target = order[later_place]
            for i in range(degree[v]):
                a = later[v, i]
                if a != target:
                    _shorten(distance, v, a, target)
            for k in range(n):
                distance[target, v, k] = distance[v, target, k]


@helper
def _shorten(distance: Floats, a: int, via: int, b: int) -> None:
    for k in range(len(distance)):
        distance[a, b, k] = min(distance[a, b, k], distance[a, via, k] + distance[via, b, k])


@approximate_kernel
def sort_by_witness(distance: Floats, direct: Floats, worker: int, workers: int) -> None:
    """Copy the distances to `direct[k, i, j]`."""
    n = len(distance)
    for i in range(worker * n // workers, (worker + 1) * n // workers):
        for k in range(n):
            for j in range(n):
                direct[k, i, j] = distance[i, j, k]


@approximate_kernel
def transfer_witnesses(
    graph: Subgraph, choices: int, seed: int, distance: Floats, direct: Floats, witnesses: Ints
) -> None:
    """Put bounds in `distance[k, i, j]` that are tighter than the direct ones.

    If k is under the ancestor of i and j, and c is not, then i and j are under that of c and k.
    So d(i, j; k) may be replaced by d(i, j; c) + d(c, k; i), here for some neighbours c of k.
    """
    n, neighbors, degree = len(direct), graph.neighbors, graph.degree
    hop = np.empty(n, np.float32)
    for k in witnesses:
        for i in range(n):
            for j in range(n):
                distance[k, i, j] = direct[k, i, j]
        for choice in range(min(choices, degree[k])):
            c = neighbors[k, (seed * choices + choice) % degree[k]]
            for i in range(n):
                hop[i] = direct[i, c, k]
            for i in range(n):
                own = hop[i]
                for j in range(n):
                    distance[k, i, j] = min(distance[k, i, j], direct[c, i, j] + min(own, hop[j]))
