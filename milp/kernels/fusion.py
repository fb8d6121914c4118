"""The best of two trees.

The clusters that both trees have cut them into regions. A region joins the same pieces into the
same cluster in either tree, so each one can be taken from the tree where it is cheaper.
"""

import numpy as np

from milp.core.arrays import Ints
from milp.kernels.compiler import kernel
from milp.kernels.linked_tree import Nodes


def fused(first: Nodes, second: Nodes) -> tuple[Ints, int]:
    """The parent array and the cost. Both trees must be freshly linked from parent arrays."""
    count = len(first)
    n = (count + 1) // 2
    keys = np.random.default_rng(0).integers(2**63, size=(count,))
    first_keys, second_keys = _cluster_keys(first, keys.copy()), _cluster_keys(second, keys)
    _, in_first, in_second = np.intersect1d(first_keys, second_keys, True, return_indices=True)
    # Nodes of the second tree are named after their twins in the first, or else count + index.
    names = np.arange(2 * count).reshape(2, count)
    names[1, in_second] = in_first
    shared = np.zeros(2 * count, np.bool_)
    shared[in_first] = True
    costs = np.zeros((2, count), np.int64)
    regions = [
        _regions(nodes, names[side], shared, costs[side])
        for side, nodes in enumerate((first, second))
    ]
    winner = costs.argmin(axis=0)
    above, size = np.full(2 * count, -1), np.zeros(2 * count, np.int64)
    for side, nodes in enumerate((first, second)):
        parent = nodes["parent"][:-1]
        taken = np.flatnonzero(winner[regions[side][parent]] == side)
        above[names[side, taken]] = names[side, parent[taken]]
        size[names[side, taken]] = nodes["size"][taken]
    size[count - 1] = n
    kept = np.argsort(size, kind="stable")[count:]
    number = np.full(2 * count + 1, -1)
    number[kept] = np.arange(count)
    return number[above[kept]], int(costs.min(axis=0).sum())


@kernel
def _cluster_keys(nodes: Nodes, keys: Ints) -> Ints:
    """Sums of the leaves' random keys, which tell clusters apart."""
    for index in range((len(nodes) + 1) // 2, len(nodes)):
        keys[index] = keys[nodes[index].left] + keys[nodes[index].right]
    return keys


def _regions(nodes: Nodes, names: Ints, shared: Ints, costs: Ints) -> Ints:
    region = names.copy()
    _spread(nodes, region, shared, costs)
    return region


@kernel
def _spread(nodes: Nodes, region: Ints, shared: Ints, costs: Ints) -> None:
    """Turn each node's name into that of the least shared cluster around it, and add its cost."""
    for index in range(len(nodes) - 1, -1, -1):
        if not shared[region[index]]:
            region[index] = region[nodes[index].parent]
        costs[region[index]] += nodes[index].size * nodes[index].cut
