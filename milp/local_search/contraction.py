"""Smaller graphs from larger ones: contracting groups of vertices, and choosing what to merge."""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.adjacency import Adjacency
from milp.runtime.compiler import kernel


def contract(graph: Adjacency, group: Ints) -> Adjacency:
    """The graph on groups 0, 1, ..., with weights summed. Vertices of group −1 are dropped."""
    members = np.flatnonzero(group >= 0)
    members = members[np.argsort(group[members], kind="stable")]
    count, arcs = int(group.max()) + 1, int((graph.start[members + 1] - graph.start[members]).sum())
    start, head, weight = small = Adjacency.empty(count, min(arcs, count * count))
    _sum_arcs(graph, group, members, small, np.full(count, -1))
    return Adjacency(start, head[: start[-1]], weight[: start[-1]])


@kernel
def _sum_arcs(
    graph: Adjacency, group: Ints, members: Ints, small: Adjacency, latest_arc: Ints
) -> None:
    arcs = 0
    for vertex in members:
        own = group[vertex]
        for arc in range(graph.start[vertex], graph.start[vertex + 1]):
            other = group[graph.head[arc]]
            if other < 0 or other == own:
                continue
            if latest_arc[other] < small.start[own]:
                latest_arc[other], small.head[arcs], small.weight[arcs] = arcs, other, 0
                arcs += 1
            small.weight[latest_arc[other]] += graph.weight[arc]
        small.start[own + 1] = arcs


@kernel
def merge_densest(
    graph: Adjacency,
    slack: float,
    size: Floats,
    node: Ints,
    leader: Ints,
    parent: Ints,
    joined: int,
) -> int:
    """One round of average linkage, with merges down to `slack` times the greatest density.

    Vertex v is tree node node[v], of weight size[v]. Each merge makes the tree node `joined` and
    counts it up; that count is returned. `leader` ends as the vertex that each one went into.
    """
    greatest = 0.0
    for vertex in range(len(size)):
        for arc in range(graph.start[vertex], graph.start[vertex + 1]):
            greatest = max(greatest, graph.weight[arc] / (size[vertex] * size[graph.head[arc]]))
    grown = joined
    for vertex in range(len(size)):
        if node[vertex] >= grown:
            continue
        best, partner = slack * greatest, -1
        for arc in range(graph.start[vertex], graph.start[vertex + 1]):
            other = leader[graph.head[arc]]
            density = graph.weight[arc] / (size[vertex] * size[other])
            if density > best:
                best, partner = density, other
        if partner >= 0:
            parent[node[vertex]] = parent[node[partner]] = joined
            leader[vertex], node[partner] = partner, joined
            size[partner] += size[vertex]
            joined += 1
    return joined
