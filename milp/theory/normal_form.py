"""The normal form of a cluster of sparse pieces, its cost, and the paper's Table 1.

A cluster is an array that holds its piece of each prism.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.theory.prism import EDGES_IN, FEWEST, GOES_LEFT, SIZE, normal_left

Split = tuple[int, int]
# The sizes of the left and right part. The paper has no u, v or w.
SPLIT_TYPES: dict[str, Split] = {
    "a": (3, 3), "b": (3, 2), "c": (2, 2), "d": (2, 1),
    "a′": (6, 0), "b′": (5, 1), "c′": (4, 2), "d′": (5, 0),
    "e′": (4, 1), "f′": (4, 0), "g′": (3, 1), "h′": (3, 0),
    "u": (1, 1), "v": (2, 0), "w": (1, 0),
}  # fmt: skip


def for_each_prism(rule: Callable[[int, int], object], first: Ints, second: Ints) -> Ints:
    """Apply a rule on two pieces to whole clusters."""
    pairs, inverse = np.unique(first << 6 | second, return_inverse=True)
    return np.array([rule(pair >> 6, pair & 63) for pair in pairs.tolist()])[inverse]


def left_heavy(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    swapped = SIZE[right] > SIZE[left]
    return np.where(swapped, right, left), np.where(swapped, left, right)


def balanced(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Balancing, of a left-heavy split."""
    new_left = for_each_prism(normal_left, left | right, left)
    return new_left, (left | right) ^ new_left


def build_normal_form(builder: TreeBuilder, prisms: Ints, cluster: Ints) -> int:
    """Add the normal form to a tree, and return its root. `prisms` lists each prism's vertices."""
    if not EDGES_IN[cluster].any():
        return builder.join(prisms[cluster[:, None] >> np.arange(6) & 1 == 1].tolist())
    sides = balanced(cluster, np.zeros_like(cluster))
    return builder.join([build_normal_form(builder, prisms, side) for side in sides])


def edges_cut(left: Ints | int, right: Ints | int) -> Ints:
    """By an optimal split into parts of these sizes."""
    return FEWEST[left + right] - FEWEST[left] - FEWEST[right]


def _normal_form_terms() -> Ints:
    """Entry (s, t) is what the edges of an Sₛ pay for the leaves of an Sₜ in the normal form.

    The first split cuts most edges, and the second split, on either side, cuts all the others.
    """
    size = np.arange(7)
    left, right = GOES_LEFT, size - GOES_LEFT
    first_split = np.outer(edges_cut(left, right), size)
    return first_split + np.outer(FEWEST[left], left) + np.outer(FEWEST[right], right)


_TERMS = _normal_form_terms()


def normal_form_cost(counts: Ints) -> Ints:
    """The cost for counts[..., s] pieces of size s."""
    return (counts @ _TERMS * counts).sum(-1)


def balancing_gain(first: Split, second: Split) -> int:
    """What the edges of a piece split one way gain, by Balancing, from a piece split another."""
    (left, right), (other_left, other_right) = first, second
    before = _TERMS[left, other_left] + _TERMS[right, other_right]
    before += edges_cut(left, right) * sum(second)
    return int(_TERMS[sum(first), sum(second)] - before)


def balancing_table() -> dict[tuple[str, str], int]:
    """Table 1: Balancing's gain as a quadratic form in the numbers of splits of each type."""
    return {
        (row, column): balancing_gain(x, y) + (balancing_gain(y, x) if x != y else 0)
        for (row, x), (column, y) in combinations_with_replacement(SPLIT_TYPES.items(), 2)
    }
