"""Finding rows that a point z violates, as sketches for `with_routed`.

Each kernel writes to `sketches` while there is room, and returns how much of it is then in use.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.lp.rows import CYCLE, DETOUR, MAX_RAYS, TREE, pack
from milp.lp.subgraph import Subgraph
from milp.runtime.compiler import approximate_kernel, helper, kernel

LONGEST_SKETCH = MAX_RAYS**2 + 2


@kernel
def sketch_wedges(graph: Subgraph, centres: Ints, sketches: Ints) -> int:
    """Every path of two edges and every triangle: the rows that matter at any point."""
    count = 0
    for v in centres:
        for i in range(graph.degree[v]):
            for j in range(i):
                a, b = graph.neighbors[v, i], graph.neighbors[v, j]
                closed = graph.edge[a, b] >= 0
                if count + 5 <= len(sketches) and not (closed and v > min(a, b)):
                    count = _sketch_triple(a, v, b, closed, sketches, count)
    return count


@helper
def _sketch_triple(a: int, v: int, b: int, closed: bool, sketches: Ints, count: int) -> int:
    sketches[count] = CYCLE if closed else TREE
    sketches[count + 1], sketches[count + 2] = pack(a, v, b), pack(v, b, a)
    sketches[count + 3] = pack(b, a, v)
    sketches[count + 3 + closed] = -1
    return count + 4 + closed


@approximate_kernel
def sketch_detours(
    graph: Subgraph,
    z: Floats,
    distance: Floats,
    margin: float,
    witnesses: Ints,
    sketches: Ints,
    count: int,
) -> int:
    """z[ab, k] is at most any other bound on it."""
    for k in witnesses:
        for e in range(len(z)):
            a, b = graph.tails[e], graph.heads[e]
            if z[e, k] > distance[k, b, a] + margin and count + 4 <= len(sketches):
                sketches[count], sketches[count + 3] = DETOUR, -1
                sketches[count + 1], sketches[count + 2] = pack(a, b, k), pack(b, a, k)
                count += 4
    return count


@approximate_kernel
def sketch_triples_and_stars(
    distance: Floats, margin: float, stars: bool, turn: int, witnesses: Ints, sketches: Ints
) -> int:
    """For each k, bracket "a and b join before k does" from both sides, and look for conflicts.

    It is at least `low` = 1 − d(a, b; k), and at most `high` = d(a, k; b) + d(k, b; a) − 1.
    """
    n, count = len(distance), 0
    low, high = np.empty((n, n), np.float32), np.empty((n, n), np.float32)
    undecided, gain = np.empty(n, np.uint32), np.empty(n, np.float32)
    for k in witnesses:
        for a in range(n):
            for b in range(n):
                low[a, b] = np.float32(1) - distance[k, a, b]
            # Whole rows first: a column of the distances would miss the cache at every step.
            for b in range(n):
                high[a, b] = distance[a, k, b]
            for b in range(a):
                high[a, b] = high[b, a] = high[b, a] + high[a, b] - np.float32(1)
            low[a, a], high[a, a] = -1, 9
        for a in range(n):
            low[a, k] = low[k, a] = -1
            high[a, k] = high[k, a] = 9
        for a in range(n):
            if count + 5 + LONGEST_SKETCH > len(sketches):
                return count
            # The b whose upper bracket is furthest below its lower one, or below 0.
            worst, partner, found = np.float32(margin), -1, 0
            for b in range(n):
                violation = max(low[a, b], np.float32(0)) - high[a, b]
                if violation > worst:
                    worst, partner = violation, b
                undecided[found] = b
                found += (low[a, b] > np.float32(0.1)) & (low[a, b] < np.float32(0.9))
            if partner >= 0:
                count = _sketch_triple(a, k, partner, low[a, partner] > 0, sketches, count)
            if stars and found >= 3:
                opening = (turn * 7919 + a * 31 + k) % found
                rays = _choose_rays(low, high, a, undecided, found, opening, margin, gain)
                count = _sketch_star(a, k, undecided, rays, sketches, count)
    return count


@helper
def _choose_rays(
    low: Floats,
    high: Floats,
    hub: int,
    candidates: Ints,
    found: int,
    chosen: int,
    margin: float,
    gain: Floats,
) -> int:
    """Gather the rays of a violated star at the front of `candidates`, and count them, or 0.

    If r rays join the hub before k does, then r(r − 1)/2 ≥ r − 1 of their pairs do too.
    """
    for i in range(found):
        gain[i] = low[hub, candidates[i]]
    rays, violation = 0, np.float32(-1)
    while rays < min(MAX_RAYS, found) and gain[chosen] > (0.1 if rays >= 3 else 0):
        violation += gain[chosen]
        ray = candidates[chosen]
        candidates[chosen], gain[chosen] = candidates[rays], gain[rays]
        candidates[rays] = ray
        rays += 1
        chosen, best = min(rays, found - 1), np.float32(-99)
        for i in range(rays, found):
            # A star gets no credit for what the rows of its triples will mend.
            gain[i] -= max(high[ray, candidates[i]], low[ray, candidates[i]], np.float32(0))
            if gain[i] > best:
                chosen, best = i, gain[i]
    return rays if rays >= 3 and violation > margin else 0


@helper
def _sketch_star(hub: int, k: int, ray: Ints, rays: int, sketches: Ints, count: int) -> int:
    if not rays:
        return count
    sketches[count] = rays
    for i in range(rays):
        for j in range(rays):
            a, b = np.int64(ray[i]), np.int64(ray[j])
            sketches[count + 1 + i * rays + j] = pack(hub, a, k) if i == j else pack(a, k, b)
    sketches[count + 1 + rays * rays] = -1
    return count + 2 + rays * rays
