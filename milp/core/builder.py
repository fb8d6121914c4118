"""Putting a binary tree together from the leaves up."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from milp.core.arrays import Ints
from milp.core.tree import parents_of


class TreeBuilder:
    """Nodes 0..n-1 are the leaves. `join` makes the others, and the last one made is the root."""

    def __init__(self, n: int) -> None:
        self._n = n
        self._children: list[int] = []

    def join(self, nodes: Iterable[int]) -> int:
        """The root of a balanced tree over one or more nodes."""
        queue = list(nodes)
        first = self._n + len(self._children) // 2
        queue += range(first, first + len(queue) - 1)
        self._children += queue[:-1]
        return queue[-1]

    def parents(self) -> Ints:
        return parents_of(np.array(self._children, np.int64).reshape(self._n - 1, 2))


def made_binary(parent: Ints, n: int) -> Ints:
    """Each node's children go under a balanced tree, which keeps every cluster."""
    builder = TreeBuilder(n)
    children: dict[int, list[int]] = defaultdict(list)
    for node, above in enumerate(parent.tolist()):
        children[above].append(node if node < n else builder.join(children.pop(node)))
    return builder.parents()
