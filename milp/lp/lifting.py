"""Lifting: from candidate cuts, whose terms are on any pairs of vertices, to rows on the edges.

Each added term gives way to a piece whose sum is at least as large for every tree: a walk between
the pair, or two walks by way of another witness.
"""

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.lp.brackets import Transfers
from milp.lp.candidates import END, family_and_least
from milp.lp.distances import Metric
from milp.lp.rows import (
    MAX_TERMS,
    NEW_PIECE,
    SAME_WALK,
    SECOND_WALK,
    Rows,
    coefficient,
    marked,
    pack,
    unpack,
)
from milp.runtime.compiler import inlined, kernel


@kernel
def note_rows(rows: Rows, seen: Ints) -> None:
    for r in range(len(rows.least)):
        _is_new(rows.term, np.int64(rows.start[r]), np.int64(rows.start[r + 1]), seen)


@inlined
def lift(
    candidates: Ints,
    used: int,
    metric: Metric,
    transfers: Transfers,
    seen: Ints,
    rows: Rows,
    count: int,
) -> int:
    """Add to the first `count` rows while there is room. A row that grows too long is dropped."""
    term, place = rows.term, 0
    while place < used and rows.start[count] + MAX_TERMS <= len(term):
        family, least = family_and_least(candidates[place])
        place += 1
        first = np.int64(rows.start[count])
        end: Integer = first
        full = first + MAX_TERMS
        while candidates[place] != END:
            i, j, k = unpack(candidates[place])
            if coefficient(candidates[place]) < 0:
                term[end] = candidates[place]
                end += 1
            else:
                c, nearer = _best_witness(metric, transfers, i, j, k)
                end = _walk(metric, i, j, c, NEW_PIECE, term, end, full)
                end = _walk(metric, c, k, nearer, SECOND_WALK, term, end, full)
            place += 1
        place += 1
        if end < full and _is_new(term, first, end, seen):
            rows.family[count], rows.least[count], rows.start[count + 1] = family, least, end
            count += 1
    return count


@inlined
def _best_witness(
    metric: Metric, transfers: Transfers, i: int, j: int, k: int
) -> tuple[Integer, int]:
    """The c, k or its neighbour, and the end, i or j, of the least d(i, j; c) + d(c, k; end)."""
    distance, across = metric.distance, metric.across
    best, nearer, shortest = np.int64(k), i, np.int64(distance[k, j, i])
    for choice in range(transfers.choices[k]):
        c, e = transfers.vertex[k, choice], transfers.edge[k, choice]
        length = np.int64(distance[c, j, i]) + min(across[e, i], across[e, j])
        if length < shortest:
            best, nearer, shortest = np.int64(c), i if across[e, i] < across[e, j] else j, length
    return best, nearer


@inlined
def _walk(
    metric: Metric,
    here: Integer,
    target: int,
    k: Integer,
    mark: int,
    term: Ints,
    end: Integer,
    full: Integer,
) -> Integer:
    """Append a shortest walk under witness k. Returns the new end, which is `full` if cut short."""
    while here != target and end < full:
        step = _next_vertex(metric, here, target, k)
        term[np.uint64(end)] = marked(pack(here, step, k), mark)
        here, mark = step, SAME_WALK
        end += 1
    return end


@inlined
def _next_vertex(metric: Metric, here: Integer, target: int, k: Integer) -> Integer:
    """A neighbour on a shortest walk: length(here, step) + d(step, target) = d(here, target)."""
    first, head, edge, edge_between, length, _, distance = metric
    v, goal, witness = np.uint32(here), np.uint32(target), np.uint32(k)
    direct, left = edge_between[v, goal], distance[witness, goal, v]
    if direct >= 0 and length[np.uint32(direct), witness] == left:
        return target
    arc, last = np.uint64(first[v]), np.uint64(first[v + 1] - 1)
    while arc < last and length[edge[arc], witness] + distance[witness, goal, head[arc]] > left:
        arc += np.uint64(1)
    return np.int64(head[arc])


@inlined
def _is_new(term: Ints, first: Integer, end: Integer, seen: Ints) -> bool:
    """Note a row by a hash that ignores order and direction. A clash loses or repeats a row."""
    key = 0
    for t in range(first, end):
        a, b, k = unpack(term[np.uint64(t)])
        mixed = (pack(min(a, b), max(a, b), k) + 1) * 0x2545F4914F6CDD1D
        key += (mixed ^ mixed >> 29) * 0x1B873593CC9E2D51
    slot, signature = key >> 20 & (len(seen) - 1), key >> 34 | 1
    known = seen[slot] == signature
    seen[slot] = signature
    return not known
