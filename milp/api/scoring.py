"""`milp.score` and `milp.evaluate`: the verified cost of somebody's tree, and its other figures."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.verify import verified_cost
from milp.io import load, load_tree
from milp.results.quality import dendrogram_purity, tree_sampling_divergence


def score(data: Any, tree: Any, **reading: Any) -> float:
    """The cost of `tree`, which need not be binary, on anything that `milp.load` reads.

    It is Newick text, a path, a SciPy linkage, scikit-learn's `children_`, a parent array, a tree
    of higra or networkx, or our own tree or result.
    """
    instance = load(data, **reading)
    return verified_cost(instance, load_tree(tree, instance), binary=False)


def evaluate(data: Any, tree: Any, *, labels: Any = None, **reading: Any) -> dict[str, Any]:
    """What `score --json` prints: the cost, and the other figures that papers report.

    `labels` gives each vertex's class, for `purity`: a path, a mapping from names, or a sequence
    in the order of the vertices. A figure that the input leaves undefined is None.
    """
    instance = load(data, **reading)
    classes = None if labels is None else _classes(labels, instance)
    tree = load_tree(tree, instance)
    cost, total = verified_cost(instance, tree, binary=False), instance.total_weight
    # The star's cost is n × total weight, with the same rounding as any other.
    star = load_tree(np.append(np.full(instance.n, instance.n), -1), instance)
    figures = {
        "n": instance.n,
        "m": instance.m,
        "total_weight": total,
        "cost": cost,
        "normalized_cost": cost / total if total else None,
        "revenue": verified_cost(instance, star, binary=False) - cost,
        "tree_sampling_divergence": tree_sampling_divergence(tree, instance),
    }
    return figures if classes is None else figures | {"purity": dendrogram_purity(tree, classes)}


def _classes(labels: Any, instance: Instance) -> Ints:
    if len(labels) != instance.n:
        raise InputError(f"there are {len(labels)} labels for {instance.n} vertices")
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels])
