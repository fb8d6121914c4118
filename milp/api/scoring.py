"""`milp.score`: the verified cost of somebody's tree."""

from typing import Any

from milp.core.verify import verified_cost
from milp.io import load, load_tree


def score(data: Any, tree: Any, **reading: Any) -> float:
    """The cost of `tree`, which need not be binary, on anything that `milp.load` reads.

    It is Newick text, a path, a SciPy linkage, scikit-learn's `children_`, a tree or a result.
    """
    instance = load(data, **reading)
    return verified_cost(instance, load_tree(tree, instance), binary=False)
