"""The rule `triples`: a tree joins one pair of each triple first (docs/certificate-triples.md)."""

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require, within

PAIR_LIMIT = 2**27


def lower_bound(graph: Graph, proof: Arrays) -> int:
    with_triangles = within(proof.read("triangles", 1), 0, 2, "triangles")[0]
    wedges, pi = _wedges(graph), graph.vertex_weights
    if with_triangles:
        return graph.edge_bound() + int(wedges[wedges > 0].sum()) - _triangles(graph)
    own_ends = int(graph.weights @ (pi[graph.tails] + pi[graph.heads]))
    return own_ends - (-2 * int(wedges.sum()) // 3)


def _wedges(graph: Graph) -> Ints:
    """For each edge at each end, the value of the wedges there in which it is the lesser.

    Those are the wedges with the vertices that rank before it, by weight / π of the far end.
    """
    at = np.concatenate([graph.tails, graph.heads])
    pi = graph.vertex_weights[np.concatenate([graph.heads, graph.tails])]
    weight = np.tile(graph.weights, 2)
    # Two ratios that differ do so by more than 2⁻⁵² after this scaling, so the order is exact.
    whole, rest = np.divmod(weight * graph.total, pi)
    order = np.lexsort((-rest / pi, -whole, at))
    at, pi, weight = at[order], pi[order], weight[order]
    running, start = np.append(0, pi.cumsum()), np.searchsorted(at, np.arange(graph.n + 1))
    before = running[:-1] - running[start[at]]
    # Missing edges weigh 0, so they rank before the negative ones.
    strangers = graph.total - graph.vertex_weights - np.diff(running[start])
    return weight * np.where(weight > 0, before, before + strangers[at])


def _triangles(graph: Graph) -> int:
    """Over triangles whose weights have one sign, the sum of the term nearest to zero."""
    degree = np.bincount(np.concatenate([graph.tails, graph.heads]), minlength=graph.n)
    by_degree = np.argsort(degree, kind="stable")
    place, pi = np.argsort(by_degree), graph.vertex_weights[by_degree]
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
        closed = keys[third] == closing
        uv, uw, vw = first[closed], first[closed] + step, third[closed]
        terms = weights[np.array([uv, uw, vw])] * pi[np.array([high[uw], high[uv], low[uv]])]
        total += int((terms.min(axis=0).clip(min=0) + terms.max(axis=0).clip(max=0)).sum())
    return total
