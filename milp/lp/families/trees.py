"""Tree rows: z adds up to at least 1 over the edges of any tree in the graph.

Some edge of a tree is cut where its vertices first split, and has them all under its ancestor.
So that holds even if each edge is measured by its cheapest witness in the tree.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.candidates import END, header
from milp.lp.families import TREE
from milp.lp.rows import pack
from milp.runtime.compiler import approximate_kernel, helper

MAX_EDGES = 10
# The length to a vertex that the tree has no edge to, and to one that is in it.
APART, INSIDE = 9, 99


@approximate_kernel
def find_trees(
    graph: Subgraph, z: Floats, margin: float, seed: int, roots: Ints, candidates: Ints, used: int
) -> int:
    """From each root take two arbitrary steps, then the steps that keep the tree shortest."""
    n, edge, neighbors, degree = len(graph.degree), graph.edge, graph.neighbors, graph.degree
    # The tree's edge j joins member[j] to the earlier anchor[j].
    member, anchor = np.empty(MAX_EDGES + 1, np.int32), np.empty(MAX_EDGES + 1, np.int32)
    length, total = np.empty(MAX_EDGES + 1, np.float32), np.empty(n, np.float32)
    reach, nearest = np.empty(n, np.float32), np.empty(n, np.int32)
    for root in roots:
        if not degree[root] or used + MAX_EDGES + 2 > len(candidates):
            continue
        member[0] = root
        for u in range(n):
            reach[u] = APART
        for size in range(1, MAX_EDGES + 1):
            _reach_out(edge, neighbors, degree, z, member, size, reach, nearest)
            v = _best_addition(edge, z, member, anchor, length, size, reach, total)
            if size <= 2:
                newest = member[size - 1]
                u = neighbors[newest, (seed * 7919 + root * 31) // size % degree[newest]]
                v = u if reach[u] < APART else v
            if reach[v] >= APART or (size > 3 and total[v] > 1.5):
                break
            member[size], anchor[size], length[size] = v, nearest[v], reach[v]
            for j in range(1, size):
                length[j] = min(length[j], z[edge[anchor[j], member[j]], v])
            if total[v] < 1 - margin:
                used = _write(edge, z, member, anchor, size, candidates, used)
                break
    return used


@helper
def _reach_out(
    edge: Ints,
    neighbors: Ints,
    degree: Ints,
    z: Floats,
    member: Ints,
    size: int,
    reach: Floats,
    nearest: Ints,
) -> None:
    """Measure the newest member's edges only, so that the tree grows in long arms."""
    newest = member[size - 1]
    reach[newest] = INSIDE
    for i in range(degree[newest]):
        u = neighbors[newest, i]
        for j in range(size if reach[u] < INSIDE else 0):
            if z[edge[newest, u], member[j]] < reach[u]:
                reach[u], nearest[u] = z[edge[newest, u], member[j]], newest


@helper
def _best_addition(
    edge: Ints,
    z: Floats,
    member: Ints,
    anchor: Ints,
    length: Floats,
    size: int,
    reach: Floats,
    total: Floats,
) -> int:
    """Fill in the tree's length with each vertex added, as an end and a witness. The best one."""
    for u in range(len(total)):
        total[u] = reach[u]
    for j in range(1, size):
        e = edge[anchor[j], member[j]]
        for u in range(len(total)):
            total[u] += min(length[j], z[e, u])
    best = 0
    for u in range(len(total)):
        if total[u] < total[best]:
            best = u
    return best


@helper
def _write(
    edge: Ints, z: Floats, member: Ints, anchor: Ints, size: int, candidates: Ints, used: int
) -> int:
    candidates[used], candidates[used + size + 1] = header(TREE, 1), END
    for j in range(1, size + 1):
        e, witness = edge[anchor[j], member[j]], member[0]
        for i in range(size + 1):
            if z[e, member[i]] < z[e, witness]:
                witness = member[i]
        candidates[used + j] = pack(anchor[j], member[j], witness)
    return used + size + 2
