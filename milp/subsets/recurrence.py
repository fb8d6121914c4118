"""The plain O(3ⁿ) recurrence: the baseline that the other exact methods are measured against.

best(S) = min over S = A ⊔ B of π(S)·w(A, B) + best(A) + best(B), on one thread, with the weight
inside each subset tabulated and each split met once.
"""

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.errors import InputError
from milp.runtime.compiler import kernel

MAX_ORDER = 26


def optimal_tree(matrix: Ints, vertex_weights: Ints | None = None) -> tuple[int, Ints]:
    """The least cost for a symmetric integer matrix of any signs, and a tree's parent array."""
    n = len(matrix)
    if n > MAX_ORDER:
        raise InputError(f"the plain recurrence takes at most {MAX_ORDER} vertices, not {n}")
    inside, best = subset_weights(matrix), np.zeros(1 << n, np.int64)
    choice = np.zeros(1 << n, np.int32)
    pi = np.ones(n, np.int64) if vertex_weights is None else np.array(vertex_weights, np.int64)
    _fill(inside, pi, best, choice)
    builder = TreeBuilder(n)

    def build(subset: int) -> int:
        part = int(choice[subset])
        if not part:
            return subset.bit_length() - 1
        return builder.join([build(part), build(subset ^ part)])

    build((1 << n) - 1)
    return int(best[-1]), builder.parents()


def subset_weights(matrix: Ints) -> Ints:
    """The weight inside each subset of the vertices, indexed by its bits."""
    inside = np.zeros(1, np.int64)
    for vertex, row in enumerate(matrix):
        towards = np.zeros(1, np.int64)
        for weight in row[:vertex]:
            towards = np.concatenate([towards, towards + weight])
        inside = np.concatenate([inside, inside + towards])
    return inside


@kernel
def _fill(inside: Ints, vertex_weights: Ints, best: Ints, choice: Ints) -> None:
    for subset in range(1, len(best)):
        size = 0
        for vertex in range(len(vertex_weights)):
            size += vertex_weights[vertex] * (subset >> vertex & 1)
        # The lowest vertex stays out of `part`, so that no split is met twice.
        rest = subset & (subset - 1)
        least, chosen, part = 0, 0, rest
        while part:
            other = subset ^ part
            cost = size * (inside[subset] - inside[part] - inside[other]) + best[part] + best[other]
            if cost < least or not chosen:
                least, chosen = cost, part
            part = (part - 1) & rest
        best[subset], choice[subset] = least, chosen
