"""Coordinate ascent on the augmented Lagrangian, for rows that are too many to fit in the cache.

The method is that of lp/ascent.py. Here levels and multipliers live on from round to round, and
threads sweep different rows at once, without locks. An update that is lost only costs progress,
since the bound is computed from the multipliers alone.
"""

import numpy as np

from milp.check.walks import WHOLE
from milp.core.arrays import Floats
from milp.packing.rows import VARIABLE, Rows
from milp.runtime.compiler import approximate_kernel
from milp.runtime.vectors import LANES, prefetch

ZERO, ONE = np.float32(0), np.float32(1)
# How many terms ahead a level is fetched from memory.
LOOK_AHEAD = 48


@approximate_kernel
def sweep(rows: Rows, level: Floats, step_size: Floats) -> None:
    """Each row in turn moves its multiplier so as to be just met.

    A variable's step size is `step_size[variable // LANES]`.
    """
    start, term, share, least, y = rows
    # Unsigned indices spare the tests for negative ones.
    one, mask, lanes = np.uint64(1), np.uint64(VARIABLE), np.uint64(LANES)
    ahead, last = np.uint64(LOOK_AHEAD), np.uint64(len(term) - 1)
    per_share = np.float32(1 / WHOLE)
    for r in range(len(y)):
        first, end = np.uint64(start[r]), np.uint64(start[r + 1])
        shortfall, curvature = np.float32(least[r]), ZERO
        t = first
        while t < end:
            prefetch(level, term[min(t + ahead, last)] & mask)
            j = term[t] & mask
            coefficient = share[t] * per_share if len(share) else ONE
            shortfall -= coefficient * min(max(level[j], ZERO), ONE)
            curvature += coefficient * coefficient * step_size[j // lanes]
            t += one
        change = max(shortfall / curvature, -y[r])
        y[r] += change
        t = first
        while t < end:
            j = term[t] & mask
            coefficient = share[t] * per_share if len(share) else ONE
            level[j] += change * coefficient * step_size[j // lanes]
            t += one


@approximate_kernel
def move_centres(level: Floats, centre: Floats) -> None:
    """Each centre moves to its variable's value, and takes the level along."""
    for j in range(len(centre)):
        value = min(max(level[j], ZERO), ONE)
        level[j] += value - centre[j]
        centre[j] = value
