"""Lowest common ancestors of many pairs at once, in a tree of any shape."""

import numpy as np

from milp.core.arrays import Ints
from milp.core.tree import Tree


def lowest_common_ancestors(tree: Tree, leaves: Ints, others: Ints) -> Ints:
    """For pairs of distinct leaves.

    A parent's number is above its children's, so the ancestor of two leaves is the largest among
    those of the neighbouring leaves between them. Range maxima come from windows of doubling width.
    """
    starts, parents = tree.starts, tree.parent[:-1]
    later_child = starts[:-1] > starts[parents]
    window = np.zeros(tree.n - 1, np.int64)
    window[starts[:-1][later_child] - 1] = parents[later_child]
    first, last = np.sort([starts[leaves], starts[others]], axis=0)
    level = (np.frexp(last - first)[1] - 1).astype(np.int8)
    ancestors = np.empty(len(leaves), np.int64)
    for power in range(int(level.max(initial=-1)) + 1):
        width, pairs = 1 << power, np.flatnonzero(level == power)
        ancestors[pairs] = np.maximum(window[first[pairs]], window[last[pairs] - width])
        window = np.maximum(window[:-width], window[width:])
    return ancestors
