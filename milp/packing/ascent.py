"""Coordinate ascent on the augmented Lagrangian, for rows that are too many to fit in the cache.

The method is that of lp/ascent.py. Here levels and multipliers live on from round to round, and
threads sweep different rows at once, without locks. An update that is lost only costs progress,
since the bound is computed from the multipliers alone.
"""

import numpy as np

from milp.check.walks import WHOLE
from milp.core.arrays import Floats, Ints
from milp.packing.rows import VARIABLE, Rows, fetch_ahead, least_of
from milp.runtime.compiler import approximate_kernel
from milp.runtime.vectors import LANES

ZERO, ONE = np.float32(0), np.float32(1)
# A variable whose level is this far below 0 hardly answers to a row, which may then move further.
DEPTH, LEAST_RESPONSE = np.float32(0.25), np.float32(0.2)


def sweep(rows: Rows, level: Floats, step_size: Floats) -> None:
    """Each row in turn moves its multiplier so as to be just met.

    A variable's step size is `step_size[variable // LANES]`.
    """
    _sweep(rows, rows.share if len(rows.share) else None, level, step_size)


@approximate_kernel
def _sweep(rows: Rows, share: Ints | None, level: Floats, step_size: Floats) -> None:
    start, term, _, kind, y = rows
    # Unsigned indices spare the tests for negative ones.
    one, mask, lanes = np.uint64(1), np.uint64(VARIABLE), np.uint64(LANES)
    per_share = np.float32(1 / WHOLE)
    for r in range(len(y)):
        first, end = np.uint64(start[r]), np.uint64(start[r + 1])
        shortfall, curvature = np.float32(least_of(kind[r])), ZERO
        t = first
        while t < end:
            fetch_ahead(level, term, t)
            j = term[t] & mask
            coefficient = ONE if share is None else share[t] * per_share
            shortfall -= coefficient * min(max(level[j], ZERO), ONE)
            response = min(ONE, max(LEAST_RESPONSE, ONE + level[j] / DEPTH))
            curvature += response * coefficient * coefficient * step_size[j // lanes]
            t += one
        change = max(shortfall / curvature, -y[r])
        y[r] += change
        t = first
        while t < end:
            j = term[t] & mask
            coefficient = ONE if share is None else share[t] * per_share
            level[j] += change * coefficient * step_size[j // lanes]
            t += one


@approximate_kernel
def move_centres(level: Floats, centre: Floats) -> None:
    """Each centre moves to its variable's value, and takes the level along."""
    for j in range(len(centre)):
        value = min(max(level[j], ZERO), ONE)
        level[j] += value - centre[j]
        centre[j] = value


@approximate_kernel
def scale_steps(level: Floats, centre: Floats, factor: float) -> None:
    """The levels for step sizes that are that many times as large."""
    for j in range(len(centre)):
        level[j] = centre[j] + np.float32(factor) * (level[j] - centre[j])
