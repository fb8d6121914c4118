"""Shortest paths under the lengths z[·, k], for every witness k at once, and rows routed on them."""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.kernels.compiler import approximate_kernel, kernel
from milp.kernels.rows import DETOUR, MAX_TERMS, Rows, blank_rows, pack, unpack
from milp.kernels.subgraph import Subgraph

FAR = np.float32(1e3)


def elimination_order(graph: Subgraph) -> tuple[Ints, Ints, Ints]:
    """Vertices by least degree, each with the neighbours it has, fill included, when it goes."""
    n = len(graph.degree)
    order, later = np.empty(n, np.int32), np.empty((n, n), np.int32)
    degree = graph.degree.copy()
    _eliminate(graph.edge >= 0, degree, np.zeros(n, np.bool_), order, later)
    return order, later, degree


@kernel
def _eliminate(linked: Ints, degree: Ints, gone: Ints, order: Ints, later: Ints) -> None:
    n = len(order)
    for turn in range(n):
        v = -1
        for u in range(n):
            if not gone[u] and (v < 0 or degree[u] < degree[v]):
                v = u
        order[turn], gone[v] = v, True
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
    edge: Ints, z: Floats, toll: float, order: Ints, later: Ints, degree: Ints, distance: Floats
) -> None:
    """distance[i, j, k]: the least sum of z[e, k] + toll over the paths from i to j.

    Elimination does the work of Floyd and Warshall on the fill only, with k as the vector lane.
    """
    n = len(order)
    for i in range(n):
        for j in range(n):
            e = edge[i, j]
            if e >= 0:
                for k in range(n):
                    distance[i, j, k] = z[e, k] + np.float32(toll)
            else:
                for k in range(n):
                    distance[i, j, k] = FAR * (i != j)
    for v in order:
        for i in range(degree[v]):
            for j in range(degree[v]):
                a, b = later[v, i], later[v, j]
                if a != b:
                    _shorten(distance[a, b], distance[v, a], distance[v, b])
    for turn in range(n - 2, -1, -1):
        v = order[turn]
        for target in order[turn + 1 :]:
            for a in later[v, : degree[v]]:
                if a != target:
                    _shorten(distance[v, target], distance[v, a], distance[a, target])
            for k in range(n):
                distance[target, v, k] = distance[v, target, k]


@approximate_kernel
def _shorten(direct: Floats, first_leg: Floats, second_leg: Floats) -> None:
    for k in range(len(direct)):
        direct[k] = min(direct[k], first_leg[k] + second_leg[k])


def with_routed(
    rows: Rows, sketches: Ints, graph: Subgraph, z: Floats, toll: float, distance: Floats
) -> Rows:
    """The rows and, where they are new, the sketches with each pair replaced by a shortest path.

    A sketch is a kind, then terms on any pairs of vertices, then -1. The replacement is valid
    since a witness under the ancestor of i and j is under that of some edge on any path between.
    """
    count, terms = len(rows.kind), len(rows.term)
    grown = blank_rows(count + len(sketches), terms + 12 * len(sketches) + MAX_TERMS)
    for old, new in zip(rows, grown, strict=True):
        new[: len(old)] = old
    seen = np.zeros(4 << len(grown.kind).bit_length(), np.int32)
    count = _route(grown, count, sketches, graph, z, toll, distance, seen)
    kind, start, term, multiplier = grown
    return Rows(kind[:count], start[: count + 1], term[: start[count]], multiplier[:count])


@approximate_kernel
def _route(
    rows: Rows,
    count: int,
    sketches: Ints,
    graph: Subgraph,
    z: Floats,
    toll: float,
    distance: Floats,
    seen: Ints,
) -> int:
    for r in range(count):
        _is_new(rows.term, rows.start[r], rows.start[r + 1], graph.edge, seen)
    for s in range(len(sketches)):
        first = end = rows.start[count]
        full = first + MAX_TERMS
        if full > len(rows.term):
            break
        place = 1
        while sketches[s, place] >= 0:
            here, goal, k = unpack(sketches[s, place])
            as_given = place == 1 and sketches[s, 0] == DETOUR
            while here != goal and end < full:
                step, e = goal, graph.edge[here, goal]
                if not as_given and (e < 0 or z[e, k] + toll > distance[here, goal, k] + 1e-5):
                    shortest = 2 * FAR
                    for i in range(graph.degree[here]):
                        u = graph.neighbors[here, i]
                        length = z[graph.edge[here, u], k] + distance[goal, u, k]
                        if length < shortest:
                            shortest, step = length, u
                rows.term[end] = pack(here, step, k)
                here, end = step, end + 1
            place += 1
        if end < full and _is_new(rows.term, first, end, graph.edge, seen):
            rows.kind[count], rows.start[count + 1] = sketches[s, 0], end
            count += 1
    return count


@kernel
def _is_new(term: Ints, first: int, end: int, edge: Ints, seen: Ints) -> bool:
    """Note a row by a hash that ignores order and direction. A clash only loses or repeats a row."""
    key = 0
    for t in range(first, end):
        a, b, k = unpack(term[t])
        mixed = (edge[a, b] * 1024 + k + 1) * 0x2545F4914F6CDD1D
        key += (mixed ^ mixed >> 29) * 0x1B873593CC9E2D51
    slot, mark = key >> 20 & (len(seen) - 1), key >> 34 | 1
    known = seen[slot] == mark
    seen[slot] = mark
    return not known
