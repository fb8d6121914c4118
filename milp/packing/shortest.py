"""Shortest legs from one group to LANES others at once, one in each lane of a vector.

In the lane of group K, an edge is as long as its least variable among K and the row's other
groups. Those others are the same in all lanes, so their least is one number, the edge's cap.
Distances come from a few passes of Bellman and Ford's, in breadth-first order. They may be too
long, which only hides a row: any walk makes a valid one.
"""

from typing import NamedTuple

import numpy as np

from milp.check.walks import MAX_STEPS, WHOLE
from milp.core.arrays import Flags, Floats, Integer, Ints
from milp.graphs.adjacency import Adjacency
from milp.packing.groups import Fans, Groups
from milp.packing.rows import DOWNWARD, FAN, FIRST_STEP, VARIABLE, Rows, variable
from milp.runtime.compiler import approximate_kernel, inlined, kernel
from milp.runtime.vectors import LANES, fill_row, relax


class Network(NamedTuple):
    """`graph` has edge numbers in place of weights.

    `length[block, e, lane]` is z[e, K] in small integers, plus a penalty of at least 1, and
    `fan_length[block, v, lane]` is the length of v's fan under K. Their largest value, `far`, is
    more than a row's 1, which is `unit`.
    """

    graph: Adjacency
    groups: Groups
    fans: Fans
    length: Ints
    fan_length: Ints
    unit: int
    far: int


class Sources(NamedTuple):
    """Searches that are ready to run, one in each slot, for rows that hold `group` and `other`.

    Slot s starts from the vertices `origin[first[s]:first[s + 1]]`. They are the members of its
    group if `from_group[s]`. It has the `arcs[s]` arcs `arc[s, i]` = (tail, head, edge), with those
    into v from `into[s, v, 0]` up to `into[s, v, 1]`. Edge e has the cap `cap[s, e]`, which is its
    length under the other group if `by_other[s, e]`. The next search will have the caps `next_cap`.
    """

    group: Ints
    other: Ints
    from_group: Flags
    first: Ints
    origin: Ints
    arcs: Ints
    arc: Ints
    into: Ints
    cap: Ints
    next_cap: Ints
    by_other: Flags


class Source(NamedTuple):
    """A search from a group, or else from some vertices, for rows that hold both groups."""

    group: int
    other: int
    vertices: Ints | None = None


class Settings(NamedTuple):
    """How rows are looked for in one round.

    A walk may turn back towards its source `returns` times. A row is taken if it is violated by
    `margin`. Its terms then grow by `lengthening`, which steers the rows that follow elsewhere.
    """

    returns: int
    margin: int
    lengthening: int


@approximate_kernel
def measure(network: Network, block: int, level: Floats, penalty: float) -> None:
    """Take one block's lengths from its levels."""
    length, fans = network.length[block].reshape(-1), network.fans
    unit, far = np.float32(network.unit), np.float32(network.far)
    least = np.float32(max(1, penalty * network.unit) + 0.5)
    for j in range(len(length)):
        length[j] = np.int32(min(max(level[j], np.float32(0)) * unit + least, far))
    total = np.empty(LANES, np.float32)
    for v in range(len(fans.first) - 1 if len(fans.edge) else 0):
        for lane in range(LANES):
            total[lane] = 0.5
        for t in range(fans.first[v], fans.first[v + 1]):
            share, first = np.float32(fans.share[t] / WHOLE), np.uint64(fans.edge[t] * LANES)
            for lane in range(np.uint64(LANES)):
                total[lane] += share * np.float32(length[first + lane])
        for lane in range(LANES):
            network.fan_length[block, v, lane] = np.int32(min(total[lane], far))


def prepared(network: Network, wanted: list[Source]) -> Sources:
    slots, n, m = len(wanted), network.graph.n, network.length.shape[1]
    first, members = network.groups.first, network.groups.members
    origins = [
        members[first[group] : first[group + 1]] if vertices is None else vertices
        for group, _, vertices in wanted
    ]
    sources = Sources(
        group=np.array([source.group for source in wanted], np.int64),
        other=np.array([source.other for source in wanted], np.int64),
        from_group=np.array([source.vertices is None for source in wanted], np.bool_),
        first=np.cumsum([0, *map(len, origins)]),
        origin=np.concatenate([members[:0], *origins]),
        arcs=np.empty(slots, np.int64),
        arc=np.empty((slots, m + 1, 3), np.uint32),
        into=np.empty((slots, n, 2), np.uint32),
        cap=np.empty((slots, m), network.length.dtype),
        next_cap=np.empty((slots, m), network.length.dtype),
        by_other=np.empty((slots, m), np.bool_),
    )
    queue, rank = np.empty(n + 1, np.uint32), np.empty(n, np.uint32)
    _prepare(network, network.length.reshape(-1), sources, queue, rank)
    return sources


