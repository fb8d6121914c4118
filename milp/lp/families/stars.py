"""Star rows: if t rays join the hub before k does, then t(t − 1)/2 ≥ t − 1 of their pairs do too.

With r rays that is Σ z[hub i, k] + Σ z[ik, j] ≥ r(r + 1)/2 − 1, over all rays i and j ≠ i.
"""

import numpy as np

from milp.core.arrays import Floats, Integer, Ints
from milp.lp.candidates import END, header
from milp.lp.families import STAR
from milp.lp.rows import pack
from milp.runtime.compiler import helper

MIN_RAYS, MAX_RAYS = 3, 6
LONGEST = MAX_RAYS**2 + 2


@helper
def least_of(rays: Integer) -> Integer:
    return rays * (rays + 1) // 2 - 1


def rays_of(least: Ints) -> Ints:
    return np.searchsorted(least_of(np.arange(MAX_RAYS + 1)), least)


@helper
def find_star(
    low: Floats,
    high: Floats,
    hub: int,
    k: int,
    seed: int,
    margin: float,
    ray: Ints,
    gain: Floats,
    candidates: Ints,
    used: int,
) -> int:
    """Grow a star from an arbitrary ray, among the vertices that only partly join the hub first."""
    undecided = 0
    for v in range(len(low)):
        ray[undecided] = v
        undecided += (low[hub, v] > np.float32(0.1)) & (low[hub, v] < np.float32(0.9))
    if undecided < MIN_RAYS:
        return used
    rays, violation = _choose_rays(low, high, hub, ray, undecided, seed % undecided, gain)
    if rays < MIN_RAYS or violation <= margin:
        return used
    candidates[used] = header(STAR, least_of(rays))
    for i in range(rays):
        for j in range(rays):
            a, b = np.int64(ray[i]), np.int64(ray[j])
            candidates[used + 1 + i * rays + j] = pack(hub, a, k) if i == j else pack(a, k, b)
    candidates[used + 1 + rays * rays] = END
    return used + 2 + rays * rays


@helper
def _choose_rays(
    low: Floats, high: Floats, hub: int, ray: Ints, undecided: int, chosen: int, gain: Floats
) -> tuple[int, Integer]:
    """Greedily gather the rays at the front of `ray`. Their number, and the star's violation."""
    for i in range(undecided):
        gain[i] = low[hub, ray[i]]
    rays, violation = 0, np.float32(-1)
    while rays < min(MAX_RAYS, undecided) and gain[chosen] > (0.1 if rays >= MIN_RAYS else 0):
        violation += gain[chosen]
        newest = ray[chosen]
        ray[chosen], gain[chosen] = ray[rays], gain[rays]
        ray[rays] = newest
        rays += 1
        chosen, best = min(rays, undecided - 1), np.float32(-99)
        for i in range(rays, undecided):
            # A star gets no credit for what the rows of its triples will mend.
            gain[i] -= max(high[newest, ray[i]], low[newest, ray[i]], np.float32(0))
            if gain[i] > best:
                chosen, best = i, gain[i]
    return rays, violation
