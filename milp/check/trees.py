"""Trees as parent arrays: the leaves first, each parent after its children, −1 at the root."""

import math

import numpy as np

from milp.check.common import Floats, Ints
from milp.check.units import as_decimals, plain_number

# Real vertex weights are added up as integers, with this many bits for the largest.
REAL_BITS = 100


def leaf_count(parent: Ints) -> int:
    return int(parent[:-1].min(initial=len(parent)))


def sums_below(parent: Ints, values: list[int]) -> list[int]:
    """For each node, the sum of its leaves' values."""
    sums = values + [0] * (len(parent) - len(values))
    for node, above in enumerate(parent[:-1].tolist()):
        sums[above] += sums[node]
    return sums


def sizes(parent: Ints) -> Ints:
    return np.array(sums_below(parent, [1] * leaf_count(parent)))


def least_leaves(parent: Ints) -> Ints:
    least = list(range(len(parent)))
    for node, above in enumerate(parent[:-1].tolist()):
        least[above] = min(least[above], least[node])
    return np.array(least)


def ancestors(parent: Ints, u: Ints, v: Ints) -> Ints:
    """The lowest common ancestor of each pair of distinct leaves.

    The merges are replayed in a union-find forest, which stays shallow as the smaller set goes
    under the larger. Two leaves are joined by the latest link on the path between them.
    """
    n = leaf_count(parent)
    children = np.argsort(parent[:-1], kind="stable")
    merged_at = parent[children]
    leader, size = list(range(n)) + [-1] * (len(parent) - n), [1] * n
    links, moments = list(range(n)), [len(parent)] * n
    for moment, (child, node) in enumerate(zip(children.tolist(), merged_at.tolist(), strict=True)):
        large, small = leader[child], leader[node]
        if small >= 0:
            if size[small] > size[large]:
                small, large = large, small
            links[small], moments[small] = large, moment
            size[large] += size[small]
        leader[node] = large
    link, linked = np.array(links), np.array(moments)
    latest, pairs = np.zeros(len(u), np.int64), np.arange(len(u))
    while len(pairs):
        latest[pairs] = np.minimum(linked[u], linked[v])
        u_first = linked[u] < linked[v]
        u, v = np.where(u_first, link[u], u), np.where(u_first, v, link[v])
        apart = u != v
        u, v, pairs = u[apart], v[apart], pairs[apart]
    return merged_at[latest]


def cost(parent: Ints, ancestor: Ints, weights: Floats, vertex_weights: Floats) -> float:
    """Σ weight × the vertex weight under the edge's ancestor. It is exact for short decimals."""
    edges, vertices = as_decimals(weights), as_decimals(vertex_weights)
    if vertices is None:
        exponent = REAL_BITS - math.frexp(vertex_weights.max())[1]
        sums = sums_below(parent, list(map(int, np.ldexp(vertex_weights, exponent).tolist())))
        return math.fsum(weights * np.ldexp(np.array(sums, float), -exponent)[ancestor])
    sums = sums_below(parent, vertices.counts.tolist())
    if edges is None:
        return math.fsum(weights * np.array(sums, float)[ancestor]) * float(vertices.unit)
    fits = sums[-1] * (np.abs(edges.counts).sum(dtype=float) + 1) < 2**62
    kind = np.int64 if fits else object
    total = int(edges.counts.astype(kind) @ np.array(sums, kind)[ancestor])
    return plain_number(total * edges.unit * vertices.unit)


def parted_pair(parent: Ints, required: Ints) -> tuple[int, int] | None:
    """Two leaves that the tree joins in a larger cluster than `required` does, if it lacks one.

    Say that the children of a required node are clusters. Then so is the node, unless it takes a
    larger cluster to join the least leaf of some child with the node's own.
    """
    least, node = least_leaves(required), required[:-1]
    others = least[:-1] != least[node]
    u, v, node = least[node][others], least[:-1][others], node[others]
    parted = np.flatnonzero(sizes(parent)[ancestors(parent, u, v)] > sizes(required)[node])
    if not len(parted):
        return None
    lowest = parted[node[parted].argmin()]
    return int(u[lowest]), int(v[lowest])


def renumbered(parent: Ints, number: Ints) -> Ints:
    """The same tree with leaf v as `number[v]`, and its inner nodes by size and then least leaf."""
    n = len(number)
    moved = parent.copy()
    moved[number] = parent[:n]
    order = np.lexsort((least_leaves(moved), sizes(moved)))
    return np.append(np.argsort(order)[moved[order[:-1]]], -1)
