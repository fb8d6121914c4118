"""Lifting: from candidate cuts, whose terms are on any pairs of vertices, to rows on the edges.

Each added term gives way to a piece whose sum is at least as large for every tree: a walk between
the pair, or two walks by way of another witness.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Integer, Ints
from milp.lp.candidates import END, family_and_least
from milp.lp.rows import (
    MAX_TERMS,
    NEW_PIECE,
    SAME_WALK,
    SECOND_WALK,
    Rows,
    blank_rows,
    coefficient,
    first_rows,
    joined_rows,
    marked,
    pack,
    unpack,
)
from milp.runtime.compiler import approximate_kernel, helper, kernel
from milp.runtime.threads import Workers

TIE = np.float32(1e-5)


class Metric(NamedTuple):
    """Under witness k, edge e has length z[e, k] + penalty, and i is `direct[k, i, j]` from j."""

    edge: Ints
    neighbors: Ints
    degree: Ints
    z: Floats
    penalty: float
    direct: Floats


def with_lifted(
    rows: Rows, candidates: list[Ints], metric: Metric, distance: Floats, workers: Workers
) -> Rows:
    """The rows, and those of each worker's candidates that are new."""
    most = len(rows.least) + sum(map(len, candidates)) // 4
    seen = np.zeros(2 << most.bit_length(), np.int32)
    workers.map(partial(_note_rows, rows, metric.edge, seen))

    def lifted(worker: int, _: int) -> Rows:
        own = candidates[worker]
        new = blank_rows(len(own) // 4, 3 * len(own) + 999)
        return first_rows(new, _lift(own, metric, distance, seen, new))

    return joined_rows([rows, *workers.map(lifted)])


@kernel
def _note_rows(rows: Rows, edge: Ints, seen: Ints, worker: int, workers: int) -> None:
    for r in range(worker, len(rows.least), workers):
        _is_new(rows.term, rows.start[r], rows.start[r + 1], edge, seen)


@approximate_kernel
def _lift(candidates: Ints, metric: Metric, distance: Floats, seen: Ints, rows: Rows) -> int:
    """Fill `rows` while there is room, and count them. A row that grows too long is dropped."""
    term, direct = rows.term, metric.direct
    count = place = 0
    while place < len(candidates) and rows.start[count] + MAX_TERMS <= len(term):
        family, least = family_and_least(candidates[place])
        place += 1
        first = end = np.int64(rows.start[count])
        full = first + MAX_TERMS
        while candidates[place] != END:
            i, j, k = unpack(candidates[place])
            if coefficient(candidates[place]) < 0:
                term[end] = candidates[place]
                end += 1
            else:
                c = _best_witness(metric, distance, i, j, k)
                end = _walk(metric, i, j, c, NEW_PIECE, term, end, full)
                if c != k:
                    nearer = i if direct[i, k, c] < direct[j, k, c] else j
                    end = _walk(metric, c, k, nearer, SECOND_WALK, term, end, full)
            place += 1
        place += 1
        if end < full and _is_new(term, first, end, metric.edge, seen):
            rows.family[count], rows.least[count], rows.start[count + 1] = family, least, end
            count += 1
    return count


@helper
def _best_witness(metric: Metric, distance: Floats, i: int, j: int, k: int) -> int:
    """k, or a neighbour c for which d(i, j; c) + d(c, k; i or j) is less than d(i, j; k)."""
    direct = metric.direct
    best, shortest = k, direct[k, i, j] - TIE
    if distance[k, i, j] < shortest:
        for choice in range(metric.degree[k]):
            c = metric.neighbors[k, choice]
            length = direct[c, i, j] + min(direct[i, k, c], direct[j, k, c])
            if length < shortest:
                best, shortest = c, length
    return best


@helper
def _walk(
    metric: Metric,
    here: int,
    target: int,
    k: int,
    mark: int,
    term: Ints,
    end: Integer,
    full: Integer,
) -> Integer:
    """Append a shortest walk under witness k. Returns the new end, which is `full` if cut short."""
    while here != target and end < full:
        step = _next_vertex(metric, here, target, k)
        term[end] = marked(pack(here, step, k), mark)
        here, mark = step, SAME_WALK
        end += 1
    return end


@helper
def _next_vertex(metric: Metric, here: int, target: int, k: int) -> int:
    """A neighbour on a shortest walk: length(here, step) + d(step, target) = d(here, target)."""
    edge, z, direct = metric.edge, metric.z, metric.direct
    allowed = direct[k, target, here] + TIE - metric.penalty
    if edge[here, target] >= 0 and z[edge[here, target], k] <= allowed:
        return target
    step = target
    for choice in range(metric.degree[here]):
        step = metric.neighbors[here, choice]
        if z[edge[here, step], k] + direct[k, target, step] <= allowed:
            break
    return step


@helper
def _is_new(term: Ints, first: Integer, end: Integer, edge: Ints, seen: Ints) -> bool:
    """Note a row by a hash that ignores order and direction. A clash loses or repeats a row."""
    key = 0
    for t in range(first, end):
        a, b, k = unpack(term[t])
        mixed = (edge[a, b] * 1024 + k + 1) * 0x2545F4914F6CDD1D
        key += (mixed ^ mixed >> 29) * 0x1B873593CC9E2D51
    slot, signature = key >> 20 & (len(seen) - 1), key >> 34 | 1
    known = seen[slot] == signature
    seen[slot] = signature
    return not known
