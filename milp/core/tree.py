"""A rooted tree over named leaves."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from milp.core import newick
from milp.core.arrays import Floats, Ints

Values = TypeVar("Values", Ints, Floats)


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes 0..n-1 are the leaves, every parent comes after its children, and the root is last.

    `parent` is -1 at the root. Solvers return binary trees; a user's own need not be binary.
    """

    names: tuple[str, ...]
    parent: Ints

    def __post_init__(self) -> None:
        self.parent.flags.writeable = False

    @property
    def n(self) -> int:
        return len(self.names)

    @cached_property
    def children(self) -> Ints:
        """Row i holds the two children of node n + i of a binary tree, as in SciPy."""
        return children_of(self.parent)

    @cached_property
    def layout(self) -> "Layout":
        return Layout(self.parent)

    @property
    def sizes(self) -> Ints:
        return self.layout.sizes

    @property
    def starts(self) -> Ints:
        return self.layout.starts

    @cached_property
    def newick(self) -> str:
        return newick.write(self.names, self.parent)

    def __repr__(self) -> str:
        return f"Tree({self.newick!r})" if self.n <= 50 else f"<Tree of {self.n} leaves>"


class Layout:
    """A parent array written from left to right, which makes each cluster a range of leaves."""

    def __init__(self, parent: Ints) -> None:
        self.parent = parent
        self.n = int(parent[:-1].min(initial=len(parent)))

    @cached_property
    def sizes(self) -> Ints:
        """The number of leaves under each node."""
        sizes = [1] * self.n + [0] * (len(self.parent) - self.n)
        for node, above in enumerate(self.parent[:-1].tolist()):
            sizes[above] += sizes[node]
        return np.array(sizes)

    @cached_property
    def starts(self) -> Ints:
        """Where each node's first leaf stands."""
        parents, sizes = self.parent.tolist(), self.sizes.tolist()
        starts, ends = [0] * len(parents), [self.n] * len(parents)
        for node in range(len(parents) - 2, -1, -1):
            ends[node] = ends[parents[node]]
            starts[node] = ends[parents[node]] = ends[node] - sizes[node]
        return np.array(starts)

    def sums(self, values: Values) -> Values:
        """For each node, the sum of its leaves' values."""
        running = np.zeros(self.n + 1, values.dtype)
        running[self.starts[: self.n] + 1] = values
        running = running.cumsum()
        return running[self.starts + self.sizes] - running[self.starts]

    def ancestors(self, tails: Ints, heads: Ints) -> Ints:
        """The lowest common ancestor of each pair of distinct leaves.

        It is the latest of the ancestors of the neighbouring leaves between the two. Range maxima
        come from windows of doubling width.
        """
        starts, above = self.starts, self.parent[:-1]
        has_left_sibling = starts[:-1] > starts[above]
        window = np.empty(self.n - 1, np.int64)
        window[starts[:-1][has_left_sibling] - 1] = above[has_left_sibling]
        first = np.minimum(starts[tails], starts[heads])
        last = np.maximum(starts[tails], starts[heads])
        level = (np.frexp(last - first)[1] - 1).astype(np.int8)
        ancestors = np.empty(len(tails), np.int64)
        for power in range(int(level.max(initial=-1)) + 1):
            width = 1 << power
            pairs = np.flatnonzero(level == power)
            ancestors[pairs] = np.maximum(window[first[pairs]], window[last[pairs] - width])
            window = np.maximum(window[:-width], window[width:])
        return ancestors


def children_of(parent: Ints) -> Ints:
    return np.argsort(parent[:-1], kind="stable").reshape(-1, 2)


def parents_of(children: Ints) -> Ints:
    """The parent array of the binary tree whose node n + i has the children in row i."""
    n = len(children) + 1
    parent = np.full(2 * n - 1, -1, np.int64)
    parent[children] = np.arange(n, 2 * n - 1)[:, None]
    return parent


def balanced_parents(n: int) -> Ints:
    """The parent array of a binary tree of least depth."""
    return parents_of(np.arange(2 * n - 2).reshape(n - 1, 2))
