"""Rows of the sparse triplet model, whatever their family.

The variable z[ab, k] is 1 if k lies under the lowest common ancestor of edge ab. A row says that
its terms (a, b, k) add up to at least some number. A term counts once each time it is listed, and
only a row's first term may be subtracted.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Integer, Ints
from milp.runtime.compiler import helper, kernel

# A row is made of pieces, each a walk or two, and a term's mark says where they begin.
# A SUBTRACTED term is a piece by itself.
NEW_PIECE, SAME_WALK, SECOND_WALK, SUBTRACTED = range(4)
# A term is one 64-bit integer: three vertices and a mark.
VERTEX_BITS = 20
MAX_TERMS = 100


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
        term=np.empty(terms, np.int64),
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


def active_rows(rows: Rows, position: Ints) -> Rows:
    """The rows with a multiplier whose vertices all have a position, renumbered to it.

    They come sorted by length, which lets the processor predict the loops over their terms.
    """
    kept = np.empty(len(rows.least), np.bool_)
    of_length = np.zeros(MAX_TERMS + 1, np.int64)
    result = blank_rows(*_choose_active(rows, position, kept, of_length))
    _copy_by_length(rows, position, kept, of_length, result)
    return result


@kernel
def _choose_active(rows: Rows, position: Ints, kept: Flags, of_length: Ints) -> tuple[int, int]:
    count = terms = 0
    for r in range(len(rows.least)):
        # This ends up negative if anything or-ed into it is.
        signs: Integer = 0 if rows.multiplier[r] > 0 else -1
        for t in range(rows.start[r], rows.start[r + 1]):
            a, b, k = unpack(rows.term[t])
            signs |= position[a] | position[b] | position[k]
        kept[r] = signs >= 0
        if kept[r]:
            length = rows.start[r + 1] - rows.start[r]
            of_length[length] += 1
            count += 1
            terms += length
    return count, terms


@kernel
def _copy_by_length(rows: Rows, position: Ints, kept: Flags, of_length: Ints, result: Rows) -> None:
    """A counting sort: `of_length` turns from each length's count into its next free slot."""
    slot = 0
    for length in range(len(of_length)):
        first = slot
        for _ in range(of_length[length]):
            result.start[slot + 1] = result.start[slot] + length
            slot += 1
        of_length[length] = first
    for r in range(len(rows.least)):
        if kept[r]:
            length = rows.start[r + 1] - rows.start[r]
            slot = of_length[length]
            of_length[length] += 1
            result.family[slot], result.least[slot] = rows.family[r], rows.least[r]
            result.multiplier[slot] = rows.multiplier[r]
            for i in range(length):
                term = rows.term[rows.start[r] + i]
                a, b, k = unpack(term)
                renumbered = pack(position[a], position[b], position[k])
                result.term[result.start[slot] + i] = marked(renumbered, mark_of(term))
