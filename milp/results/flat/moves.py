"""Moving single vertices to the neighbouring cluster that gains most by them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from milp.core.arrays import Flags, Floats, Ints
from milp.graphs.adjacency import plain
from milp.runtime.compiler import helper, kernel

UNPLACED = -1
# In place of a resolution: judge by normalized cut, which does not let a cluster die.
NORMALIZED_CUT = 0.0
# The moves end after as much work as this many passes over the graph.
_PASSES = 10


class _Clusters(NamedTuple):
    size: Ints
    volume: Floats
    # The weight of the arcs inside, and of those from the vertex in hand.
    inside: Floats
    link: Floats


class _Queue(NamedTuple):
    """A ring of the vertices to look at, each at most once."""

    vertices: Ints
    holds: Flags


def moved(graph: csr_array, degrees: Floats, labels: Ints, resolution: float) -> Ints:
    """The labels after moves that raise the modularity at this resolution.

    An unplaced vertex joins a cluster as soon as one attracts it.
    """
    labels, count = np.array(labels, np.int64), labels.max() + 1
    placed = labels != UNPLACED
    tails = np.repeat(labels, np.diff(graph.indptr))
    inner = (tails == labels[graph.indices]) & (tails != UNPLACED)
    clusters = _Clusters(
        np.bincount(labels[placed], minlength=count),
        np.bincount(labels[placed], degrees[placed], count).astype(float),
        np.bincount(tails[inner], graph.data[inner], count).astype(float),
        np.zeros(count),
    )
    queue = _Queue(np.arange(len(labels)), np.ones(len(labels), bool))
    arcs = plain(graph.indptr), plain(graph.indices), graph.data
    _move(*arcs, degrees, labels, clusters, queue, resolution / degrees.sum())
    return labels


@kernel
def _move(
    start: Ints,
    head: Ints,
    weight: Floats,
    degrees: Floats,
    labels: Ints,
    clusters: _Clusters,
    queue: _Queue,
    chance: float,
) -> None:
    n = len(labels)
    front, back, work = 0, n, 0
    while front < back and work < _PASSES * (len(head) + n):
        vertex = queue.vertices[front % n]
        queue.holds[vertex] = False
        own, degree = labels[vertex], degrees[vertex]
        arcs = range(start[vertex], start[vertex + 1])
        front, work = front + 1, work + 1 + len(arcs)
        if own != UNPLACED and chance == NORMALIZED_CUT and clusters.size[own] == 1:
            continue
        for arc in arcs:
            if labels[head[arc]] != UNPLACED:
                clusters.link[labels[head[arc]]] += weight[arc]

        best, best_gain = own, -np.inf
        if own != UNPLACED:
            _add(clusters, own, degree, -1)
            best_gain = _gain(clusters, own, degree, chance)
        for arc in arcs:
            other = labels[head[arc]]
            if other != UNPLACED and clusters.link[other] > 0:
                gain = _gain(clusters, other, degree, chance)
                if gain > best_gain:
                    best, best_gain = other, gain
        if best != UNPLACED:
            _add(clusters, best, degree, 1)
        labels[vertex] = best

        for arc in arcs:
            neighbor = head[arc]
            if labels[neighbor] != UNPLACED:
                clusters.link[labels[neighbor]] = 0
            if best != own and labels[neighbor] != best and not queue.holds[neighbor]:
                queue.vertices[back % n], queue.holds[neighbor] = neighbor, True
                back += 1


@helper
def _add(clusters: _Clusters, cluster: int, degree: float, sign: int) -> None:
    clusters.size[cluster] += sign
    clusters.volume[cluster] += sign * degree
    clusters.inside[cluster] += sign * 2 * clusters.link[cluster]


@helper
def _gain(clusters: _Clusters, cluster: int, degree: float, chance: float) -> float:
    """By chance, two sets of volumes a and b would be linked by a weight of `chance` × a × b."""
    link, volume = clusters.link[cluster], clusters.volume[cluster]
    if chance != NORMALIZED_CUT:
        return link - chance * degree * volume
    # The normalized cut is the number of clusters, less the sum of their inside / volume.
    inside = clusters.inside[cluster]
    return (inside + 2 * link) / (volume + degree) - (inside / volume if volume > 0 else 0.0)
