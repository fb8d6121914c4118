"""The rule `path`: the optimum of a weighted path, recomputed over its intervals.

Every cluster of an optimal tree is connected, and so is an interval of the path.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from milp.check.common import Arrays, Graph, require, within

MAX_VERTICES = 2048


def lower_bound(graph: Graph, proof: Arrays) -> int:
    n = graph.n
    require(2 <= n <= MAX_VERTICES, "the graph's size is out of the rule's range")
    place = within(proof.read("place", n), 0, n, "a place")
    require(np.bincount(place) == 1, "two vertices have one place")
    steps = (abs(place[graph.tails] - place[graph.heads]) == 1) & (graph.weights > 0)
    require(len(steps) == n - 1 and steps.all(), "the graph is not that path")
    link = np.zeros(n - 1, np.int64)
    link[np.minimum(place[graph.tails], place[graph.heads])] = graph.weights
    before = np.append(0, graph.vertex_weights[place.argsort()].cumsum())
    # The optimum of s vertices from place i on is starting[s, i], and up to place j, ending[s, j].
    starting, ending = np.zeros((2, n + 1, n), np.int64)
    for size in range(2, n + 1):
        count, weight = n - size + 1, before[size:] - before[:-size]
        # Row s − 1 has the splits that put s vertices on the left.
        totals = sliding_window_view(link, count) * weight
        totals += starting[1:size, :count]
        totals += ending[size - 1 : 0 : -1, size - 1 :]
        starting[size, :count] = ending[size, size - 1 :] = totals.min(0)
    return int(starting[n, 0])
