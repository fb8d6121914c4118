"""Multipliers for the sparse triplet LP, by coordinate ascent on its augmented Lagrangian.

Nothing here is trusted: whatever multipliers come out, `dual_value` gives a valid bound.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.kernels.compiler import approximate_kernel
from milp.kernels.rows import DETOUR, LEAST, Rows, unpack

ZERO, ONE = np.float32(0), np.float32(1)
# The proximal centre moves this far towards each new point. Below 2 it converges.
RELAXATION = np.float32(1.7)


def ascend(
    rows: Rows, edge: Ints, z: Floats, reduced: Ints, stride: Floats, unit: float, sweeps: int
) -> None:
    """Replace z and the multipliers by their averages over some sweeps, which oscillate less.

    `stride[e]` is the proximal step of edge e's variables, and `unit` the multiplier that is 1 here.
    """
    column = np.empty(len(rows.term), np.uint32)
    step, y, y_sum = np.zeros((3, len(rows.kind)), np.float32)
    # A variable's value is its level clipped to [0, 1].
    variables = np.zeros((z.size, 2), np.float32)
    centre, z_sum = np.zeros((2, z.size), np.float32)
    _prepare(rows, edge, z, reduced, stride, unit, column, step, y, variables, centre)
    _sweep(rows, column, step, y, y_sum, variables, centre, z_sum, sweeps, unit, z.reshape(-1))


@approximate_kernel
def _prepare(
    rows: Rows,
    edge: Ints,
    z: Floats,
    reduced: Ints,
    stride: Floats,
    unit: float,
    column: Ints,
    step: Floats,
    y: Floats,
    variables: Floats,
    centre: Floats,
) -> None:
    n = z.shape[1]
    for r in range(len(y)):
        y[r] = rows.multiplier[r] / unit
        curvature = 1e-9
        for t in range(rows.start[r], rows.start[r + 1]):
            a, b, k = unpack(rows.term[t])
            column[t] = edge[a, b] * n + k
            # A term listed c times counts c² = 1 + 3 + ... + (2c − 1) times.
            curvature += stride[edge[a, b]] * (2 * centre[column[t]] + 1)
            centre[column[t]] += 1
        for t in range(rows.start[r], rows.start[r + 1]):
            centre[column[t]] = 0
        step[r] = 1 / curvature
    for e in range(len(z)):
        for k in range(n):
            centre[e * n + k] = z[e, k]
            variables[e * n + k, 0] = z[e, k] - stride[e] * reduced[e, k] / unit
            variables[e * n + k, 1] = stride[e]
    for a in range(n):
        for b in range(n):
            if edge[a, b] >= 0:
                variables[edge[a, b] * n + a, 1] = 0


@approximate_kernel
def _sweep(
    rows: Rows,
    column: Ints,
    step: Floats,
    y: Floats,
    y_sum: Floats,
    variables: Floats,
    centre: Floats,
    z_sum: Floats,
    sweeps: int,
    unit: float,
    z: Floats,
) -> None:
    flat = variables.reshape(-1)
    for _ in range(sweeps):
        for r in range(len(y)):
            first, last = np.uint32(rows.start[r]), np.uint32(rows.start[r + 1])
            sign = -ONE if rows.kind[r] == DETOUR else ONE
            lead = np.uint32(2) * column[first]
            shortfall = np.float32(LEAST[rows.kind[r]]) - sign * min(max(flat[lead], ZERO), ONE)
            for t in range(first + np.uint32(1), last):
                shortfall -= min(max(flat[np.uint32(2) * column[t]], ZERO), ONE)
            change = max(shortfall * step[r], -y[r])
            if change != 0:
                y[r] += change
                flat[lead] += sign * change * flat[lead + np.uint32(1)]
                for t in range(first + np.uint32(1), last):
                    j = np.uint32(2) * column[t]
                    flat[j] += change * flat[j + np.uint32(1)]
        for r in range(len(y)):
            y_sum[r] += y[r]
        for j in range(len(centre)):
            value = min(max(flat[2 * j], ZERO), ONE)
            move = RELAXATION * (value - centre[j])
            centre[j] += move
            flat[2 * j] += move
            z_sum[j] += value
    for r in range(len(y)):
        rows.multiplier[r] = max(0, int(y_sum[r] * (unit / sweeps)))
    for j in range(len(z)):
        z[j] = z_sum[j] / sweeps
