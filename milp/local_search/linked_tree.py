"""A binary tree that can be rearranged in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from milp.core.arrays import Ints
from milp.graphs.adjacency import Adjacency, plain
from milp.runtime.compiler import kernel

# `size` is the vertex weight under a node and `cut` the weight between its two sides, so the tree
# costs Σ size × cut. `leaves` counts those under it, and is not kept up by moves.
# `mark`, `pull` and `price` are scratch space for one move.
NODE = np.dtype(
    [(field, np.int32) for field in ("parent", "left", "right", "leaves")]
    + [(field, np.int64) for field in ("size", "cut", "mark", "pull", "price")],
    align=True,
)
Nodes = NDArray[Any]


def linked(graph: Adjacency, vertex_weights: Ints, parent: Ints) -> tuple[Nodes, int]:
    """The linked form of a parent array, and its cost."""
    nodes = np.zeros(len(parent), NODE)
    nodes["size"][: graph.n] = vertex_weights
    first, leaf_at = np.zeros((2, len(parent)), np.int32)
    _link(nodes, plain(parent), first, leaf_at)
    return nodes, _weigh_cuts(graph, nodes, first, leaf_at)


@kernel
def _link(nodes: Nodes, parent: Ints, first: Ints, leaf_at: Ints) -> None:
    """Also lay the leaves out in depth-first order, where a node's own begin at first[node]."""
    n = (len(nodes) + 1) // 2
    for index in range(len(nodes)):
        node = nodes[index]
        node.parent = parent[index]
        if index < n:
            node.leaves = 1
        if node.parent >= 0:
            above = nodes[node.parent]
            above.left, above.right = above.right, index
            first[index] = above.leaves
            above.leaves += node.leaves
            above.size += node.size
    for index in range(len(nodes) - 2, -1, -1):
        first[index] += first[parent[index]]
        if index < n:
            leaf_at[first[index]] = index


@kernel
def _weigh_cuts(graph: Adjacency, nodes: Nodes, first: Ints, leaf_at: Ints) -> int:
    """Each cut is summed from its smaller side, so an arc is read at most log n times."""
    cost = 0
    for index in range(len(graph.start) - 1, len(nodes)):
        node = nodes[index]
        small, large = node.left, node.right
        if nodes[small].leaves > nodes[large].leaves:
            small, large = large, small
        low, high, cut = first[large], first[large] + nodes[large].leaves, 0
        for place in range(first[small], first[small] + nodes[small].leaves):
            for arc in range(graph.start[leaf_at[place]], graph.start[leaf_at[place] + 1]):
                other = first[graph.head[arc]]
                cut += graph.weight[arc] * ((low <= other) & (other < high))
        node.cut = cut
        cost += node.size * cut
    return cost


def unlinked(nodes: Nodes) -> Ints:
    """The parent array, with inner nodes numbered so that parents follow their children."""
    parent, former = np.empty((2, len(nodes)), np.int64)
    _renumber(nodes, parent, former)
    return parent


@kernel
def _renumber(nodes: Nodes, parent: Ints, former: Ints) -> None:
    n, root = (len(nodes) + 1) // 2, 0
    while nodes[root].parent >= 0:
        root = nodes[root].parent
    latest = len(nodes) - 1
    former[latest], parent[latest] = root, -1
    for index in range(len(nodes) - 1, n - 1, -1):
        for child in (nodes[former[index]].left, nodes[former[index]].right):
            if child < n:
                parent[child] = index
            else:
                latest -= 1
                former[latest], parent[latest] = child, index
