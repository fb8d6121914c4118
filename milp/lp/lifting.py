"""From sketches, whose terms are on any pairs of vertices, to rows on the graph's edges.

A sketch is a kind, then its terms, then -1. Each term gives way to a piece whose sum is at least
as large for every tree: a walk between the pair, or two walks by way of another witness.
"""

from functools import partial

import numpy as np

from milp.core.arrays import Floats, Integer, Ints
from milp.lp.rows import (
    DETOUR,
    MARK_SHIFT,
    MAX_TERMS,
    NEW_PIECE,
    SAME_WALK,
    SECOND_WALK,
    Rows,
    blank_rows,
    joined_rows,
    pack,
    unpack,
)
from milp.lp.subgraph import Subgraph
from milp.runtime.compiler import approximate_kernel, helper, kernel
from milp.runtime.threads import Lanes

TIE = np.float32(1e-5)


def with_routed(
    rows: Rows,
    sketches: list[Ints],
    graph: Subgraph,
    z: Floats,
    toll: float,
    distance: Floats,
    direct: Floats,
    lanes: Lanes,
) -> Rows:
    """The rows, and those of each lane's sketches that are new."""
    most = len(rows.kind) + sum(map(len, sketches)) // 4
    seen = np.zeros(2 << most.bit_length(), np.int32)
    lanes.map(partial(_note_rows, rows, graph.edge, seen))

    def routed(lane: int, _: int) -> Rows:
        own = sketches[lane]
        kind, start, term, multiplier = new = blank_rows(len(own) // 4, 3 * len(own) + 999)
        count = _route(new, own, graph, z, toll, distance, direct, seen)
        return Rows(kind[:count], start[: count + 1], term[: start[count]], multiplier[:count])

    return joined_rows([rows, *lanes.map(routed)])


@kernel
def _note_rows(rows: Rows, edge: Ints, seen: Ints, lane: int, lanes: int) -> None:
    for r in range(lane, len(rows.kind), lanes):
        _is_new(rows.term, rows.start[r], rows.start[r + 1], edge, seen)


@approximate_kernel
def _route(
    rows: Rows,
    sketches: Ints,
    graph: Subgraph,
    z: Floats,
    toll: float,
    distance: Floats,
    direct: Floats,
    seen: Ints,
) -> int:
    term, edge, neighbors, degree = rows.term, graph.edge, graph.neighbors, graph.degree
    count = place = 0
    while place < len(sketches) and rows.start[count] + MAX_TERMS <= len(term):
        kind, first = sketches[place], np.int64(rows.start[count])
        end, full, place = first, first + MAX_TERMS, place + 1
        if kind == DETOUR:
            term[end], end, place = sketches[place], end + 1, place + 1
        while sketches[place] >= 0:
            i, j, k = unpack(sketches[place])
            c, shortest = k, direct[k, i, j] - TIE
            if distance[k, i, j] < shortest:
                for choice in range(degree[k]):
                    other = neighbors[k, choice]
                    length = direct[other, i, j] + min(direct[i, k, other], direct[j, k, other])
                    if length < shortest:
                        c, shortest = other, length
            end = _walk(
                i, j, c, NEW_PIECE, edge, neighbors, degree, z, toll, direct, term, end, full
            )
            if c != k:
                nearer = i if direct[i, k, c] < direct[j, k, c] else j
                end = _walk(
                    c,
                    k,
                    nearer,
                    SECOND_WALK,
                    edge,
                    neighbors,
                    degree,
                    z,
                    toll,
                    direct,
                    term,
                    end,
                    full,
                )
            place += 1
        place += 1
        if end < full and _is_new(term, first, end, edge, seen):
            rows.kind[count], rows.start[count + 1] = kind, end
            count += 1
    return count


@helper
def _walk(
    here: int,
    goal: int,
    k: int,
    mark: int,
    edge: Ints,
    neighbors: Ints,
    degree: Ints,
    z: Floats,
    toll: float,
    direct: Floats,
    term: Ints,
    end: Integer,
    full: Integer,
) -> Integer:
    """Append a shortest walk under witness k. Returns the new end, which is `full` if cut short."""
    while here != goal and end < full:
        step, left = goal, direct[k, goal, here] + TIE - toll
        if edge[here, goal] < 0 or z[edge[here, goal], k] > left:
            for choice in range(degree[here]):
                step = neighbors[here, choice]
                if z[edge[here, step], k] + direct[k, goal, step] <= left:
                    break
        term[end] = mark << MARK_SHIFT | pack(here, step, k)
        here, end, mark = step, end + 1, SAME_WALK
    return end


@helper
def _is_new(term: Ints, first: Integer, end: Integer, edge: Ints, seen: Ints) -> bool:
    """Note a row by a hash that ignores order and direction. A clash loses or repeats a row."""
    key = 0
    for t in range(first, end):
        a, b, k = unpack(term[t])
        mixed = (edge[a, b] * 1024 + k + 1) * 0x2545F4914F6CDD1D
        key += (mixed ^ mixed >> 29) * 0x1B873593CC9E2D51
    slot, mark = key >> 20 & (len(seen) - 1), key >> 34 | 1
    known = seen[slot] == mark
    seen[slot] = mark
    return not known
