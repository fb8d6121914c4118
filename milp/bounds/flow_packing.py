"""Packing spreading flows into a graph's edges, by multiplicative weights.

A flow sends its mass to each vertex of a ball from the centre, along shortest paths. Edges
grow longer as they are loaded, which steers later flows away from them. Lengths only guide the
choice: the bound rests on the integer loads and totals alone.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from milp.core.arrays import Floats, Ints
from milp.graphs.adjacency import Adjacency
from milp.runtime.compiler import kernel

VERTEX = np.dtype(
    [("distance", np.float64)]
    + [(field, np.int32) for field in ("parent", "edge", "flow", "mass")],
    align=True,
)
ENTRY = np.dtype([("distance", np.float64), ("vertex", np.int64)])
TALLY = np.dtype(
    [("radius", np.float64)]
    + [(field, np.int64) for field in ("reached", "amount", "load", "flows", "arcs", "full")]
)
# One flow adds less than 2⁵⁷ to the load, and reaches at most 4 times as much, so every total
# fits in 64 bits.
LOAD_LIMIT = 2**60
# Lengths are single-precision floats, which the caller scales back down.
RADIUS_LIMIT = 1e20
RADIUS_STEP = 0.02
VERTEX_WORK = 12


class Network(NamedTuple):
    """`graph` holds edge numbers for weights. But for masses, the last three are scratch space."""

    graph: Adjacency
    capacity: Ints
    vertices: NDArray[Any]
    heap: NDArray[Any]
    ball: Ints


class Log(NamedTuple):
    """The flows one by one, for a certificate. With arrays of length 0 nothing is written."""

    amounts: Ints
    sizes: Ints
    edges: Ints
    flows: Ints


@kernel
def pack(
    network: Network,
    level: int,
    centres: Ints,
    step: float,
    length: Floats,
    load: Ints,
    tallies: NDArray[Any],
    log: Log,
    work: int,
) -> int:
    """Try the centres in turn until the work is done, and return the work that it took.

    A ball is used if it is within the radius, which drifts so that about half of them are.
    """
    tally, done, misses = tallies[0], 0, 0
    for centre in centres:
        size, mass, radius, effort = _grow_ball(network, level, centre, length, tally.radius)
        done += effort
        if radius < tally.radius:
            tally.radius, misses = max(radius, tally.radius * (1 - RADIUS_STEP * step)), 0
            _route(network, size, mass, step, length, load, tallies, log)
        else:
            misses += 1
            tally.radius *= 1 + RADIUS_STEP * step * misses
        tally.full = tally.load > LOAD_LIMIT or 0 < len(log.edges) <= tally.arcs + size
        if done >= work or tally.full or tally.radius > RADIUS_LIMIT:
            break
    return done


@kernel
def _grow_ball(
    network: Network, level: int, centre: int, length: Floats, limit: float
) -> tuple[int, int, float, int]:
    """Dijkstra's search, up to the ball with the least Σ mass × distance / (its mass − level).

    Returns its size, its mass, that ratio and the work. The ratio is also the ball's radius.
    """
    graph, _, vertices, heap, ball = network
    vertices[centre].distance = 0.0
    heap[0].distance, heap[0].vertex = 0.0, centre
    queued, size, mass, total, radius, work = 1, 0, 0, 0.0, limit, 0
    while queued > 0 and heap[0].distance < radius:
        distance, vertex = heap[0].distance, heap[0].vertex
        queued -= 1
        _sink(heap, queued)
        if distance > vertices[vertex].distance:
            continue
        ball[size] = vertex
        size += 1
        mass += vertices[vertex].mass
        total += vertices[vertex].mass * distance
        if mass > level:
            radius = min(radius, total / (mass - level))
        work += VERTEX_WORK + graph.start[vertex + 1] - graph.start[vertex]
        for arc in range(graph.start[vertex], graph.start[vertex + 1]):
            other, further = vertices[graph.head[arc]], distance + length[graph.weight[arc]]
            if further < min(other.distance, radius):
                other.distance, other.parent, other.edge = further, vertex, graph.weight[arc]
                _rise(heap, queued, further, graph.head[arc])
                queued += 1
    for at in range(queued):
        vertices[heap[at].vertex].distance = math.inf
    for at in range(size):
        vertices[ball[at]].distance, vertices[ball[at]].flow = math.inf, vertices[ball[at]].mass
    return size, mass, radius, work


@kernel
def _rise(heap: NDArray[Any], at: int, distance: float, vertex: int) -> None:
    while at > 0 and heap[(at - 1) >> 1].distance > distance:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at].distance, heap[at].vertex = distance, vertex


@kernel
def _sink(heap: NDArray[Any], last: int) -> None:
    """Drop the least entry: its gap sinks to the bottom, where the last entry fills it."""
    at = 0
    while 2 * at + 2 <= last:
        child = 2 * at + 1
        child += heap[child + 1].distance < heap[child].distance
        heap[at] = heap[child]
        at = child
    _rise(heap, at, heap[last].distance, heap[last].vertex)


@kernel
def _route(
    network: Network,
    size: int,
    mass: int,
    step: float,
    length: Floats,
    load: Ints,
    tallies: NDArray[Any],
    log: Log,
) -> None:
    """Add as much of the ball's flow as fills its tightest edge once.

    The flow starts at the centroid of the shortest-path tree, so each edge feeds its smaller side.
    """
    _, capacity, vertices, _, ball = network
    tally, room = tallies[0], math.inf
    for at in range(size - 1, 0, -1):
        vertex = vertices[ball[at]]
        vertices[vertex.parent].flow += vertex.flow
        if 2 * vertex.flow > mass:
            vertex.flow -= mass
        room = min(room, capacity[vertex.edge] / abs(vertex.flow))
    amount = max(1, int(room))
    if len(log.edges):
        if tally.arcs + size > len(log.edges):
            return
        log.amounts[tally.flows], log.sizes[tally.flows] = amount, size - 1
    for at in range(1, size):
        vertex = vertices[ball[at]]
        added = amount * abs(vertex.flow)
        load[vertex.edge] += added
        tally.load += added
        length[vertex.edge] *= 1 + step * added / capacity[vertex.edge]
        if len(log.edges):
            log.edges[tally.arcs] = vertex.edge
            log.flows[tally.arcs] = vertex.flow if vertex.parent < ball[at] else -vertex.flow
        tally.arcs += 1
    tally.flows += 1
    tally.amount += amount
    tally.reached += amount * mass
