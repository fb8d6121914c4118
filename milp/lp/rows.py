"""Rows of the sparse triplet model, whatever their family.

The variable z[ab, k] is 1 if k lies under the lowest common ancestor of edge ab. A row says that
its terms (a, b, k) add up to at least some number. A term counts once each time it is listed, and
only a row's first term may be subtracted.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Integer, Ints
from milp.runtime.compiler import helper, inlined, kernel

# A row is made of pieces, each a walk or two, and a term's mark says where they begin.
# A SUBTRACTED term is a piece by itself.
NEW_PIECE, SAME_WALK, SECOND_WALK, SUBTRACTED = range(4)
# A term is one 32-bit integer: three vertices and a mark.
VERTEX_BITS = 10
MAX_TERMS = 1000


class Rows(NamedTuple):
    """Row r says that the terms `term[start[r]:start[r + 1]]` add up to at least `least[r]`."""

    family: Ints
    least: Ints
    start: Ints
    term: Ints
    multiplier: Ints


def blank_rows(rows: int = 0, terms: int = 0) -> Rows:
    return Rows(
        family=np.empty(rows, np.int8),
        least=np.empty(rows, np.int8),
        start=np.zeros(rows + 1, np.int32),
        term=np.empty(terms, np.uint32),
        multiplier=np.zeros(rows, np.int64),
    )


def first_rows(rows: Rows, count: int) -> Rows:
    family, least, start, term, multiplier = rows
    return Rows(
        family[:count], least[:count], start[: count + 1], term[: start[count]], multiplier[:count]
    )


def joined_rows(parts: list[Rows]) -> Rows:
    family, least, starts, term, multiplier = zip(*parts, strict=True)
    ends = [starts[0]]
    for start, before in zip(starts[1:], accumulate(map(len, term)), strict=False):
        ends.append(start[1:] + before)
    return Rows(*map(np.concatenate, (family, least, ends, term, multiplier)))


@helper
def pack(a: Integer, b: Integer, k: Integer) -> int:
    """The term z[ab, k], as a NEW_PIECE."""
    return a | b << VERTEX_BITS | k << 2 * VERTEX_BITS


@helper
def unpack(term: Integer) -> tuple[Integer, Integer, Integer]:
    low = (1 << VERTEX_BITS) - 1
    return term & low, term >> VERTEX_BITS & low, term >> 2 * VERTEX_BITS & low


@helper
def marked(term: Integer, mark: Integer) -> int:
    return term | mark << 3 * VERTEX_BITS


@helper
def mark_of(term: Integer) -> Integer:
    return term >> 3 * VERTEX_BITS


@helper
def coefficient(term: Integer) -> Integer:
    return 1 - 2 * (mark_of(term) == SUBTRACTED)


def restricted_rows(rows: Rows, position: Ints) -> Rows:
    """The rows whose vertices all have a position, renumbered to it."""
    term, kept = np.empty_like(rows.term), np.empty(len(rows.least), np.bool_)
    _renumber(rows, position, term, kept)
    return chosen_rows(rows._replace(term=term), np.flatnonzero(kept))


@kernel
def _renumber(rows: Rows, position: Ints, term: Ints, kept: Flags) -> None:
    for r in range(len(rows.least)):
        # This ends up negative if anything or-ed into it is.
        signs: Integer = 0
        for t in terms_of(rows.start, r):
            a, b, k = unpack(rows.term[t])
            signs |= position[a] | position[b] | position[k]
            term[t] = marked(pack(position[a], position[b], position[k]), mark_of(rows.term[t]))
        kept[r] = signs >= 0


def chosen_rows(rows: Rows, chosen: Ints) -> Rows:
    start = np.zeros(len(chosen) + 1, np.int32)
    np.cumsum(rows.start[chosen + 1] - rows.start[chosen], out=start[1:])
    term = np.empty(start[-1], np.uint32)
    _copy_terms(rows, chosen, term)
    return Rows(rows.family[chosen], rows.least[chosen], start, term, rows.multiplier[chosen])


@kernel
def _copy_terms(rows: Rows, chosen: Ints, term: Ints) -> None:
    place = np.uint64(0)
    for i in range(len(chosen)):
        for t in terms_of(rows.start, chosen[i]):
            term[place] = rows.term[t]
            place += np.uint64(1)


@inlined
def terms_of(start: Ints, r: Integer) -> range:
    """Unsigned indices spare the tests for negative ones."""
    return range(np.uint64(start[r]), np.uint64(start[r + 1]))
