"""Finding rows that a point violates.

Order rows are tried in full. The other inequalities have too many rows for that, and are searched
by hill climbing: a climb starts from an edge's fractional variable, and each move replaces one
vertex by the best of all. Values are rounded to 16 bits, so a move is a few vector operations.
"""

from functools import partial

import numpy as np

from milp.core.arrays import Floats, Integer, Ints
from milp.runtime.compiler import helper, kernel
from milp.runtime.threads import Workers
from milp.sdp.inequalities import (
    INEQUALITIES,
    MAX_SIZE,
    ORDER,
    Inequalities,
    Rows,
    blank_rows,
    column,
    pair,
)

# The integer that stands for a value of 1, and by how much of that a row must be violated.
WHOLE, MARGIN = 1024, 10
# The score of a vertex that cannot be chosen.
TAKEN = -(2**14)
# A climb makes this many moves once it has all its vertices.
MOVES = 4


def violated_rows(
    values: Floats, matrix: Ints, known: Rows, effort: float, turn: int, workers: Workers
) -> list[Rows]:
    """Rows that are not among those known, from `effort` climbs for each fractional variable."""
    n, table = len(values), INEQUALITIES
    lines = np.full((2, n, n, -(-n // 16) * 16), WHOLE, np.int16)
    fractional = np.empty((values.size + 1, 3), np.uint8)
    fractional = fractional[: _round_values(values, matrix, lines, fractional)]
    seen = np.zeros(1 << (2**14 + values.size // 4).bit_length(), np.int32)
    workers.map(partial(_note_rows, table, known, values, seen))
    shares = _shares_of_climbs(known.kind, len(table.size))

    def found_by(worker: int, count: int) -> Rows:
        witnesses, starts = np.arange(worker, n, count), np.array_split(fractional, count)[worker]
        climbs = np.ceil(effort * len(starts) * shares).astype(np.int64)
        rows = blank_rows(len(witnesses) * values.shape[1] + climbs.sum())
        found = _find_order_rows(table, lines, witnesses, turn, seen, rows)
        found = _climb(table, lines, starts, climbs, turn * count + worker, seen, rows, found)
        return Rows(rows.kind[:found], rows.vertices[:found])

    return workers.map(found_by)


def _shares_of_climbs(kind: Ints, kinds: int) -> Floats:
    """Graphs differ in the inequalities that they need, so those with rows in use get more."""
    in_use = np.diff(np.searchsorted(kind, np.arange(kinds + 1, dtype=np.uint8))) + 1.0
    in_use[ORDER] = 0
    shares: Floats = np.sqrt(in_use)
    return shares / shares.sum()


@kernel
def _round_values(values: Floats, matrix: Ints, lines: Ints, fractional: Ints) -> int:
    """x[ij|k] goes to lines[0, k, i, j] and lines[1, i, j, k].

    Lists and counts the fractional variables of edges, which are the ones that have a cost.
    """
    count: Integer = 0
    for k in range(len(values)):
        for i in range(len(values)):
            for j in range(i):
                value = np.int16(min(values[k, pair(i, 0) + j], 1) * WHOLE)
                lines[0, k, i, j] = lines[0, k, j, i] = value
                lines[1, i, j, k] = lines[1, j, i, k] = value
                fractional[count, 0], fractional[count, 1], fractional[count, 2] = i, j, k
                count += MARGIN < value < WHOLE - MARGIN and matrix[i, j] != 0
    return count


@kernel
def _note_rows(
    table: Inequalities, rows: Rows, values: Floats, seen: Ints, worker: int, workers: int
) -> None:
    """Only rows that are still violated can be found again."""
    flat, pairs = values.reshape(-1), values.shape[1]
    for r in range(len(rows.kind) * worker // workers, len(rows.kind) * (worker + 1) // workers):
        kind = rows.kind[r]
        excess = -float(table.most[kind])
        for term in range(table.first[kind], table.first[kind + 1]):
            excess += table.terms[term, 0] * flat[column(table, term, rows.vertices, r, pairs)]
        if excess > 0.5 * MARGIN / WHOLE:
            _is_new(table, rows, r, pairs, seen)


@kernel
def _find_order_rows(
    table: Inequalities, lines: Ints, witnesses: Ints, turn: int, seen: Ints, rows: Rows
) -> int:
    """x[ij|k] ≤ x[ij|l] + x[il|k], for the best l. The two ends of a pair take turns at being i."""
    n, count = lines.shape[1], 0
    for k in witnesses:
        for i in range(n):
            for j in range((i + k + turn) & 1, i, 2):
                count = _try_order_row(table, lines, i, j, k, seen, rows, count)
            for j in range(i + 1 + ((k + turn) & 1), n, 2):
                count = _try_order_row(table, lines, i, j, k, seen, rows, count)
    return count


@helper
def _try_order_row(
    table: Inequalities, lines: Ints, i: int, j: int, k: int, seen: Ints, rows: Rows, count: int
) -> int:
    n, width = lines.shape[2:]
    limit = lines[0, k, i, j] - MARGIN
    if limit <= 0:
        return count
    before, joined = lines[1, i, j], lines[0, k, i]
    least = np.int16(limit)
    for v in range(width):
        least = min(least, np.int16(before[v] + joined[v]))
    if least == limit:
        return count
    # Starting from j spreads ties over the vertices.
    v = j
    while before[v] + joined[v] != least:
        v = v + 1 if v + 1 < n else 0
    rows.kind[count] = ORDER
    for place in range(MAX_SIZE):
        rows.vertices[count, place] = i
    rows.vertices[count, 1], rows.vertices[count, 2], rows.vertices[count, 3] = j, k, v
    return count + _is_new(table, rows, count, n * (n - 1) // 2, seen)


@kernel
def _climb(
    table: Inequalities,
    lines: Ints,
    starts: Ints,
    climbs: Ints,
    seed: int,
    seen: Ints,
    rows: Rows,
    count: int,
) -> int:
    n, random = lines.shape[1], seed * 7919 + 1
    chosen, score = np.empty(MAX_SIZE, np.uint64), np.empty(lines.shape[3], np.int16)
    for kind in range(ORDER + 1, len(table.size)):
        size, terms = table.size[kind], table.terms[table.first[kind] : table.first[kind + 1]]
        for climb in range(climbs[kind] if size <= n else 0):
            random = random * 6364136223846793005 + 1442695040888963407
            # Starts are taken in order, which keeps both the climbs and the sweeps in the cache.
            jitter = (random >> 20 & 2**32 - 1) % len(starts)
            start = starts[(climb * len(starts) + jitter) // climbs[kind]]
            swap, salt = random >> 62 & 1, random >> 52 & 255
            chosen[0], chosen[1], chosen[2] = start[swap], start[1 - swap], start[2]
            for place in range(3, size):
                _move(lines, terms, chosen, place, place + 1, salt, score)
            for place in range(MOVES):
                _move(lines, terms, chosen, place, size, salt, score)
            total = 0
            for t in range(len(terms)):
                i, j, k = chosen[terms[t, 1]], chosen[terms[t, 2]], chosen[terms[t, 3]]
                total += terms[t, 0] * lines[0, k, i, j]
            if total > table.most[kind] * WHOLE + MARGIN:
                rows.kind[count] = kind
                for place in range(MAX_SIZE):
                    rows.vertices[count, place] = chosen[place if place < size else 0]
                count += _is_new(table, rows, count, n * (n - 1) // 2, seen)
    return count


@helper
def _move(
    lines: Ints, terms: Ints, chosen: Ints, place: int, size: int, salt: int, score: Ints
) -> None:
    """Put the best vertex in one place, by the terms that lie among the first `size` places."""
    n, width = lines.shape[2:]
    for v in range(width):
        score[v] = 0 if v < n else TAKEN
    for t in range(len(terms)):
        coefficient, i, j, k = terms[t, 0], terms[t, 1], terms[t, 2], terms[t, 3]
        if max(i, max(j, k)) >= size or (i != place and j != place and k != place):
            continue
        if k == place:
            line = lines[1, chosen[i], chosen[j]]
        else:
            line = lines[0, chosen[k], chosen[i + j - place]]
        for v in range(width):
            score[v] += coefficient * line[v]
    for other in range(size):
        if other != place:
            score[chosen[other]] = TAKEN
    # The vertex rides in the low byte of its score, where the salt breaks ties at random.
    best = np.int32(TAKEN << 8)
    for v in range(width):
        best = max(best, np.int32(score[v] << 8 | v ^ salt))
    chosen[place] = (best ^ salt) & 255


@helper
def _is_new(table: Inequalities, rows: Rows, r: int, pairs: int, seen: Ints) -> bool:
    """Note a row by a hash that ignores the order of its terms. A clash repeats a row."""
    key: Integer = 0
    for term in range(table.first[rows.kind[r]], table.first[rows.kind[r] + 1]):
        mixed = (column(table, term, rows.vertices, r, pairs) + 1) * 0x2545F4914F6CDD1D
        key += (mixed ^ mixed >> 29) * 0x1B873593CC9E2D51 * table.terms[term, 0]
    slot, mark = key >> 8 & (len(seen) - 1), key >> 34 | 1
    known = seen[slot] == mark
    seen[slot] = mark
    return not known
