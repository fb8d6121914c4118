"""The clusters that a user requires, as a tree over all of a graph's vertices."""

from dataclasses import replace
from typing import Any

import numpy as np

from milp.check.trees import renumbered
from milp.core.arrays import Ints
from milp.core.instance import Instance
from milp.core.tree import Layout
from milp.io.listing import counted
from milp.io.trees import leaf_vertices, load_tree, tree_from_text


def with_required(instance: Instance, source: Any) -> Instance:
    """`source` is a tree on some or all vertices, as `load_tree` takes it, or a file's bytes.

    The leaves under each inner node but the root must be a cluster.
    """
    if isinstance(source, np.ndarray | list):
        tree = load_tree(source, instance)
    else:
        tree = tree_from_text(source) if isinstance(source, bytes) else load_tree(source)
    n, inner = instance.n, len(tree.parent) - tree.n
    if not inner:
        leaf_vertices(tree.names, instance)
        return _noted(instance, None)
    # Vertices that the tree leaves out hang from its root.
    above = tree.parent[:-1] + (n - tree.n)
    parent = np.full(n + inner, n + inner - 1)
    parent[leaf_vertices(tree.names, instance)] = above[: tree.n]
    parent[n:] = [*above[tree.n :], -1]
    parent = _distinct_clusters(parent)
    return _noted(instance, renumbered(parent, np.arange(n)) if len(parent) > n + 1 else None)


def _distinct_clusters(parent: Ints) -> Ints:
    """The tree without the inner nodes that hold one leaf, or as many as their parents."""
    layout = Layout(parent)
    kept = (layout.sizes > 1) & (layout.sizes < layout.sizes[parent])
    kept[: layout.n] = kept[-1] = True
    above, is_kept = parent.tolist(), kept.tolist()
    for node in range(len(above) - 2, -1, -1):
        if not is_kept[above[node]]:
            above[node] = above[above[node]]
    number = np.append(np.cumsum(kept) - 1, -1)
    return number[np.array(above)[kept]]


def _noted(instance: Instance, required: Ints | None) -> Instance:
    count = 0 if required is None else len(required) - instance.n - 1
    notes = (*instance.notes, counted(count, "required cluster"))
    return replace(instance, required=required, notes=notes)
