"""A binary tree as a SciPy linkage, and flat clusters cut from it."""

from numbers import Integral

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.tree import Tree, parents_of


def linkage_of(tree: Tree, instance: Instance) -> Floats:
    """A merge's height is its cluster's size, plus n where it joins whole components.

    Ties are spread over less than a half, so that a cut by height can give any number of clusters.
    """
    n = tree.n
    levels = tree.sizes[n:] + n * _joins_components(tree, instance)
    order = np.argsort(levels, kind="stable")
    levels = levels[order]
    first, last = np.searchsorted(levels, levels), np.searchsorted(levels, levels, "right")
    heights = levels + (np.arange(n - 1) - first) / (2 * (last - first))
    renumbered = np.concatenate([np.arange(n), n + np.argsort(order)])
    return np.column_stack([renumbered[tree.children[order]], heights, tree.sizes[n:][order]])


def _joins_components(tree: Tree, instance: Instance) -> Flags:
    """Per inner node: no edge runs between its two sides, nor between those of a node above."""
    n, starts = tree.n, tree.starts
    ends = starts[instance.tails], starts[instance.heads]
    opened = np.bincount(np.minimum(*ends), minlength=n)
    closed = np.bincount(np.maximum(*ends), minlength=n)
    edges_over_gap = np.cumsum(opened - closed)
    joins = edges_over_gap[starts[tree.children[:, 1]] - 1] == 0
    for inner in np.flatnonzero(joins[:-1])[::-1]:
        joins[inner] = joins[tree.parent[n + inner] - n]
    return joins


def check_cut(n: int, clusters: int | None, max_size: int | None) -> None:
    if (clusters is None) == (max_size is None):
        raise InputError("give either a number of clusters or a largest cluster size")
    if clusters is not None and not (isinstance(clusters, Integral) and 1 <= clusters <= n):
        raise InputError(f"the number of clusters must be from 1 to {n}, not {clusters!r}")
    if max_size is not None and not (isinstance(max_size, Integral) and max_size >= 1):
        raise InputError(f"the largest cluster size must be 1 or more, not {max_size!r}")


def cut(linkage: Floats, clusters: int | None = None, max_size: int | None = None) -> Ints:
    """Each leaf's cluster, numbered from 0 in the order of the clusters' first leaves."""
    n = len(linkage) + 1
    check_cut(n, clusters, max_size)
    kept = np.arange(n - 1) < n - clusters if clusters else linkage[:, 3] <= (max_size or 0)
    parent = parents_of(linkage[:, :2].astype(np.int64))
    top = np.arange(2 * n - 1)
    merged = np.flatnonzero(kept[parent[:-1] - n])
    top[merged] = parent[merged]
    for _ in range(n.bit_length()):
        top = top[top]
    _, first_leaf, cluster = np.unique(top[:n], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_leaf))[cluster]
