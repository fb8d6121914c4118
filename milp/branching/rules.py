"""Root splits that need no look, whatever the bounding method. docs/certificates.md proves each.

Some optimal tree has a root that is sparser than average, keeps twins in order and heavy twins
together, and does not split off alone a vertex that dominates another.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.core.problem import complete_cost
from milp.runtime.compiler import helper, kernel

# Heavy sets have their cut limits tabled at about this many weights, or one for each vertex.
CUT_LIMITS = 256


class Rules(NamedTuple):
    """A split must cut less than `cut_limit[π(lighter side) >> limit_shift]`.

    Vertex v is never on an earlier side than `twin[v]`, and on the same if `tied[v]`. It is not
    split off alone if `dominant[v]`.
    """

    cut_limit: Ints
    limit_shift: int
    twin: Ints
    tied: Ints
    dominant: Ints


class Density:
    """No split of an optimal tree is sparser than the root's, so that one is below average."""

    def __init__(self, vertex_weights: Ints, cutoff: int) -> None:
        self.weight, self._cutoff = int(vertex_weights.sum()), cutoff
        self._complete_cost = complete_cost(vertex_weights)

    def cut_limit(self, side_weight: int) -> int:
        """Below the cutoff, an optimal root with a side of this weight cuts less than this."""
        return -(-self._cutoff * side_weight * (self.weight - side_weight) // self._complete_cost)


def rules_of(matrix: Ints, vertex_weights: Ints, cutoff: int) -> Rules:
    n, density = len(matrix), Density(vertex_weights, cutoff)
    half = density.weight // 2
    shift = (half // max(n, CUT_LIMITS)).bit_length()
    # Each entry is for the heaviest side that it covers, which may cut the most.
    heaviest = (min(half, (entry + 1 << shift) - 1) for entry in range((half >> shift) + 1))
    limits = np.array([min(density.cut_limit(weight), 2**62) for weight in heaviest])
    rules = Rules(limits, shift, np.full(n, -1), *np.zeros((2, n), np.bool_))
    _compare_vertices(matrix, vertex_weights, rules)
    return rules


@helper
def cuts_too_much(rules: Rules, cut: Integer, weight: Integer, heavier: Integer) -> bool:
    """Whether a set of this weight fails the density test, with a side of `heavier` or more."""
    return cut >= rules.cut_limit[min(weight // 2, weight - heavier) >> rules.limit_shift]


@helper
def parts_twins(rules: Rules, side: Ints, v: int, chosen: Integer) -> bool:
    twin = rules.twin[v]
    return twin >= 0 and (chosen < side[twin] or (rules.tied[v] and chosen != side[twin]))


@helper
def peels_dominant(rules: Rules, side: Ints) -> bool:
    ones = 0
    for v in range(len(side)):
        ones += side[v]
    for v in range(len(side)):
        if rules.dominant[v] and (ones if side[v] else len(side) - ones) == 1:
            return True
    return False


@kernel
def _compare_vertices(matrix: Ints, vertex_weights: Ints, rules: Rules) -> None:
    """Vertex v covers u if it is no heavier, and no less tied to any other vertex."""
    n = len(matrix)
    for v in range(n):
        for u in range(n):
            covers = u != v and vertex_weights[v] <= vertex_weights[u]
            exceeds, densest = vertex_weights[v] < vertex_weights[u], True
            for x in range(n):
                if not covers:
                    break
                if x != u and x != v:
                    covers = matrix[v, x] >= matrix[u, x]
                    exceeds |= matrix[v, x] > matrix[u, x]
                    densest &= matrix[v, u] * vertex_weights[x] >= matrix[v, x] * vertex_weights[u]
            if covers and exceeds:
                rules.dominant[v] = n > 2
            elif covers and u < v:
                rules.twin[v], rules.tied[v] = u, densest
    # Where all are twins, some have to part.
    rules.tied[n - 1] &= rules.tied.sum() < n - 1