@kernel
def _prepare(network: Network, length: Ints, sources: Sources, queue: Ints, rank: Ints) -> None:
    m = network.length.shape[1]
    for slot in range(len(sources.group)):
        own = np.uint64(variable(0, sources.group[slot], m))
        others = np.uint64(variable(0, sources.other[slot], m))
        for e in range(m):
            sources.by_other[slot, e] = length[others] < length[own]
            sources.next_cap[slot, e] = min(length[own], length[others])
            own, others = own + np.uint64(LANES), others + np.uint64(LANES)
        origins = sources.origin[sources.first[slot] : sources.first[slot + 1]]
        arc, into = sources.arc[slot], sources.into[slot]
        sources.arcs[slot] = _order_arcs(network.graph, origins, queue, rank, arc, into)


@inlined
def _order_arcs(
    graph: Adjacency, origins: Ints, queue: Ints, rank: Ints, arc: Ints, into: Ints
) -> Integer:
    """Direct each edge from the end that a breadth-first search reaches first, and count them."""
    (start, head, edge), unseen = graph, np.uint32(len(rank))
    for v in range(len(rank)):
        rank[v] = unseen
    queued = done = count = np.uint64(0)
    for v in origins:
        queue[queued], rank[v] = v, queued
        queued += np.uint64(1)
    while done < queued:
        v = queue[done]
        into[v, 0] = count
        # Each entry is written in any case and kept by a count, since a branch would be guesswork.
        for a in range(np.uint64(start[v]), np.uint64(start[v + 1])):
            u, known = head[a], np.uint64(rank[head[a]])
            arc[count, 0], arc[count, 1], arc[count, 2] = u, v, edge[a]
            count += np.uint64(known < done)
            queue[queued], rank[u] = u, min(known, queued)
            queued += np.uint64(known == unseen)
        into[v, 1] = count
        done += np.uint64(1)
    return np.int64(count)


@inlined
def search(
    network: Network, sources: Sources, slot: int, block: int, returns: int, distance: Ints
) -> None:
    """Fill in distance[v, lane]. A walk may turn back towards the source that many times."""
    arcs = sources.arcs[slot]
    length, arc, cap = network.length[block], sources.arc[slot], sources.cap[slot]
    for e in range(len(cap)):
        cap[e] = sources.next_cap[slot, e]
    for v in range(len(distance)):
        fill_row(distance, v, network.far)
    for v in sources.origin[sources.first[slot] : sources.first[slot + 1]]:
        for lane in range(LANES):
            distance[v, lane] = network.fan_length[block, v, lane] * sources.from_group[slot]
    for turn in range(1 + returns):
        for i in range(arcs - 1 if turn else -1, -1, -1):
            tail, head, e = arc[np.uint64(i), 0], arc[np.uint64(i), 1], arc[np.uint64(i), 2]
            relax(distance, tail, head, length, e, cap[e])
        for i in range(arcs):
            relax(distance, arc[i, 1], arc[i, 0], length, arc[i, 2], cap[arc[i, 2]])


