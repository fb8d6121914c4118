"""`milp.hierarchy` and `milp.cut`: clusters, heights and pictures from a saved tree."""

from typing import Any, Literal

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import made_binary
from milp.core.tree import Tree
from milp.core.verify import require_clusters
from milp.io import load
from milp.io.sense import chosen_sense
from milp.io.trees import load_saved
from milp.results.hierarchy import Hierarchy


def hierarchy(data: Any, tree: Any, *, maximize: bool | None = None, **reading: Any) -> Hierarchy:
    """A graph with any tree that `milp.score` takes, for `cut`, `milp.save` and `milp.plot`.

    Unless `maximize` says otherwise, a result or its JSON keeps the sense that it was solved in.
    """
    instance = load(data, maximize=maximize, **reading)
    given, solved_in = load_saved(tree, instance)
    if maximize is None and solved_in:
        maximize = solved_in == "maximize"
    require_clusters(instance, given)
    if np.any(np.bincount(given.parent[:-1])[given.n :] != 2):
        given = Tree(given.names, made_binary(given.parent, given.n))
    return Hierarchy(instance, given, chosen_sense(instance, maximize))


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
