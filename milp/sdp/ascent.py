"""Multipliers for the semidefinite bound, by block ascent on its augmented Lagrangian.

A variable's level is its proximal centre less its reduced cost, and its value is its level or 0.
A sweep has three stages. Each row moves its multiplier so as to be just met. Each triple shifts its
levels so that its values add up to 1. Each witness moves its factor L along −X L, which needs no
eigenvalues, and its centres to their values. Nothing here is trusted: any multipliers give a bound.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.runtime.compiler import approximate_kernel, helper
from milp.runtime.threads import Workers
from milp.sdp.blas import blas_threads
from milp.sdp.inequalities import INEQUALITIES, ORDER, Inequalities, Rows, column, pair

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
# The first two stages of a sweep.
ROWS, TRIPLES = range(2)
# An entry of L steps by its gradient over a mix of X's row sum and the squared lengths of columns.
# These bound the curvature, and the step diverges if the first is below a half.
ROW_SUM_SHARE, LENGTH_SHARE = np.float32(0.6), np.float32(0.35)
# A column can only grow in proportion to itself, so none is left shorter than this, squared.
SHORTEST = np.float32(1e-3)
# From this size on, a stage is worth sharing among threads, and BLAS would start its own.
LARGE = 64


class Iterate(NamedTuple):
    """What the sweeps change. `factors[k]` is Lᵀ, and `gram[k]` the L Lᵀ that the levels hold."""

    level: Floats
    centre: Floats
    gram: Floats
    factors: Floats
    y: Floats


class System(NamedTuple):
    """The rows of kind q are those from `first_row[q]`, and their terms from `first_term[q]`."""

    table: Inequalities
    coefficients: Floats
    first_row: Ints
    first_term: Ints
    columns: Ints


def ascend(rows: Rows, iterate: Iterate, sweeps: int, workers: Workers) -> int:
    """Improve the iterate in place. Returns the number of terms in the rows."""
    table = INEQUALITIES
    first_row = np.searchsorted(rows.kind, np.arange(len(table.first), dtype=np.uint8))
    first_term = np.append(0, np.cumsum(np.diff(first_row) * np.diff(table.first)))
    coefficients = table.terms[:, 0].astype(np.float32)
    system = System(table, coefficients, first_row, first_term, np.empty(first_term[-1], np.uint32))
    if len(iterate.level) < LARGE:
        _prepare(rows, system, iterate, 0, 1)
        _sweep(system, iterate, -1, 3 * sweeps, 0, 1)
    else:
        with blas_threads(1):
            workers.map(partial(_prepare, rows, system, iterate))
            for stage in range(-1, 3 * sweeps):
                if not workers.halted:
                    workers.map(partial(_sweep, system, iterate, stage, stage + 1))
    return len(system.columns)


@approximate_kernel
def _prepare(rows: Rows, system: System, iterate: Iterate, worker: int, workers: int) -> None:
    table, count, (n, pairs) = system.table, len(rows.kind), iterate.level.shape
    for r in range(count * worker // workers, count * (worker + 1) // workers):
        kind = rows.kind[r]
        first, length = table.first[kind], table.first[kind + 1] - table.first[kind]
        place = system.first_term[kind] + (r - system.first_row[kind]) * length
        for t in range(length):
            system.columns[place + t] = column(table, first + t, rows.vertices, r, pairs)
    square = np.empty((n, n), np.float32)
    for k in range(n * worker // workers, n * (worker + 1) // workers):
        np.dot(iterate.factors[k].T, iterate.factors[k], square)
        for i in range(n):
            for j in range(i):
                iterate.gram[k, pair(i, 0) + j] = square[i, j]
        _sort_columns(iterate.factors[k])


@helper
def _sort_columns(factor: Floats) -> None:
    """Jacobi's rotations keep L Lᵀ, and make the columns nearly orthogonal, the longest first."""
    for a in range(len(factor)):
        first = factor[a]
        for b in range(a + 1, len(factor)):
            second = factor[b]
            lead = _inner(first, first) - _inner(second, second)
            angle = HALF * np.arctan2(_inner(first, second), HALF * lead)
            cos, sin = np.cos(angle), np.sin(angle)
            for i in range(len(first)):
                u, v = first[i], second[i]
                first[i], second[i] = cos * u + sin * v, cos * v - sin * u
        stretch = max(ONE, np.sqrt(SHORTEST / (_inner(first, first) + np.float32(1e-20))))
        for i in range(len(first)):
            first[i] *= stretch


@helper
def _inner(u: Floats, v: Floats) -> np.float32:
    total = ZERO
    for i in range(len(u)):
        total += u[i] * v[i]
    return total