@inlined
def nearest_member(
    network: Network, distance: Ints, lane: Integer, group: Integer, witness: Integer
) -> tuple[Integer, Integer]:
    """Where a shortest leg enters a group, and its length with the fan there, under a witness."""
    groups = network.groups
    nearest, shortest = -1, network.far
    for i in range(groups.first[group], groups.first[group + 1]):
        v = groups.members[i]
        total: Integer = np.int64(distance[v, lane])
        if len(network.fans.edge):
            total += np.int64(network.fan_length[witness // LANES, v, witness % LANES])
        if total < shortest:
            nearest, shortest = v, total
    return nearest, shortest


@inlined
def write_leg(
    network: Network,
    sources: Sources,
    slot: int,
    settings: Settings,
    distance: Ints,
    target: Integer,
    v: Integer,
    fan_witness: Integer,
    rows: Rows,
    end: Integer,
) -> Integer:
    """Append v's fan, and the way back from v in the target's lane.

    Returns the new end of the terms. That is -1 if it was so before, or the leg cannot be had.
    """
    if end < 0:
        return -1
    block, lane = target // LANES, np.uint64(target % LANES)
    first = end = _write_fan(network, v, fan_witness, rows, end)
    here = np.uint64(v)
    while not _is_origin(network, sources, slot, distance, here, block, lane):
        before, e = _step_back(network, sources, slot, distance, here, block, lane)
        if before == here or end - first == MAX_STEPS:
            return -1
        rows.term[end] = np.int64(e) | DOWNWARD * (here > before) | FIRST_STEP * (end == first)
        here, end = before, end + 1
    if end == first:
        return -1
    for t in range(first, end):
        marks, e = rows.term[t] & ~VARIABLE, rows.term[t] & VARIABLE
        near_source = 2 * (t - first) + ((e ^ target) & 1) >= end - first
        chosen = choose_variable(network, sources, slot, e, target, near_source, settings)
        rows.term[t] = marks | chosen
        if len(rows.share):
            rows.share[t] = WHOLE
    if not sources.from_group[slot]:
        return end
    return _write_fan(network, np.int64(here), target, rows, end)


@inlined
def _is_origin(
    network: Network,
    sources: Sources,
    slot: int,
    distance: Ints,
    v: Integer,
    block: Integer,
    lane: Integer,
) -> bool:
    """Whether a shortest walk to v begins there, and not at another member of the group."""
    if not sources.from_group[slot] or network.groups.of[v] != sources.group[slot]:
        return bool(distance[v, lane] == 0)
    return bool(distance[v, lane] >= network.fan_length[block, v, lane])


@inlined
def choose_variable(
    network: Network,
    sources: Sources,
    slot: int,
    e: Integer,
    target: Integer,
    target_wins_tie: bool,
    settings: Settings,
) -> Integer:
    """The shorter of an edge's variable in the target's lane and that of its cap, lengthened."""
    block, lane, m = target // LANES, target % LANES, network.length.shape[1]
    own: Integer = np.int64(network.length[block, e, lane])
    cap = np.int64(sources.cap[slot, e])
    if own < cap + target_wins_tie:
        network.length[block, e, lane] = min(network.far, own + settings.lengthening)
        return variable(e, target, m)
    longer: Integer = np.int64(sources.next_cap[slot, e]) + settings.lengthening
    sources.next_cap[slot, e] = min(network.far, longer)
    return capping_variable(sources, slot, e)


@inlined
def capping_variable(sources: Sources, slot: int, e: Integer) -> Integer:
    witness = sources.other[slot] if sources.by_other[slot, e] else sources.group[slot]
    return variable(e, witness, sources.cap.shape[1])


@inlined
def _step_back(
    network: Network,
    sources: Sources,
    slot: int,
    distance: Ints,
    v: Integer,
    block: Integer,
    lane: Integer,
) -> tuple[Integer, Integer]:
    """The neighbour before v on a shortest walk, and the edge between them, or v if none is."""
    length, cap, arc = network.length[block], sources.cap[slot], sources.arc[slot]
    graph, reached = network.graph, np.int64(distance[v, lane])
    # A hub has few arcs from earlier vertices, and mostly one of them will do.
    for i in range(np.uint64(sources.into[slot, v, 0]), np.uint64(sources.into[slot, v, 1])):
        u, e = np.uint64(arc[i, 0]), np.uint64(arc[i, 2])
        if np.int64(distance[u, lane]) + np.int64(min(length[e, lane], cap[e])) <= reached:
            return u, e
    # Another thread may have lengthened the arc since, so take the best of those that go down.
    best, best_edge, shortest = v, np.uint64(0), 2 * network.far
    for a in range(np.uint64(graph.start[v]), np.uint64(graph.start[v + np.uint64(1)])):
        u, e = np.uint64(graph.head[a]), np.uint64(graph.weight[a])
        total: Integer = np.int64(distance[u, lane]) + np.int64(min(length[e, lane], cap[e]))
        if total < shortest and distance[u, lane] < reached:
            best, best_edge, shortest = u, e, total
            if total <= reached:
                break
    return best, best_edge


@inlined
def _write_fan(network: Network, v: Integer, witness: Integer, rows: Rows, end: Integer) -> int:
    fans, m = network.fans, network.length.shape[1]
    for t in range(fans.first[v], fans.first[v + 1]):
        rows.term[end], rows.share[end] = FAN | variable(fans.edge[t], witness, m), fans.share[t]
        end += 1
    return end
