"""The recurrence on a path, where only intervals can be clusters of an optimal tree.

That takes n³/6 steps, whatever the weights. The LP is slow on paths, since its rows grow long.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

from milp.check.paths import MAX_VERTICES
from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.runtime.compiler import kernel
from milp.runtime.run import Run
from milp.subsets.table import QUICK_SIZE


def solve(run: Run) -> None:
    """Does nothing, at once, on any other graph."""
    problem, n = run.problem, run.problem.n
    order = _path_order(problem) if QUICK_SIZE < n <= MAX_VERTICES else None
    if order is None:
        return
    place, link = order.argsort(), np.empty(n - 1, np.int64)
    link[np.minimum(place[problem.tails], place[problem.heads])] = problem.weights
    before = np.append(0, problem.vertex_weights[order].cumsum())
    cost, split = np.zeros((n, n), np.int64), np.empty((n, n), np.int16)
    for first in range(n - 2, -1, -1):
        if run.over:
            return
        _solve_intervals_from(first, link, before, cost, split)
    run.method = "intervals"
    optimum = problem.offset + int(cost[0, -1])
    run.offer_tree(_tree(order, split), optimum)
    run.raise_bound(optimum, proof=lambda: ("path", {"place": place}))


def _path_order(problem: Problem) -> Ints | None:
    n = problem.n
    if problem.m != n - 1 or problem.weights.min() <= 0:
        return None
    degree = np.bincount(np.append(problem.tails, problem.heads), minlength=n)
    if degree.max() > 2:
        return None
    links = coo_array((np.ones(n - 1), (problem.tails, problem.heads)), shape=(n, n)).tocsr()
    order = breadth_first_order(links, degree.argmin(), directed=False, return_predecessors=False)
    return order if len(order) == n else None


@kernel
def _solve_intervals_from(first: int, link: Ints, before: Ints, cost: Ints, split: Ints) -> None:
    """`cost` is kept symmetric, so that both sides of a split are read along rows."""
    for last in range(first + 1, len(cost)):
        weight, least, best = before[last + 1] - before[first], 2**62, first
        for cut in range(first, last):
            total = weight * link[cut] + cost[first, cut] + cost[last, cut + 1]
            if total < least:
                least, best = total, cut
        cost[first, last] = cost[last, first] = least
        split[first, last] = best


def _tree(order: Ints, split: Ints) -> Ints:
    """Inner nodes are numbered from the root down, so each comes after its children."""
    n = len(order)
    parent, node, waiting = np.empty(2 * n - 1, np.int64), 2 * n - 1, [(0, n - 1, -1)]
    while waiting:
        first, last, above = waiting.pop()
        if first == last:
            parent[order[first]] = above
        else:
            node, cut = node - 1, int(split[first, last])
            parent[node] = above
            waiting += [(first, cut, node), (cut + 1, last, node)]
    return parent
