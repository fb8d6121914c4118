"""Multipliers for the sparse triplet LP, by coordinate ascent on its augmented Lagrangian.

A variable's value is its level clipped to [0, 1], and its level is its proximal centre less its
step size times its reduced cost. Each row in turn moves its multiplier so as to be just met. After
each sweep the centres move. Nothing here is trusted: any multipliers give a valid bound.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.lp.rows import Rows, chosen_rows, coefficient, terms_of, unpack
from milp.runtime.compiler import approximate_kernel

ZERO, ONE = np.float32(0), np.float32(1)
# A centre moves this far towards its variable's value. Below 2 that converges.
RELAXATION = np.float32(1.4)
# A row with a multiplier below this is not worth its time.
NEGLIGIBLE = 1e-5
# A row without a multiplier is looked at in one of this many sweeps.
REST = 3


class System(NamedTuple):
    """The rows as the sweeps read them: by term, then by row. A mean cost is 1 here."""

    start: Ints
    column: Ints
    step_size: Floats
    first_sign: Floats
    least: Floats
    step: Floats
    y: Floats


def ascend(
    rows: Rows, edge: Ints, z: Floats, reduced: Ints, sizes: Floats, unit: float, sweeps: int
) -> Rows:
    """The rows that get a multiplier. Those and z are averages over some sweeps, being steadier.

    `sizes` has the step size of each variable, and `unit` is the multiplier of one mean cost.
    """
    terms, count = len(rows.term), len(rows.least)
    # Sorting by length lets the processor predict the loops over terms.
    order = np.diff(rows.start).astype(np.uint16).argsort(kind="stable")
    by_row = np.zeros((5, count), np.float32)
    by_term = np.empty(terms, np.uint32), np.empty(terms, np.float32)
    system = System(np.zeros(count + 1, np.uint32), *by_term, *by_row[:4])
    y_mean, z_mean, centre = by_row[4], np.zeros(z.size, np.float32), z.reshape(-1)
    level = np.zeros(z.size, np.float32)
    _prepare(rows, order, edge, z, reduced, sizes, unit, system, level)
    _sweep(system, np.empty(count, np.uint32), level, centre, y_mean, z_mean, sweeps)
    centre[:] = z_mean
    kept = np.flatnonzero(y_mean >= NEGLIGIBLE)
    multiplier = (y_mean[kept] * unit).astype(np.int64)
    return chosen_rows(rows, order[kept])._replace(multiplier=multiplier)


@approximate_kernel
def _prepare(
    rows: Rows,
    order: Ints,
    edge: Ints,
    z: Floats,
    reduced: Ints,
    sizes: Floats,
    unit: float,
    system: System,
    level: Floats,
) -> None:
    n, listed, place = z.shape[1], level, np.uint64(0)
    for i in range(len(order)):
        r = order[i]
        system.first_sign[i] = coefficient(rows.term[rows.start[r]])
        system.least[i], system.y[i] = rows.least[r], rows.multiplier[r] / unit
        curvature = np.float32(1e-9)
        for t in terms_of(rows.start, r):
            a, b, k = unpack(rows.term[t])
            own = np.uint32(edge[a, b])
            column, size = np.uint32(own * n + k), sizes[own, k]
            system.column[place], system.step_size[place] = column, size
            # A term listed c times counts c² = 1 + 3 + ... + (2c − 1) times.
            curvature += size * (listed[column] + listed[column] + ONE)
            listed[column] += ONE
            place += np.uint64(1)
        system.start[i + 1], system.step[i] = place, ONE / curvature
        for t in terms_of(system.start, i):
            listed[system.column[t]] = 0
    for e in range(len(z)):
        for k in range(n):
            level[e * n + k] = z[e, k] - sizes[e, k] * np.float32(reduced[e, k] * (1 / unit))


@approximate_kernel
def _sweep(
    system: System,
    awake: Ints,
    level: Floats,
    centre: Floats,
    y_mean: Floats,
    z_mean: Floats,
    sweeps: int,
) -> None:
    start, column, step_size, first_sign, least, step, y = system
    # Unsigned indices spare the tests for negative ones.
    one, count = np.uint64(1), np.uint64(0)
    for sweep in range(sweeps):
        # Later sweeps count for more in the averages.
        share = np.float32(2 * (sweep + 1) / (sweeps * (sweeps + 1)))
        if sweep % REST == 0:
            count = np.uint64(len(y))
            for i in range(count):
                awake[i] = i
        visited, count = count, np.uint64(0)
        for i in range(visited):
            r = awake[i]
            first, end = np.uint64(start[r]), np.uint64(start[r + one])
            shortfall = least[r] - first_sign[r] * min(max(level[column[first]], ZERO), ONE)
            t = first + one
            while t < end:
                shortfall -= min(max(level[column[t]], ZERO), ONE)
                t += one
            change = max(shortfall * step[r], -y[r])
            y[r] += change
            y_mean[r] += share * y[r]
            awake[count] = r
            count += np.uint64(y[r] > ZERO)
            level[column[first]] += first_sign[r] * change * step_size[first]
            t = first + one
            while t < end:
                level[column[t]] += change * step_size[t]
                t += one
        for j in range(len(centre)):
            value = min(max(level[j], ZERO), ONE)
            move = RELAXATION * (value - centre[j])
            centre[j] += move
            level[j] += move
            z_mean[j] += share * value
