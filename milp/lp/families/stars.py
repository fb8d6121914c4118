"""Star rows: if t rays join the hub before k does, then t(t − 1)/2 ≥ t − 1 of their pairs do too.

With r rays that is Σ z[hub i, k] + Σ z[ik, j] ≥ r(r + 1)/2 − 1, over all rays i and j ≠ i.
"""

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.lp.candidates import END, header
from milp.lp.distances import UNIT
from milp.lp.families import STAR
from milp.lp.rows import pack
from milp.runtime.compiler import helper, inlined
from milp.runtime.shorts import (
    WIDTH,
    greater,
    largest,
    lesser,
    load,
    minus,
    repeated,
    store,
    where_less,
)

MIN_RAYS, MAX_RAYS = 3, 6
LONGEST = MAX_RAYS**2 + 2
# A vertex is undecided if it joins the hub first by at least this, and falls as far short of 1.
UNDECIDED = UNIT // 10


@helper
def least_of(rays: Integer) -> Integer:
    return rays * (rays + 1) // 2 - 1


def rays_of(least: Ints) -> Ints:
    return np.searchsorted(least_of(np.arange(MAX_RAYS + 1)), least)


@inlined
def find_star(
    low: Ints,
    high: Ints,
    hub: int,
    k: int,
    lots: Ints,
    margin: int,
    ray: Ints,
    gain: Ints,
    candidates: Ints,
    used: int,
) -> int:
    """Grow a star from an arbitrary ray: the undecided vertex with the highest of the `lots`."""
    best, starts = repeated(0), repeated(0)
    for v in range(0, len(low), WIDTH):
        joins = load(low, (hub, v))
        doubt = lesser(joins, minus(UNIT, joins))
        store(gain, (v,), where_less(UNDECIDED, doubt, joins, 0))
        lot = where_less(UNDECIDED, doubt, load(lots, (v,)), 0)
        best, starts = greater(best, lot), where_less(best, lot, v, starts)
    rays, violation = _choose_rays(low, high, largest(best, starts)[1], ray, gain)
    if rays < MIN_RAYS or violation <= margin:
        return used
    candidates[used] = header(STAR, least_of(rays))
    for i in range(rays):
        for j in range(rays):
            a, b = ray[i], ray[j]
            candidates[used + 1 + i * rays + j] = pack(hub, a, k) if i == j else pack(a, k, b)
    candidates[used + 1 + rays * rays] = END
    return used + 2 + rays * rays


@inlined
def _choose_rays(low: Ints, high: Ints, chosen: int, ray: Ints, gain: Ints) -> tuple[int, Integer]:
    """Greedily fill in `ray`. The number of rays, and the star's violation."""
    rays, violation, most = 0, np.int64(-UNIT), np.int64(gain[chosen])
    while rays < MAX_RAYS and most > (UNDECIDED if rays >= MIN_RAYS else 0):
        violation += most
        ray[rays] = chosen
        rays += 1
        best, starts = repeated(0), repeated(0)
        for v in range(0, len(low), WIDTH):
            # A star gets no credit for what the rows of its triples will mend.
            loss = greater(greater(load(high, (chosen, v)), load(low, (chosen, v))), 0)
            left = minus(load(gain, (v,)), loss)
            store(gain, (v,), left)
            best, starts = greater(best, left), where_less(best, left, v, starts)
        most, chosen = largest(best, starts)
    return rays, violation
