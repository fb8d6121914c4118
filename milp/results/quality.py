"""The figures besides the cost that papers judge a tree by. The tree need not be binary."""

import numpy as np

from milp.core.arrays import Ints
from milp.core.instance import Instance
from milp.core.tree import Tree


def tree_sampling_divergence(tree: Tree, graph: Instance) -> float | None:
    """Σ p ln(p / q) over the inner nodes, scaled as higra scales it. None without positive weights.

    A node's p is the weight of the edges that it splits, and its q is Σ degree × degree over the
    pairs that it splits, with weights and degrees divided by the total weight.
    """
    if not graph.m or graph.weights.min() < 0:
        return None
    nodes, shares = len(tree.parent), graph.weights / graph.total_weight
    p = np.bincount(tree.layout.ancestors(graph.tails, graph.heads), shares, nodes)
    degrees = np.bincount(graph.tails, shares, nodes) + np.bincount(graph.heads, shares, nodes)
    # Each child pairs with its earlier siblings. Nothing is subtracted, so no digits cancel.
    volume, pairs = degrees.tolist(), [0.0] * nodes
    for node, above in enumerate(tree.parent[:-1].tolist()):
        pairs[above] += volume[above] * volume[node]
        volume[above] += volume[node]
    q = np.array(pairs)
    sampled = (p > 0) & (q > 0)
    return float(p[sampled] @ np.log(p[sampled] / q[sampled]))


def dendrogram_purity(tree: Tree, classes: Ints) -> float | None:
    """The mean, over pairs of one class, of that class's share of the leaves under their ancestor.

    The leaves are put in a row, by class and then from left to right. A node's leaves of one class
    are then a stretch of the row, which its children divide at gaps between neighbours. Each gap
    counts the pairs from the child on its left to all later children. None if there is no pair.
    """
    keys = classes * tree.n + tree.starts[: tree.n]
    row = np.argsort(keys)
    keys, classes = keys[row], classes[row]
    gaps = 1 + np.flatnonzero(classes[:-1] == classes[1:])
    if not gaps.size:
        return None
    nodes = tree.layout.ancestors(row[gaps - 1], row[gaps])
    by_node = np.argsort(nodes, kind="stable")
    gaps, nodes = gaps[by_node], nodes[by_node]
    first_key, sizes = classes[gaps] * tree.n + tree.starts[nodes], tree.sizes[nodes]
    begin, end = np.searchsorted(keys, first_key), np.searchsorted(keys, first_key + sizes)
    previous_gap = np.where(nodes == np.roll(nodes, 1), np.roll(gaps, 1), 0)
    previous_gap[0] = 0
    pairs = (gaps - np.maximum(begin, previous_gap)) * (end - gaps)
    return float(np.average((end - begin) / sizes, weights=pairs))
