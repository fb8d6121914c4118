"""The best of two trees.

The clusters that both trees have cut them into regions. A region joins the same pieces into the
same cluster in either tree, so each one can be taken from the tree where it is cheaper.
"""

import numpy as np

from milp.core.arrays import Flags, Ints
from milp.local_search.linked_tree import Nodes
from milp.runtime.compiler import kernel


def fused(first: Nodes, second: Nodes) -> tuple[Ints, int]:
    """The parent array and the cost. Both trees must be freshly linked from parent arrays."""
    trees, count = (first, second), len(first)
    names, shared = _name_clusters(first, second)
    regions, costs = names.copy(), np.zeros((2, count), np.int64)
    for side, nodes in enumerate(trees):
        _sum_regions(nodes, regions[side], shared, costs[side])
    cheaper = costs.argmin(axis=0)
    above, size = np.full(2 * count, -1), np.zeros(2 * count, np.int64)
    size[count - 1] = first["leaves"][-1]
    for side, nodes in enumerate(trees):
        parent = nodes["parent"][:-1]
        taken = np.flatnonzero(cheaper[regions[side, parent]] == side)
        above[names[side, taken]] = names[side, parent[taken]]
        size[names[side, taken]] = nodes["leaves"][taken]
    # By size, parents follow their children. The spare last number is for the root's parent.
    kept = np.argsort(size, kind="stable")[count:]
    number = np.full(2 * count + 1, -1)
    number[kept] = np.arange(count)
    return number[above[kept]], int(costs.min(axis=0).sum())


def _name_clusters(first: Nodes, second: Nodes) -> tuple[Ints, Flags]:
    """A number for each node of either tree, the same for equal clusters, and which are shared."""
    count = len(first)
    keys = np.tile(np.random.default_rng(0).integers(2**63, size=count), (2, 1))
    _sum_keys(first, keys[0])
    _sum_keys(second, keys[1])
    _, in_first, in_second = np.intersect1d(
        keys[0], keys[1], assume_unique=True, return_indices=True
    )
    names, shared = np.arange(2 * count).reshape(2, count), np.zeros(2 * count, np.bool_)
    names[1, in_second], shared[in_first] = in_first, True
    return names, shared


@kernel
def _sum_keys(nodes: Nodes, keys: Ints) -> None:
    """A cluster is known by the sum of its leaves' random keys, modulo 2⁶⁴."""
    for index in range((len(nodes) + 1) // 2, len(nodes)):
        keys[index] = keys[nodes[index].left] + keys[nodes[index].right]


@kernel
def _sum_regions(nodes: Nodes, region: Ints, shared: Flags, costs: Ints) -> None:
    """Turn each node's name into that of the least shared cluster around it, and add its cost."""
    for index in range(len(nodes) - 1, -1, -1):
        if not shared[region[index]]:
            region[index] = region[nodes[index].parent]
        costs[region[index]] += nodes[index].size * nodes[index].cut
