"""A problem with required clusters, as one weighted problem for each node of their tree.

An edge pays for whole children of its ancestor in that tree. So each node's children form a group
in which they are single vertices, and no group's choice of a tree changes what another pays.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.core.tree import Layout


class Groups(NamedTuple):
    """`graph` has a vertex for each node of the required tree but the root.

    Vertex v is in `group[v]`, and holds the vertex `leaf[v]` of the whole. A group comes after
    those inside it, and holds `sizes` vertices of the whole that weigh `weights` together.
    """

    graph: Problem
    group: Ints
    leaf: Ints
    sizes: Ints
    weights: Ints


def groups_of(problem: Problem) -> Groups:
    n, required = problem.n, problem.required
    if required is None:
        whole = np.array([n]), np.array([problem.total_vertex_weight])
        return Groups(problem, np.zeros(n, np.int64), np.arange(n), *whole)
    tree, count = Layout(required), len(required) - 1
    ancestor = tree.ancestors(problem.tails, problem.heads)
    # In this order, the child that holds a leaf is the last to start no later than the leaf does.
    keys = required[:-1] * n + tree.starts[:-1]
    children = np.argsort(keys)
    u, v = (
        children[np.searchsorted(keys[children], ancestor * n + tree.starts[ends], "right") - 1]
        for ends in (problem.tails, problem.heads)
    )
    del ancestor
    tails, heads, weights = _summed(np.minimum(u, v) * count + np.maximum(u, v), problem, count)
    node_weights = tree.sums(problem.vertex_weights)
    graph = Problem(count, tails, heads, weights, problem.offset, node_weights[:-1])
    leaf = np.argsort(tree.starts[:n])[tree.starts[:-1]]
    return Groups(graph, required[:-1] - n, leaf, tree.sizes[n:], node_weights[n:])


def _summed(pairs: Ints, problem: Problem, count: int) -> tuple[Ints, Ints, Ints]:
    """The distinct pairs whose weights do not add up to 0."""
    order = np.argsort(pairs)
    pairs = pairs[order]
    first = np.flatnonzero(np.diff(pairs, prepend=-1))
    weights = np.add.reduceat(problem.weights[order], first)
    return *np.divmod(pairs[first[weights != 0]], count), weights[weights != 0]