@approximate_kernel
def _sweep(
    system: System, iterate: Iterate, first: int, end: int, worker: int, workers: int
) -> None:
    """One worker's share of the stages from `first` to before `end`, counted over all sweeps.

    The levels come without the triples' shifts, which stage −1 makes.
    """
    n, rank = iterate.factors.shape[:2]
    square, gradient = np.empty((n, n), np.float32), np.empty((rank, n), np.float32)
    curvature = np.empty(n, np.float32)
    for stage in range(first, end):
        if stage % 3 == ROWS:
            _meet_rows(system, iterate.level.reshape(-1), iterate.y, worker, workers)
        elif stage % 3 == TRIPLES or stage < 0:
            _meet_triples(iterate.level, worker, workers)
        else:
            for k in range(n * worker // workers, n * (worker + 1) // workers):
                factor = iterate.factors[k]
                _move_centres(iterate.level[k], iterate.centre[k], square)
                np.dot(factor, square, gradient)
                _move_factor(factor, gradient, square, curvature)
                np.dot(factor.T, factor, square)
                _replace_gram(iterate.level[k], iterate.gram[k], square)


@helper
def _meet_rows(system: System, level: Floats, y: Floats, worker: int, workers: int) -> None:
    """Workers may meet at a variable and lose an update. The next round's levels are exact."""
    table, columns = system.table, system.columns
    for kind in range(len(table.size)):
        coefficients = system.coefficients[table.first[kind] : table.first[kind + 1]]
        most = np.float32(table.most[kind])
        own = y[system.first_row[kind] : system.first_row[kind + 1]]
        first, end = len(own) * worker // workers, len(own) * (worker + 1) // workers
        own_columns = columns[system.first_term[kind] + first * len(coefficients) :]
        if kind == ORDER:
            _meet_order_rows(own_columns, level, own[first:end])
        else:
            _meet_rows_of_kind(own_columns, coefficients, most, level, own[first:end])


@helper
def _meet_rows_of_kind(
    columns: Ints, coefficients: Floats, most: np.float32, level: Floats, y: Floats
) -> None:
    # Unsigned indices spare the tests for negative ones.
    length, step = np.uint64(len(coefficients)), ONE / _inner(coefficients, coefficients)
    for r in range(np.uint64(len(y))):
        excess = -most
        for t in range(length):
            excess += coefficients[t] * max(level[columns[r * length + t]], ZERO)
        change = max(excess * step, -y[r])
        y[r] += change
        for t in range(length):
            level[columns[r * length + t]] -= coefficients[t] * change


@helper
def _meet_order_rows(columns: Ints, level: Floats, y: Floats) -> None:
    """The same for a ≤ b + c. Most rows are of this kind, and unrolled they take half the time."""
    for r in range(len(y)):
        a, b, c = columns[3 * r], columns[3 * r + 1], columns[3 * r + 2]
        excess = max(level[a], ZERO) - max(level[b], ZERO) - max(level[c], ZERO)
        change = max(excess * np.float32(1 / 3), -y[r])
        y[r] += change
        level[a] -= change
        level[b] += change
        level[c] += change


@helper
def _meet_triples(level: Floats, worker: int, workers: int) -> None:
    # The triples below c number c³/6. Ranges, unlike turns, keep workers out of each other's cache.
    first, end = (worker / workers) ** (1 / 3), ((worker + 1) / workers) ** (1 / 3)
    for c in range(round(len(level) * first), round(len(level) * end)):
        for b in range(c):
            with_b, with_c = level[c, pair(b, 0) :], level[b, pair(c, 0) :]
            bc = np.uint64(pair(b, c))
            for a in range(np.uint64(b)):
                p, q, r = with_b[a], with_c[a], level[a, bc]
                # Of the shifts that leave one, two or three positive, the largest is the right one.
                total = p + q + r - ONE
                one, two = max(p, max(q, r)) - ONE, HALF * (total - min(p, min(q, r)))
                shift = max(one, max(two, total * np.float32(1 / 3)))
                with_b[a], with_c[a], level[a, bc] = p - shift, q - shift, r - shift


@helper
def _move_centres(level: Floats, centre: Floats, values: Floats) -> None:
    """Also lay out the witness's matrix X in `values`."""
    for p in range(len(level)):
        value = max(level[p], ZERO)
        level[p] += value - centre[p]
        centre[p] = value
    place = np.uint64(0)
    for i in range(np.uint64(len(values))):
        for j in range(i):
            values[i, j] = values[j, i] = centre[place + j]
        values[i, i] = ONE
        place += i


@helper
def _move_factor(factor: Floats, gradient: Floats, values: Floats, curvature: Floats) -> None:
    rank, n = factor.shape
    longest = _inner(factor[0], factor[0])
    for i in range(n):
        row_sum = ZERO
        for j in range(n):
            row_sum += values[i, j]
        curvature[i] = ROW_SUM_SHARE * row_sum + LENGTH_SHARE * longest
    for c in range(rank):
        own = LENGTH_SHARE * _inner(factor[c], factor[c])
        for i in range(n):
            factor[c, i] -= gradient[c, i] / (curvature[i] + own)


@helper
def _replace_gram(level: Floats, gram: Floats, square: Floats) -> None:
    place = np.uint64(0)
    for i in range(np.uint64(len(square))):
        for j in range(i):
            level[place + j] += square[i, j] - gram[place + j]
            gram[place + j] = square[i, j]
        place += i
