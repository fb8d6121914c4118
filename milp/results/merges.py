"""Which merge of a binary tree brings the two ends of each edge together."""

import numpy as np

from milp.core.arrays import Ints
from milp.core.tree import Tree
from milp.graphs.adjacency import plain
from milp.runtime.compiler import kernel


def merge_of_edges(tree: Tree, tails: Ints, heads: Ints) -> Ints:
    """The lowest common ancestor of each pair of distinct leaves, as a node of the tree.

    With the leaves from left to right, each merge owns the gap between its two sides. A parent has
    a higher number than its children, so the ancestor is the highest owner between the two leaves.
    """
    n, starts = tree.n, tree.starts
    # A segment tree: entry n + i is the gap before place i, and entry j covers 2j and 2j + 1.
    highest = np.zeros(2 * n, np.int64)
    highest[n + starts[tree.children[:, 1]]] = np.arange(n, 2 * n - 1)
    merges = np.empty(len(tails), np.int64)
    _find_highest(highest, plain(n + 1 + starts[:n]), plain(tails), plain(heads), merges)
    return merges


@kernel
def _find_highest(highest: Ints, gap_after: Ints, tails: Ints, heads: Ints, merges: Ints) -> None:
    for entry in range(len(gap_after) - 1, 0, -1):
        highest[entry] = max(highest[2 * entry], highest[2 * entry + 1])
    for edge in range(len(tails)):
        first = min(gap_after[tails[edge]], gap_after[heads[edge]])
        end = max(gap_after[tails[edge]], gap_after[heads[edge]])
        merge = 0
        while first < end:
            merge = max(merge, highest[first], highest[end - 1])
            first, end = (first + 1) // 2, end // 2
        merges[edge] = merge
