"""Groups of witnesses that share their variables, which makes the LP smaller and a little weaker.

A group is connected, and has a spanning tree. A row that ends in a group stands for the mean of
the rows that end at each member. So it goes on from its last vertex to all of them, along that
tree, and each of those edges counts by the share of the group that lies beyond it.
"""

from typing import NamedTuple

import numpy as np

from milp.check.walks import MAX_GROUP, WHOLE
from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.core.tree import Layout

# All that a group's rows carry crosses its spanning tree. So groups are limited in their volume,
# the weight of their vertices' edges, as a multiple of the edge that joins them.
FIRST_VOLUME, VOLUME_GROWTH = 3.0, 1.15
# An edge carries about z times the volume, and past this much the trees hold the bound back.
MOST_CARRIED = 1.5


class Groups(NamedTuple):
    """Vertex v is in group `of[v]`, and hangs from `parent[v]` there, or from itself at the root.

    Group K has the vertices `members[first[K]:first[K + 1]]`, and the vertex weight `weight[K]`.
    """

    of: Ints
    parent: Ints
    first: Ints
    members: Ints
    weight: Ints


class Fans(NamedTuple):
    """The way from v to all of its group: `share[t]` / WHOLE of `edge[t]`, from t = `first[v]`."""

    first: Ints
    edge: Ints
    share: Ints


def grouped(problem: Problem, tree: Layout, most: int, typical_z: float) -> Groups:
    """About that many groups, or as few as their limits allow, following a good tree."""
    n = problem.n
    parent: Ints = np.arange(n)
    order, volume = _last_cut_first(problem, tree), FIRST_VOLUME
    while np.count_nonzero(parent == np.arange(n)) > most and volume * typical_z <= MOST_CARRIED:
        parent = _spanning_forest(problem, order, volume)
        volume *= VOLUME_GROWTH
    root = parent
    while (parent[root] != root).any():
        root = parent[root]
    roots = np.flatnonzero(parent == np.arange(n))
    weight = np.zeros(n, np.int64)
    np.add.at(weight, root, problem.vertex_weights)
    # Neighbouring lanes share a step size, so they should weigh about the same. If they are also
    # close in the tree, their rows take the same edges, and stay in the cache.
    position = tree.starts
    weight_class = np.log2(weight[roots]).astype(np.int64)
    roots = roots[np.lexsort((position[roots], weight_class))]
    number = np.empty(n, np.int64)
    number[roots] = np.arange(len(roots))
    of = number[root]
    first = np.concatenate([[0], np.cumsum(np.bincount(of))])
    return Groups(of, parent, first, np.argsort(of, kind="stable"), weight[roots])


def fewest_groups(problem: Problem, tree: Layout, typical_z: float) -> int:
    parent = _spanning_forest(problem, _last_cut_first(problem, tree), MOST_CARRIED / typical_z)
    return int(np.count_nonzero(parent == np.arange(problem.n)))


def _last_cut_first(problem: Problem, tree: Layout) -> Ints:
    return np.lexsort((-problem.weights, tree.sizes[tree.ancestors(problem.tails, problem.heads)]))


def _spanning_forest(problem: Problem, order: Ints, most_volume: float) -> Ints:
    """Kruskal's algorithm on the edges in that order, except that no tree grows too large."""
    n, ends = problem.n, np.append(problem.tails, problem.heads)
    parent, leader, members = list(range(n)), list(range(n)), [[v] for v in range(n)]
    volume = np.bincount(ends, np.tile(problem.weights, 2), n).tolist()
    edges = (values[order].tolist() for values in (problem.tails, problem.heads, problem.weights))
    for u, v, weight in zip(*edges, strict=True):
        kept, joined = leader[u], leader[v]
        if kept == joined or volume[kept] + volume[joined] > most_volume * weight:
            continue
        if len(members[kept]) + len(members[joined]) > MAX_GROUP:
            continue
        volume[kept] += volume[joined]
        members[kept] += members[joined]
        for member in members[joined]:
            leader[member] = kept
        # Hang v from u, which turns round the way from v to its old root.
        above, below = u, v
        while parent[below] != below:
            parent[below], above, below = above, below, parent[below]
        parent[below] = above
    return np.array(parent)


def fans_of(problem: Problem, groups: Groups) -> Fans:
    """Each vertex has one term for each edge of its group's tree."""
    n, parent = problem.n, groups.parent.tolist()
    own_weight, group_weight = problem.vertex_weights.tolist(), groups.weight[groups.of].tolist()
    way_up: list[set[int]] = [set() for _ in range(n)]
    below = [0] * n
    for v in range(n):
        u = v
        while parent[u] != u:
            way_up[v].add(u)
            below[u] += own_weight[v]
            u = parent[u]
    members = [part.tolist() for part in np.split(groups.members, groups.first[1:-1])]
    lower_ends, shares = [], []
    for v, group in enumerate(groups.of.tolist()):
        for u in members[group]:
            if parent[u] != u:
                beyond = group_weight[v] - below[u] if u in way_up[v] else below[u]
                lower_ends.append(u)
                shares.append(-(-WHOLE * beyond // group_weight[v]))
    lower = np.array(lower_ends, np.int64)
    upper = groups.parent[lower]
    pairs = np.minimum(lower, upper) * n + np.maximum(lower, upper)
    edge = np.searchsorted(problem.tails * n + problem.heads, pairs)
    first = np.concatenate([[0], np.cumsum(np.diff(groups.first)[groups.of] - 1)])
    return Fans(first, edge, np.array(shares, np.uint16))
