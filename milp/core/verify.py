"""The combinatorial verifier, which every answer passes.

It shares no code with the solvers: it walks trees and adds up costs as the checker does.
"""

import numpy as np

from milp.check import trees
from milp.core.arrays import Ints
from milp.core.errors import InputError, VerificationError
from milp.core.instance import Instance
from milp.core.tree import Tree


def verified_cost(instance: Instance, tree: Tree, *, binary: bool = True) -> float:
    """The cost of `tree`, once it is seen to be a tree with each vertex as exactly one leaf, and
    with the required clusters."""
    if tree.names != instance.names:
        raise VerificationError("the tree's leaves are not the graph's vertices")
    _check_shape(tree.parent, instance.n, binary)
    if complaint := _missing_cluster(instance, tree):
        raise VerificationError(complaint)
    ancestors = trees.ancestors(tree.parent, instance.tails, instance.heads)
    return trees.cost(tree.parent, ancestors, instance.weights, instance.vertex_weights)


def require_clusters(instance: Instance, tree: Tree) -> None:
    """Refuse a user's own tree that lacks a required cluster."""
    if complaint := _missing_cluster(instance, tree):
        raise InputError(complaint)


def _check_shape(parent: Ints, n: int, binary: bool) -> None:
    nodes = len(parent)
    below = parent[:-1]
    if nodes < n or parent[-1] != -1:
        raise VerificationError("the tree lacks a leaf or a root")
    if np.any((below <= np.arange(nodes - 1)) | (below < n) | (below >= nodes)):
        raise VerificationError("a node's parent is not a later inner node")
    child_counts = np.bincount(below, minlength=nodes)[n:]
    if np.any(child_counts != 2 if binary else child_counts == 0):
        raise VerificationError("an inner node has the wrong number of children")


def _missing_cluster(instance: Instance, tree: Tree) -> str | None:
    if instance.required is None:
        return None
    parted = trees.parted_pair(tree.parent, instance.required)
    if parted is None:
        return None
    first, second = (instance.names[vertex][:60] for vertex in parted)
    return f"the tree lacks the required cluster that joins {first!r} and {second!r}"
