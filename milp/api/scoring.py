"""`milp.score` and `milp.evaluate`: the verified cost of somebody's tree, and its other figures."""

from dataclasses import replace
from typing import Any

import numpy as np

from milp.core.tree import Tree
from milp.core.verify import require_clusters, verified_cost
from milp.io import load, load_tree, vertex_values
from milp.results.quality import dendrogram_purity, tree_sampling_divergence


def score(data: Any, tree: Any, **reading: Any) -> float:
    """The cost of `tree`, which need not be binary, on anything that `milp.load` reads.

    It is Newick text, a path, a SciPy linkage, scikit-learn's `children_`, a parent array, a tree
    of higra or networkx, or our own tree or result.
    """
    instance = load(data, **reading)
    tree = load_tree(tree, instance)
    require_clusters(instance, tree)
    return verified_cost(instance, tree, binary=False)


def evaluate(data: Any, tree: Any, *, labels: Any = None, **reading: Any) -> dict[str, Any]:
    """What `score --json` prints: the cost, and the other figures that papers report.

    `labels` gives each vertex's class, for `purity`: a path, a mapping from names, or a sequence
    in the order of the vertices. A figure that the input leaves undefined is None.
    """
    instance = load(data, **reading)
    classes = None if labels is None else vertex_values(labels, instance.names, "class")
    tree = load_tree(tree, instance)
    cost, total = score(instance, tree), instance.total_weight
    # Revenue is what the tree saves on the star, where every edge pays for all vertices.
    star = Tree(instance.names, np.append(np.full(instance.n, instance.n), -1))
    figures = {
        "n": instance.n,
        "m": instance.m,
        "total_weight": total,
        "cost": cost,
        "normalized_cost": cost / total if total else None,
        "revenue": score(replace(instance, required=None), star) - cost,
        "tree_sampling_divergence": tree_sampling_divergence(tree, instance),
    }
    if classes is not None:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(classes))}
        figures["purity"] = dendrogram_purity(tree, np.array([numbers[name] for name in classes]))
    return figures
