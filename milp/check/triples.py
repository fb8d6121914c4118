"""The rule `triples`: a tree joins one pair of each triple first (docs/certificate-triples.md)."""

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require

PAIR_LIMIT = 2**27


def lower_bound(graph: Graph, proof: Arrays) -> int:
    n, _, _, weights = graph
    require(proof["triangles"].tolist() in ([0], [1]), "triangles must be one number, 0 or 1")
    ends = np.concatenate([graph.tails, graph.heads])
    degree = np.bincount(ends, minlength=n)
    # At each vertex, a pair is the lesser in one wedge for each pair that ranks before it.
    twice = np.tile(weights, 2)
    order = np.lexsort((-twice, ends))
    ends, twice = ends[order], twice[order]
    rank = np.arange(len(ends)) - (np.cumsum(degree) - degree)[ends]
    wedges = twice * np.where(twice > 0, rank, rank + n - 1 - degree[ends])
    if not proof["triangles"][0]:
        return 2 * int(weights.sum()) - (-2 * int(wedges.sum()) // 3)
    edges = np.minimum(2 * weights, n * weights)
    return int(edges.sum()) + int(wedges[twice > 0].sum()) - _triangles(graph, degree)


def _triangles(graph: Graph, degree: Ints) -> int:
    """Over triangles whose weights have one sign, the sum of the weight nearest to zero."""
    place = np.argsort(np.argsort(degree, kind="stable"))
    low, high = np.sort([place[graph.tails], place[graph.heads]], axis=0)
    order = np.lexsort((high, low))
    low, high, weights = low[order], high[order], graph.weights[order]
    keys = low * graph.n + high
    following = np.searchsorted(low, low, side="right") - np.arange(len(low)) - 1
    require(following.sum() <= PAIR_LIMIT, "the graph has too many triangles to check")
    # A triangle is met once, as two edges from its lowest vertex that lie `step` apart.
    total, first = 0, np.arange(len(low))
    for step in range(1, int(following.max(initial=0)) + 1):
        first = first[following[first] >= step]
        closing = high[first] * graph.n + high[first + step]
        third = np.searchsorted(keys, closing).clip(max=len(keys) - 1)
        sides = np.array([weights[first], weights[first + step], weights[third]])
        nearest = sides.min(axis=0).clip(min=0) + sides.max(axis=0).clip(max=0)
        total += int(nearest[keys[third] == closing].sum())
    return total
