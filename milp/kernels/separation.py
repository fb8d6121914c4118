"""Finding rows that a point z violates, as sketches for `with_routed`.

Each kernel appends to `sketches` from `count` on while there is room, and returns the new count.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.kernels.compiler import approximate_kernel, kernel
from milp.kernels.rows import CYCLE, DETOUR, MAX_RAYS, TREE, pack
from milp.kernels.subgraph import Subgraph

MAX_TREE_EDGES = 10
LONGEST_SKETCH = MAX_RAYS**2 + 2


@kernel
def sketch_wedges(graph: Subgraph, sketches: Ints) -> int:
    """Every path of two edges and every triangle: the rows that matter at any point."""
    count = 0
    for v in range(len(graph.degree)):
        for i in range(graph.degree[v]):
            for j in range(i):
                a, b = graph.neighbors[v, i], graph.neighbors[v, j]
                closed = graph.edge[a, b] >= 0
                if count + 5 <= len(sketches) and not (closed and v > min(a, b)):
                    count = _sketch_triple(a, v, b, closed, sketches, count)
    return count


@kernel
def _sketch_triple(a: int, v: int, b: int, closed: bool, sketches: Ints, count: int) -> int:
    sketches[count] = CYCLE if closed else TREE
    sketches[count + 1], sketches[count + 2] = pack(a, v, b), pack(v, b, a)
    sketches[count + 3] = pack(b, a, v)
    sketches[count + 3 + closed] = -1
    return count + 4 + closed


@approximate_kernel
def sketch_detours(
    graph: Subgraph, z: Floats, distance: Floats, margin: float, sketches: Ints, count: int
) -> int:
    """z[ab, k] is at most any other bound on it."""
    for k in range(len(distance)):
        for e in range(len(z)):
            a, b = graph.tails[e], graph.heads[e]
            if z[e, k] > distance[k, b, a] + margin and count + 4 <= len(sketches):
                sketches[count], sketches[count + 3] = DETOUR, -1
                sketches[count + 1], sketches[count + 2] = pack(a, b, k), pack(b, a, k)
                count += 4
    return count


@approximate_kernel
def sketch_triples_and_stars(
    distance: Floats, margin: float, rays: int, turn: int, sketches: Ints, gainmin: float, both: int
) -> int:
    """For each k, bracket "a and b join before k does" from both sides, and look for conflicts.

    It is at least `low` = 1 − d(a, b; k), and at most `high` = d(a, k; b) + d(k, b; a) − 1.
    """
    n, count = len(distance), 0
    low, high = np.empty((n, n), np.float32), np.empty((n, n), np.float32)
    candidates, gain = np.empty(n, np.uint32), np.empty(n, np.float32)
    for k in range(n):
        for a in range(n):
            for b in range(n):
                low[a, b] = np.float32(1) - distance[k, a, b]
            for b in range(a):
                high[a, b] = high[b, a] = distance[b, k, a] + distance[a, k, b] - np.float32(1)
            low[a, a], high[a, a] = -1, 9
        for a in range(n):
            low[a, k] = low[k, a] = -1
            high[a, k] = high[k, a] = 9
        for a in range(n):
            if count + 10 + LONGEST_SKETCH > len(sketches):
                return count
            # The b whose upper bracket is furthest below its lower one, or below 0.
            worst, partner, found = np.float32(margin), -1, 0
            for b in range(n):
                violation = max(low[a, b] * np.float32(both), np.float32(0)) - high[a, b]
                if violation > worst:
                    worst, partner = violation, b
                candidates[found] = b
                found += (low[a, b] > np.float32(0.1)) & (low[a, b] < np.float32(0.9))
            if partner >= 0:
                count = _sketch_triple(a, k, partner, both and low[a, partner] > 0, sketches, count)
            if min(found, rays) >= 3:
                opening = (turn * 7919 + a * 31 + k) % found
                count = _sketch_star(low, high, a, k, candidates, found, opening, rays, margin, gain, sketches, count, gainmin)
    return count


@approximate_kernel
def _sketch_star(
    low: Floats,
    high: Floats,
    hub: int,
    k: int,
    candidates: Ints,
    found: int,
    chosen: int,
    most_rays: int,
    margin: float,
    gain: Floats,
    sketches: Ints,
    count: int,
    gainmin: float,
) -> int:
    """If r rays join the hub before k does, then r(r − 1)/2 ≥ r − 1 of their pairs do too.

    Rays are taken greedily, and gather at the front of `candidates`.
    """
    for i in range(found):
        gain[i] = low[hub, candidates[i]]
    rays, violation = 0, np.float32(-1)
    while rays < min(most_rays, found) and gain[chosen] > (gainmin if rays >= 3 else 0):
        violation += gain[chosen]
        ray = candidates[chosen]
        candidates[chosen], gain[chosen] = candidates[rays], gain[rays]
        candidates[rays] = ray
        rays += 1
        chosen, best = min(rays, found - 1), np.float32(-99)
        for i in range(rays, found):
            gain[i] -= high[ray, candidates[i]]
            if gain[i] > best:
                chosen, best = i, gain[i]
    if rays < 3 or violation <= margin:
        return count
    sketches[count] = rays
    for i in range(rays):
        a = np.int64(candidates[i])
        for j in range(rays):
            piece = pack(hub, a, k) if i == j else pack(a, k, np.int64(candidates[j]))
            sketches[count + 1 + i * rays + j] = piece
    sketches[count + 1 + rays * rays] = -1
    return count + 2 + rays * rays


@approximate_kernel
def sketch_trees(
    graph: Subgraph, z: Floats, margin: float, tries: int, turn: int, sketches: Ints, count: int
) -> int:
    """Grow trees greedily, each edge measured by its cheapest witness in the tree, until short.

    Some edge of a tree is cut where its vertices first split, and has them all under it.
    """
    n = len(graph.degree)
    member, anchor = np.empty(MAX_TREE_EDGES + 1, np.int32), np.empty(MAX_TREE_EDGES + 1, np.int32)
    length, total = np.empty(MAX_TREE_EDGES + 1, np.float32), np.empty(n, np.float32)
    reach, nearest = np.empty(n, np.float32), np.empty(n, np.int32)
    state = turn * 1_000_003 + 1
    for _ in range(min(tries, (len(sketches) - count) // LONGEST_SKETCH)):
        state = state * 6364136223846793005 + 1442695040888963407
        e = (state >> 33 & 0xFFFFFFF) % len(z)
        v = graph.tails[e] if state >> 62 & 1 else graph.heads[e]
        for u in range(n):
            reach[u] = 9
        member[0], size = v, 0
        while size < MAX_TREE_EDGES:
            # Only the newest member's edges are measured, so that the tree grows in long arms.
            newest = member[size]
            reach[newest] = 99
            for i in range(graph.degree[newest]):
                u = graph.neighbors[newest, i]
                if reach[u] < 99:
                    for j in range(size + 1):
                        if z[graph.edge[newest, u], member[j]] < reach[u]:
                            reach[u], nearest[u] = z[graph.edge[newest, u], member[j]], newest
            for u in range(n):
                total[u] = reach[u]
            for j in range(1, size + 1):
                e = graph.edge[anchor[j], member[j]]
                for u in range(n):
                    total[u] += min(length[j], z[e, u])
            v = 0
            for u in range(n):
                if total[u] < total[v]:
                    v = u
            if size < 2:
                state = state * 6364136223846793005 + 1442695040888963407
                u = graph.neighbors[newest, (state >> 33 & 0xFFFFFFF) % graph.degree[newest]]
                v = u if reach[u] < 9 else v
            if reach[v] >= 9 or (size > 2 and total[v] > 1.5):
                break
            size += 1
            member[size], anchor[size], length[size] = v, nearest[v], reach[v]
            for j in range(1, size):
                length[j] = min(length[j], z[graph.edge[anchor[j], member[j]], v])
            if total[v] < 1 - margin:
                _sketch_tree(graph.edge, z, member, anchor, size, sketches, count)
                count += size + 2
                break
    return count


@approximate_kernel
def _sketch_tree(
    edge: Ints, z: Floats, member: Ints, anchor: Ints, size: int, sketches: Ints, s: int
) -> None:
    sketches[s], sketches[s + size + 1] = TREE, -1
    for j in range(1, size + 1):
        e, witness = edge[anchor[j], member[j]], member[0]
        for i in range(size + 1):
            if z[e, member[i]] < z[e, witness]:
                witness = member[i]
        sketches[s + j] = pack(anchor[j], member[j], witness)
