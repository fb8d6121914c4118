"""A binary tree as a SciPy linkage, and its subtrees as flat clusters."""

from numbers import Integral

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.tree import Tree

HEIGHTS = ("size", "mean")


def linkage_of(tree: Tree, heights: Floats) -> Floats:
    """`heights` are those of the merges. They are distinct, and rise from child to parent."""
    n = tree.n
    order = np.argsort(heights)
    renumbered = np.concatenate([np.arange(n), n + np.argsort(order)])
    return np.column_stack([renumbered[tree.children], heights, tree.sizes[n:]])[order]


def size_heights(tree: Tree, instance: Instance) -> Floats:
    """A merge's height is its cluster's size, plus n where it joins whole components.

    Ties are spread over less than a half, so that a cut by height can give any number of clusters.
    """
    n = tree.n
    levels = tree.sizes[n:] + n * _joins_components(tree, instance)
    order = np.argsort(levels, kind="stable")
    levels = levels[order]
    first, last = np.searchsorted(levels, levels), np.searchsorted(levels, levels, "right")
    heights = np.empty(n - 1)
    heights[order] = levels + (np.arange(n - 1) - first) / (2 * (last - first))
    return heights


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


def check_heights(heights: str) -> None:
    if not (isinstance(heights, str) and heights in HEIGHTS):
        raise InputError(f"unknown heights {heights!r}: choose from {', '.join(HEIGHTS)}")


def check_cut(n: int, clusters: int | str | None, max_size: int | None) -> None:
    if (clusters is None) == (max_size is None):
        raise InputError("give either a number of clusters or a largest cluster size")
    counted = isinstance(clusters, Integral) and 1 <= int(clusters) <= n
    if not (counted or clusters is None or (isinstance(clusters, str) and clusters == "auto")):
        raise InputError(f"the number of clusters must be from 1 to {n} or auto, not {clusters!r}")
    if max_size is not None and not (isinstance(max_size, Integral) and max_size >= 1):
        raise InputError(f"the largest cluster size must be 1 or more, not {max_size!r}")


def subtrees(tree: Tree, made: Flags) -> Ints:
    """The top of each leaf's subtree, if only the merges that are flagged are made."""
    top = np.arange(len(tree.parent))
    merged = np.flatnonzero(made[tree.parent[:-1] - tree.n])
    top[merged] = tree.parent[merged]
    for _ in range(tree.n.bit_length()):
        top = top[top]
    return top[: tree.n]


def by_size(labels: Ints) -> Ints:
    """The same clusters, numbered from 0 for the largest. Ties go to the earlier first member."""
    _, first, cluster, sizes = np.unique(labels, True, True, True)
    return np.argsort(np.lexsort((first, -sizes)))[cluster]
