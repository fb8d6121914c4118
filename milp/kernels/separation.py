"""Finding rows that a point z violates, as sketches for `with_routed`.

Each kernel appends to `sketches` from `count` on while there is room, and returns the new count.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.kernels.compiler import approximate_kernel, kernel
from milp.kernels.rows import CLAW, CYCLE, DETOUR, TREE, pack
from milp.kernels.subgraph import Subgraph

MAX_TREE_EDGES = 10
SKETCH_WIDTH = MAX_TREE_EDGES + 2


@kernel
def sketch_wedges(graph: Subgraph, sketches: Ints) -> int:
    """Every path of two edges and every triangle: the rows that matter at any point."""
    count = 0
    for v in range(len(graph.degree)):
        for i in range(graph.degree[v]):
            for j in range(i):
                a, b = graph.neighbors[v, i], graph.neighbors[v, j]
                closed = graph.edge[a, b] >= 0
                if count < len(sketches) and not (closed and v > min(a, b)):
                    _sketch_triple(sketches, count, a, v, b, closed)
                    count += 1
    return count


@kernel
def _sketch_triple(sketches: Ints, s: int, a: int, v: int, b: int, closed: bool) -> None:
    sketches[s, 0] = CYCLE if closed else TREE
    sketches[s, 1], sketches[s, 2] = pack(a, v, b), pack(v, b, a)
    sketches[s, 3], sketches[s, 4] = pack(b, a, v) if closed else -1, -1


@approximate_kernel
def sketch_detours(
    graph: Subgraph, z: Floats, distance: Floats, margin: float, sketches: Ints, count: int
) -> int:
    """z[ab, k] is at most the sum of z[·, k] along any other path from a to b."""
    for e in range(len(z)):
        a, b = graph.tails[e], graph.heads[e]
        for k in range(z.shape[1]):
            if z[e, k] > distance[a, b, k] + margin and count < len(sketches):
                sketches[count, 0], sketches[count, 3] = DETOUR, -1
                sketches[count, 1], sketches[count, 2] = pack(a, b, k), pack(b, a, k)
                count += 1
    return count


@approximate_kernel
def sketch_triples_and_claws(
    distance: Floats, margin: float, claws: bool, turn: int, sketches: Ints, count: int
) -> int:
    """For each k, bracket "a and b join before k does" from both sides, and look for conflicts.

    It is at least `low` = 1 − d(a, b; k), and at most `high` = d(a, k; b) + d(k, b; a) − 1.
    """
    n = len(distance)
    low, high = np.empty((n, n), np.float32), np.empty((n, n), np.float32)
    rays = np.empty(n, np.int32)
    for k in range(n):
        if count + 3 * n > len(sketches):
            break
        for a in range(n):
            for b in range(a):
                low[a, b] = low[b, a] = 1 - distance[a, b, k]
                high[a, b] = high[b, a] = distance[k, a, b] + distance[k, b, a] - 1
            low[a, a], high[a, a] = -1, 9
        for a in range(n):
            low[a, k] = low[k, a] = -1
            high[a, k] = high[k, a] = 9
        count = _sketch_triples(low, high, k, margin, sketches, count)
        if claws:
            count = _sketch_claws(low, high, k, margin, turn, rays, sketches, count)
    return count


@approximate_kernel
def _sketch_triples(
    low: Floats, high: Floats, k: int, margin: float, sketches: Ints, count: int
) -> int:
    """For each a, the b whose upper bracket is furthest below its lower one, or below 0."""
    for a in range(len(low)):
        worst, partner = np.float32(margin), -1
        for b in range(len(low)):
            violation = max(low[a, b], np.float32(0)) - high[a, b]
            if violation > worst:
                worst, partner = violation, b
        if partner >= 0:
            _sketch_triple(sketches, count, a, k, partner, low[a, partner] > 0)
            count += 1
    return count


@approximate_kernel
def _sketch_claws(
    low: Floats,
    high: Floats,
    k: int,
    margin: float,
    turn: int,
    rays: Ints,
    sketches: Ints,
    count: int,
) -> int:
    """If r of a, b, c join a hub before k does, then r(r − 1)/2 ≥ r − 1 of their pairs do too."""
    for hub in range(len(low)):
        found = 0
        for a in range(len(low)):
            rays[found] = a
            found += (low[hub, a] > 0.1) & (low[hub, a] < 0.9)
        worst, best = np.float32(1 + margin), (-1, -1, -1)
        for attempt in range(2 if found >= 3 else 0):
            a = rays[(turn * 7919 + hub * 31 + k + attempt * (found // 2)) % found]
            b, gain_b = _best_ray(low, high, hub, a, a, rays, found)
            c, gain_c = _best_ray(low, high, hub, a, b, rays, found)
            if low[hub, a] + gain_b + gain_c > worst:
                worst, best = low[hub, a] + gain_b + gain_c, (a, b, c)
        if best[0] >= 0:
            sketches[count, 0], sketches[count, 10] = CLAW, -1
            for i in range(3):
                sketches[count, 3 * i + 1] = pack(hub, best[i], k)
                sketches[count, 3 * i + 2] = pack(best[i], k, best[(i + 1) % 3])
                sketches[count, 3 * i + 3] = pack(best[i], k, best[(i + 2) % 3])
            count += 1
    return count


@approximate_kernel
def _best_ray(
    low: Floats, high: Floats, hub: int, a: int, b: int, rays: Ints, found: int
) -> tuple[int, float]:
    best, most = a, np.float32(-99)
    second = np.float32(a != b)
    for i in range(found):
        c = np.uint32(rays[i])
        gain = low[hub, c] - high[a, c] - second * high[b, c]
        if gain > most:
            best, most = rays[i], gain
    return best, most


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
    for _ in range(min(tries, len(sketches) - count)):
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
                count += 1
                break
    return count


@approximate_kernel
def _sketch_tree(
    edge: Ints, z: Floats, member: Ints, anchor: Ints, size: int, sketches: Ints, s: int
) -> None:
    sketches[s, 0], sketches[s, size + 1] = TREE, -1
    for j in range(1, size + 1):
        e, witness = edge[anchor[j], member[j]], member[0]
        for i in range(size + 1):
            if z[e, member[i]] < z[e, witness]:
                witness = member[i]
        sketches[s, j] = pack(anchor[j], member[j], witness)
