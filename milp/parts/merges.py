"""A binary tree as a list of merges, each of which names one leaf of either side.

In that form a tree is easy to restrict to some leaves, and trees are easy to put together.
"""

import numpy as np

from milp.core.arrays import Ints
from milp.core.tree import Layout
from milp.runtime.compiler import helper, kernel


def induced_merges(tree: Layout, leaves: Ints, label: Ints) -> Ints:
    """How the tree joins the leaves of each label, as rows of two positions in `leaves`."""
    order = np.lexsort((tree.starts[leaves], label))
    neighbours = np.stack([order[:-1], order[1:]], 1)[np.diff(label[order]) == 0]
    ancestors = tree.ancestors(*leaves[neighbours].T)
    return neighbours[np.argsort(ancestors, kind="stable")]


def merged(n: int, merges: Ints) -> Ints:
    """The parent array. A merge within a cluster is skipped, and a balanced tree joins the rest."""
    later = np.arange(1, n)
    later = later[np.argsort(later & -later, kind="stable")]
    merges = np.concatenate([merges, np.stack([later - 1, later], 1)])
    parent = np.full(2 * n - 1, -1)
    _merge(merges, np.arange(2 * n - 1), parent)
    return parent


@kernel
def _merge(merges: Ints, link: Ints, parent: Ints) -> None:
    node = (len(parent) + 1) // 2
    for merge in range(len(merges)):
        left, right = _top(link, merges[merge, 0]), _top(link, merges[merge, 1])
        if left != right:
            parent[left] = parent[right] = link[left] = link[right] = node
            node += 1


@helper
def _top(link: Ints, node: int) -> int:
    """The node's highest ancestor so far. Links on the way are shortened."""
    while link[node] != node:
        link[node] = link[link[node]]
        node = link[node]
    return node
