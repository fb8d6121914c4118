"""The combinatorial verifier. It shares no code with the solvers, and every answer passes it."""

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import VerificationError
from milp.core.instance import Instance
from milp.core.tree import Tree


def verified_cost(instance: Instance, tree: Tree, *, binary: bool = True) -> float:
    """The cost of `tree`, once it is seen to be a tree with each vertex as exactly one leaf."""
    if tree.names != instance.names:
        raise VerificationError("the tree's leaves are not the graph's vertices")
    _check_shape(tree.parent, instance.n, binary)
    return instance.weighted_sum(leaves_under_lca(tree.parent, instance.tails, instance.heads))


def _check_shape(parent: Ints, n: int, binary: bool) -> None:
    nodes = len(parent)
    below = parent[:-1]
    if nodes < n or parent[-1] != -1:
        raise VerificationError("the tree lacks a leaf or a root")
    if np.any((below <= np.arange(nodes - 1)) | (below < n) | (below >= nodes)):
        raise VerificationError("a node's parent is not a later inner node")
    child_counts = np.bincount(below, minlength=nodes)[n:]
    if np.any(child_counts != 2 if binary else child_counts == 0):
        raise VerificationError("an inner node has the wrong number of children")


def leaves_under_lca(parent: Ints, tails: Ints, heads: Ints) -> Ints:
    """For each pair of distinct leaves, how many leaves lie under their lowest common ancestor.

    With the leaves in depth-first order, that is the largest such count among the neighbouring
    leaves between the two. Range maxima come from windows of doubling width.
    """
    position, window = _leaf_order(parent)
    first = np.minimum(position[tails], position[heads])
    last = np.maximum(position[tails], position[heads])
    level = (np.frexp(last - first)[1] - 1).astype(np.int8)
    counts = np.empty(len(tails), np.int64)
    for power in range(int(level.max(initial=-1)) + 1):
        width = 1 << power
        pairs = np.flatnonzero(level == power)
        counts[pairs] = np.maximum(window[first[pairs]], window[last[pairs] - width])
        window = np.maximum(window[:-width], window[width:])
    return counts


def _leaf_order(parent: Ints) -> tuple[Ints, Ints]:
    """Each node's first depth-first position, and the size of the cluster across each gap."""
    parents = parent.tolist()
    n = int(parent[:-1].min(initial=len(parents)))
    size = [1] * n + [0] * (len(parents) - n)
    start = [0] * len(parents)
    for node, above in enumerate(parents[:-1]):
        start[node] = size[above]
        size[above] += size[node]
    across = [0] * n
    for node in range(len(parents) - 2, -1, -1):
        above = parents[node]
        has_earlier_sibling = start[node] > 0
        start[node] += start[above]
        if has_earlier_sibling:
            across[start[node]] = size[above]
    return np.array(start), np.array(across[1:], np.int64)
