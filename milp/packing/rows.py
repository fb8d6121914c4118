"""Path, cycle and ear rows, stored for the ascent.

The variable z[e, K] is the share of group K that lies under the lowest common ancestor of edge e.
A leg is a walk from one group to another, with the fans at both of its ends. Each of its terms has
one of the row's groups as its witness.

- A path is one leg, between A and B. Its terms add up to at least 1.
- A cycle is the three legs between A, B and C. Its terms add up to at least 2.
- An ear is a path, a second leg between A and B, and a walk from C to the path. C witnesses no term
  of the path. Its terms add up to at least 2.
"""

from typing import Any, NamedTuple

import numpy as np

from milp.check.walks import MAX_GROUP, MAX_STEPS, PATH, WHOLE
from milp.core.arrays import Floats, Integer, Ints
from milp.runtime.compiler import approximate_kernel, inlined
from milp.runtime.vectors import LANES, prefetch

# A term is a variable's number, and above it these marks: the first step of a leg, a step from an
# edge's higher vertex to its lower one, and a term of a fan.
FIRST_STEP, DOWNWARD, FAN = 1 << 29, 1 << 30, 1 << 31
VARIABLE = FIRST_STEP - 1
MAX_TERMS = 3 * (MAX_STEPS + 2 * MAX_GROUP)
LOOK_AHEAD = 128


class Rows(NamedTuple):
    """Row r has the terms `term[start[r]:start[r + 1]]`, leg by leg.

    Term t counts `share[t]` / WHOLE, or 1 if `share` is empty, as it is where no group has a fan.
    """

    start: Ints
    term: Ints
    share: Ints
    kind: Ints
    multiplier: Floats


def blank_rows(rows: int, terms: int, with_shares: bool) -> Rows:
    return Rows(
        start=np.zeros(rows + 1, np.uint32),
        term=np.empty(terms, np.uint32),
        share=np.empty(terms * with_shares, np.uint16),
        kind=np.empty(rows, np.uint8),
        multiplier=np.zeros(rows, np.float32),
    )


@inlined
def variable(edge: Integer, group: Integer, edges: int) -> Integer:
    """Groups come in blocks of LANES. The variables of one edge and one block lie together."""
    return (group // LANES * edges + edge) * LANES + group % LANES


@inlined
def edge_of(term: Integer, edges: int) -> Integer:
    return (term & VARIABLE) // LANES % edges


@inlined
def witness_of(term: Integer, edges: int) -> Integer:
    return (term & VARIABLE) // LANES // edges * LANES + term % LANES


@inlined
def least_of(kind: Integer) -> Integer:
    return 1 + (kind != PATH)


@inlined
def share_of(rows: Rows, t: Integer) -> Integer:
    return rows.share[t] if len(rows.share) else np.uint16(WHOLE)


@inlined
def fetch_ahead(by_variable: Any, term: Ints, t: Integer) -> None:
    """Start loading the entry of a later term, since waiting for memory is most of a pass."""
    later = min(np.uint64(t) + np.uint64(LOOK_AHEAD), np.uint64(len(term) - 1))
    prefetch(by_variable, term[later] & np.uint64(VARIABLE))


@inlined
def has_room(rows: Rows, count: int) -> bool:
    return count < len(rows.kind) and rows.start[count] + MAX_TERMS <= len(rows.term)


@inlined
def finish(rows: Rows, count: int, kind: int, end: Integer) -> int:
    """Close the row whose terms have been written up to `end`, unless that is -1."""
    if end < 0:
        return count
    rows.kind[count], rows.start[count + 1] = kind, end
    return count + 1


def merged(old: Rows, new: Rows, count: int) -> Rows:
    """The old rows that have a multiplier, and the first `count` new ones.

    They come sorted by length, which lets the processor predict the loops over their terms.
    """
    of_length = np.zeros(MAX_TERMS + 1, np.int64)
    rows, terms = _count_lengths(old, new, count, of_length)
    result = blank_rows(rows, terms, with_shares=len(new.share) > 0)
    _sort_by_length(old, new, count, of_length, result)
    return result


@approximate_kernel
def _count_lengths(old: Rows, new: Rows, count: int, of_length: Ints) -> tuple[int, int]:
    for r in range(len(old.kind)):
        of_length[old.start[r + 1] - old.start[r]] += old.multiplier[r] > 0
    for r in range(count):
        of_length[new.start[r + 1] - new.start[r]] += 1
    rows = terms = 0
    for length in range(len(of_length)):
        rows += of_length[length]
        terms += of_length[length] * length
    return rows, terms


@approximate_kernel
def _sort_by_length(old: Rows, new: Rows, count: int, of_length: Ints, result: Rows) -> None:
    """A counting sort: `of_length` turns from each length's count into its next free slot."""
    slot = 0
    for length in range(len(of_length)):
        first = slot
        for _ in range(of_length[length]):
            result.start[slot + 1] = result.start[slot] + length
            slot += 1
        of_length[length] = first
    for r in range(count):
        _copy(new, r, of_length, result)
    for r in range(len(old.kind)):
        if old.multiplier[r] > 0:
            _copy(old, r, of_length, result)


@inlined
def _copy(rows: Rows, r: int, next_slot: Ints, result: Rows) -> None:
    first, length = np.uint64(rows.start[r]), np.uint64(rows.start[r + 1] - rows.start[r])
    slot = next_slot[length]
    next_slot[length] += 1
    result.kind[slot], result.multiplier[slot] = rows.kind[r], rows.multiplier[r]
    place = np.uint64(result.start[slot])
    for i in range(length):
        result.term[place + i] = rows.term[first + i]
    if len(rows.share):
        for i in range(length):
            result.share[place + i] = rows.share[first + i]


def picked(tiles: list[Rows], count: int, rng: np.random.Generator) -> Rows:
    """That many path rows, drawn in proportion to their multipliers. None if all of those are 0."""
    chances = [rows.multiplier * (rows.kind == PATH) for rows in tiles] if count else []
    totals = np.array([chance.sum(dtype=float) for chance in chances])
    if not totals.any():
        return blank_rows(0, 0, with_shares=False)
    terms, shares = [], []
    for tile in rng.choice(len(tiles), count, p=totals / totals.sum()).tolist():
        rows, running = tiles[tile], chances[tile].cumsum(dtype=float)
        r = running.searchsorted(running[-1] * (1 - rng.random()))
        own = slice(rows.start[r], rows.start[r + 1])
        terms.append(rows.term[own])
        shares.append(rows.share[own])
    start = np.cumsum([0, *map(len, terms)], dtype=np.uint32)
    kind, multiplier = np.full(count, PATH, np.uint8), np.zeros(count, np.float32)
    return Rows(start, np.concatenate(terms), np.concatenate(shares), kind, multiplier)


def walks_of(paths: Rows, tails: Ints, heads: Ints) -> list[Ints]:
    """For each path row, the vertices of its walk."""
    steps = paths.term[paths.term < FAN].astype(np.int64)
    e, downward = edge_of(steps, len(tails)), steps & DOWNWARD > 0
    origin, arrival = np.where(downward, heads[e], tails[e]), np.where(downward, tails[e], heads[e])
    first = np.flatnonzero(steps & FIRST_STEP)
    later = np.split(arrival, first)[1:]
    return [np.append(start, rest) for start, rest in zip(origin[first], later, strict=True)]
