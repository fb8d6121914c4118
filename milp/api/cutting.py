"""`milp.hierarchy` and `milp.cut`: clusters, heights and pictures from a saved tree."""

from typing import Any, Literal

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.tree import Tree
from milp.io import load
from milp.io.sense import chosen_sense
from milp.io.trees import load_saved
from milp.results.hierarchy import Hierarchy


def hierarchy(data: Any, tree: Any, *, maximize: bool | None = None, **reading: Any) -> Hierarchy:
    """A graph with any tree that `milp.score` takes, for `cut`, `milp.save` and `milp.plot`.

    Unless `maximize` says otherwise, a result or its JSON keeps the sense that it was solved in.
    """
    instance = load(data, **reading)
    given, solved_in = load_saved(tree, instance)
    if maximize is None and solved_in:
        maximize = solved_in == "maximize"
    return Hierarchy(instance, _binary(given), chosen_sense(instance, maximize))


def cut(
    data: Any,
    tree: Any,
    clusters: int | Literal["auto"] | None = None,
    *,
    max_size: int | None = None,
    **options: Any,
) -> Ints:
    """As `Result.cut`, for a saved tree. Other keywords go to `milp.hierarchy`."""
    return hierarchy(data, tree, **options).cut(clusters, max_size=max_size)


def _binary(tree: Tree) -> Tree:
    """A node with more than two children becomes a balanced tree over them."""
    n = tree.n
    if np.all(np.bincount(tree.parent[:-1])[n:] == 2):
        return tree
    builder = TreeBuilder(n)
    children: list[list[int]] = [[] for _ in tree.parent]
    for node, above in enumerate(tree.parent.tolist()):
        # The root's parent is -1, which adds it to its own list once that has been used.
        children[above].append(node if node < n else builder.join(children[node]))
    return Tree(tree.names, builder.parents())
