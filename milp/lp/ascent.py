"""Multipliers for the sparse triplet LP, by coordinate ascent on its augmented Lagrangian.

A variable's value is its level clipped to [0, 1], and its level is its proximal centre less its
step size times its reduced cost. Each row in turn moves its multiplier so as to be just met. After
each sweep the centres move. Nothing here is trusted: any multipliers give a valid bound.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.lp.rows import Rows, coefficient, unpack
from milp.runtime.compiler import approximate_kernel

ZERO, ONE = np.float32(0), np.float32(1)
# A centre moves this far towards its variable's value. Below 2 that converges.
RELAXATION = np.float32(1.7)
# A row with a multiplier below this is not worth its time.
NEGLIGIBLE = 1e-3


class StepSizes(NamedTuple):
    """The variable z[e, k] has the step size `of_edge[e] * of_witness[k]`."""

    of_edge: Floats
    of_witness: Floats


class System(NamedTuple):
    """The rows as the sweeps read them: by term, then by row. A mean cost is 1 here."""

    column: Ints
    step_size: Floats
    first_sign: Floats
    least: Floats
    step: Floats
    y: Floats


def ascend(
    rows: Rows, edge: Ints, z: Floats, reduced: Ints, sizes: StepSizes, unit: float, sweeps: int
) -> Rows:
    """The rows with new multipliers. They and z become averages over some sweeps, being steadier.

    `unit` is the multiplier of one mean cost.
    """
    terms, count = len(rows.term), len(rows.least)
    by_row = np.zeros((5, count), np.float32)
    system = System(np.empty(terms, np.uint32), np.empty(terms, np.float32), *by_row[:4])
    y_sum, z_sum, centre = by_row[4], np.zeros(z.size, np.float32), z.reshape(-1)
    level = np.empty(z.size, np.float32)
    _prepare(rows, edge, z, reduced, sizes, unit, system, level)
    _sweep(rows.start, system, level, centre, y_sum, z_sum, sweeps)
    np.divide(z_sum, sweeps, out=centre)
    y_sum[y_sum < NEGLIGIBLE * sweeps] = 0
    return rows._replace(multiplier=(y_sum * (unit / sweeps)).astype(np.int64))


@approximate_kernel
def _prepare(
    rows: Rows,
    edge: Ints,
    z: Floats,
    reduced: Ints,
    sizes: StepSizes,
    unit: float,
    system: System,
    level: Floats,
) -> None:
    n, listed = z.shape[1], level
    for j in range(len(listed)):
        listed[j] = 0
    for r in range(len(rows.least)):
        system.first_sign[r] = coefficient(rows.term[rows.start[r]])
        system.least[r], system.y[r] = rows.least[r], rows.multiplier[r] / unit
        curvature = np.float32(1e-9)
        for t in range(np.uint32(rows.start[r]), np.uint32(rows.start[r + 1])):
            a, b, k = unpack(rows.term[t])
            system.column[t] = edge[a, b] * n + k
            column = system.column[t]
            # The variables of an edge's own ends stay at 1.
            system.step_size[t] = (
                sizes.of_edge[edge[a, b]] * sizes.of_witness[k] * ((k != a) & (k != b))
            )
            # A term listed c times counts c² = 1 + 3 + ... + (2c − 1) times.
            curvature += system.step_size[t] * (listed[column] + listed[column] + ONE)
            listed[column] += ONE
        for t in range(np.uint32(rows.start[r]), np.uint32(rows.start[r + 1])):
            listed[system.column[t]] = 0
        system.step[r] = 1 / curvature
    for e in range(len(z)):
        size = sizes.of_edge[e] / unit
        for k in range(n):
            level[e * n + k] = z[e, k] - size * (sizes.of_witness[k] * reduced[e, k])


@approximate_kernel
def _sweep(
    start: Ints,
    system: System,
    level: Floats,
    centre: Floats,
    y_sum: Floats,
    z_sum: Floats,
    sweeps: int,
) -> None:
    column, step_size, first_sign, least, step, y = system
    # Unsigned indices spare the tests for negative ones.
    one = np.uint64(1)
    for _ in range(sweeps):
        for r in range(len(y)):
            first, end = np.uint64(start[r]), np.uint64(start[r + 1])
            shortfall = least[r] - first_sign[r] * min(max(level[column[first]], ZERO), ONE)
            t = first + one
            while t < end:
                shortfall -= min(max(level[column[t]], ZERO), ONE)
                t += one
            change = max(shortfall * step[r], -y[r])
            y[r] += change
            y_sum[r] += y[r]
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
            z_sum[j] += value
