"""A tree's subtrees of greatest modularity, grown into communities that cover the graph."""

import numpy as np
from scipy.sparse import csr_array, triu

from milp.core.arrays import Floats, Ints
from milp.core.tree import Tree
from milp.graphs.adjacency import plain
from milp.results.flat.moves import NORMALIZED_CUT, UNPLACED, moved
from milp.runtime.compiler import kernel


class Communities:
    """Vertices are in the order of the tree's leaves here, which keeps neighbours close in memory.

    Labels count from 0 with no gaps. A vertex that no community attracts is `UNPLACED`.
    """

    def __init__(self, tree: Tree, graph: csr_array) -> None:
        self._children = plain(tree.children)
        self.leaves = np.argsort(tree.starts[: tree.n])
        self.graph = graph[self.leaves][:, self.leaves]
        self.degrees: Floats = self.graph.maximum(0).sum(axis=1)
        self.total = float(self.degrees.sum())
        edges = triu(graph)
        merges = tree.layout.ancestors(edges.row, edges.col)
        self._inside = np.bincount(merges, 2 * edges.data, len(tree.parent)).astype(float)
        self._volume = np.bincount(self.leaves, self.degrees, len(tree.parent)).astype(float)
        for sums in (self._inside, self._volume):
            _sum_upward(self._children, sums)
        self._found: dict[float, Ints] = {}

    def at(self, resolution: float) -> Ints:
        """A higher resolution gives smaller communities."""
        if resolution not in self._found:
            labels = np.full(len(self._volume), UNPLACED)
            if self.total:
                modularity = self._inside - resolution * self._volume**2 / self.total
                _choose_subtrees(self._children, modularity, np.zeros(len(labels)), labels)
            chosen = np.where(self.degrees > 0, labels[self.leaves], UNPLACED)
            self._found[resolution] = self.settled(chosen, resolution)
        return self._found[resolution]

    def settled(self, labels: Ints, resolution: float = NORMALIZED_CUT) -> Ints:
        """After the moves of single vertices."""
        if labels.max() == UNPLACED:
            return labels
        return without_gaps(moved(self.graph, self.degrees, labels, resolution))

    def volumes(self, labels: Ints) -> Floats:
        return np.bincount(labels + 1, self.degrees)[1:].astype(float)

    def links(self, labels: Ints) -> csr_array:
        """The weight between each two communities, and twice that inside each."""
        members = membership(labels)
        return (members.T @ (self.graph @ members)).tocsr()


def membership(labels: Ints) -> csr_array:
    placed = np.flatnonzero(labels != UNPLACED)
    shape = len(labels), labels.max() + 1
    return csr_array((np.ones(len(placed)), (placed, labels[placed])), shape=shape)


def without_gaps(labels: Ints) -> Ints:
    used = np.bincount(labels + 1)[1:] > 0
    return relabelled(labels, np.cumsum(used) - 1)


def relabelled(labels: Ints, new_label: Ints) -> Ints:
    return np.append(new_label, UNPLACED)[labels]


@kernel
def _sum_upward(children: Ints, sums: Floats) -> None:
    n = len(children) + 1
    for node in range(n, 2 * n - 1):
        sums[node] += sums[children[node - n, 0]] + sums[children[node - n, 1]]


@kernel
def _choose_subtrees(children: Ints, value: Floats, best: Floats, labels: Ints) -> None:
    """Label the nodes of the disjoint subtrees of greatest total value. None is a single leaf."""
    n = len(children) + 1
    for node in range(n, 2 * n - 1):
        best[node] = max(value[node], best[children[node - n, 0]] + best[children[node - n, 1]])
    count = 0
    for node in range(2 * n - 2, n - 1, -1):
        left, right = children[node - n, 0], children[node - n, 1]
        if labels[node] == UNPLACED and value[node] > best[left] + best[right]:
            labels[node] = count
            count += 1
        labels[left] = labels[right] = labels[node]
