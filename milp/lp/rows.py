"""Rows of the sparse triplet model, and the exact bound that multipliers on them give.

The variable z[ab, k] is 1 if k lies under the lowest common ancestor of edge ab. A row is a list
of terms (a, b, k) whose variables add up to at least `LEAST[kind]`.
docs/certificates.md proves each kind.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Integer, Ints
from milp.lp.subgraph import Subgraph
from milp.runtime.compiler import helper, kernel

# The first term of a DETOUR counts negatively. Every other term counts once each time it is listed.
# A kind from 3 on is a star with that many rays.
DETOUR, TREE, CYCLE = range(3)
MAX_RAYS = 6
LEAST = (0, 1, 2, 5, 9, 14, 20)

# A row is made of pieces, each a walk or two. A term's mark tells the checker where they begin.
NEW_PIECE, SAME_WALK, SECOND_WALK = range(3)
VERTEX_BITS = 9
MARK_SHIFT = 3 * VERTEX_BITS
MAX_TERMS = 100


class Rows(NamedTuple):
    """Row r has the terms `term[start[r]:start[r + 1]]`."""

    kind: Ints
    start: Ints
    term: Ints
    multiplier: Ints


def blank_rows(rows: int = 0, terms: int = 0) -> Rows:
    return Rows(
        np.empty(rows, np.int8),
        np.zeros(rows + 1, np.int32),
        np.empty(terms, np.int32),
        np.zeros(rows, np.int64),
    )


def joined_rows(parts: list[Rows]) -> Rows:
    kind, starts, term, multiplier = zip(*parts, strict=True)
    ends = [starts[0]]
    for start, before in zip(starts[1:], accumulate(map(len, term)), strict=False):
        ends.append(start[1:] + before)
    return Rows(*map(np.concatenate, (kind, ends, term, multiplier)))


@helper
def pack(a: Integer, b: Integer, k: Integer) -> int:
    return a | b << VERTEX_BITS | k << 2 * VERTEX_BITS


@helper
def unpack(term: Integer) -> tuple[Integer, Integer, Integer]:
    low = (1 << VERTEX_BITS) - 1
    return term & low, term >> VERTEX_BITS & low, term >> 2 * VERTEX_BITS & low


def active_rows(rows: Rows, position: Ints) -> Rows:
    """The rows with a multiplier whose vertices all have a position, renumbered to it.

    They come sorted by length, which lets the processor predict the loops over their terms.
    """
    kept = np.empty(len(rows.kind), np.bool_)
    of_length = np.zeros(MAX_TERMS + 1, np.int64)
    result = blank_rows(*_choose_active(rows, position, kept, of_length))
    _copy_by_length(rows, position, kept, of_length, result)
    return result


@kernel
def _choose_active(rows: Rows, position: Ints, kept: Flags, of_length: Ints) -> tuple[int, int]:
    count = terms = 0
    for r in range(len(rows.kind)):
        lowest: Integer = 0 if rows.multiplier[r] > 0 else -1
        for t in range(rows.start[r], rows.start[r + 1]):
            a, b, k = unpack(rows.term[t])
            lowest |= position[a] | position[b] | position[k]
        kept[r] = lowest >= 0
        if kept[r]:
            length = rows.start[r + 1] - rows.start[r]
            of_length[length] += 1
            count += 1
            terms += length
    return count, terms


@kernel
def _copy_by_length(rows: Rows, position: Ints, kept: Flags, of_length: Ints, result: Rows) -> None:
    slot = 0
    for length in range(len(of_length)):
        first = slot
        for _ in range(of_length[length]):
            result.start[slot + 1] = result.start[slot] + length
            slot += 1
        of_length[length] = first
    for r in range(len(rows.kind)):
        if kept[r]:
            length = rows.start[r + 1] - rows.start[r]
            slot = of_length[length]
            of_length[length] += 1
            result.kind[slot], result.multiplier[slot] = rows.kind[r], rows.multiplier[r]
            for i in range(length):
                term = rows.term[rows.start[r] + i]
                a, b, k = unpack(term)
                mark = term >> MARK_SHIFT << MARK_SHIFT
                result.term[result.start[slot] + i] = mark | pack(
                    position[a], position[b], position[k]
                )


@kernel
def dual_value(graph: Subgraph, rows: Rows, scale: int, reduced: Ints) -> int:
    """`scale` times a lower bound on every tree's cost. Fills in the reduced costs.

    For rows Az ≥ b and any y ≥ 0, c·z = b·y + (c − Aᵀy)·z + y·(Az − b), and the last part is ≥ 0.
    """
    for e in range(len(reduced)):
        for k in range(reduced.shape[1]):
            reduced[e, k] = graph.weights[e] * scale
    value = 0
    for r in range(len(rows.kind)):
        y = rows.multiplier[r]
        value += y * LEAST[rows.kind[r]]
        for t in range(rows.start[r], rows.start[r + 1]):
            a, b, k = unpack(rows.term[t])
            negative = rows.kind[r] == DETOUR and t == rows.start[r]
            reduced[graph.edge[a, b], k] += y if negative else -y
    for e in range(len(reduced)):
        # An edge's own ends always lie under its ancestor.
        for end in (graph.tails[e], graph.heads[e]):
            value += reduced[e, end]
            reduced[e, end] = 0
        for k in range(reduced.shape[1]):
            value += min(reduced[e, k], 0)
    return value
