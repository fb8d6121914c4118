"""The bound of a semidefinite lemma (docs/certificate-semidefinite.md).

Let x[ij|k] be 1 if i and j join before k does, and X_k their matrix with ones on its diagonal. For
rows Ax ≤ b with multipliers y ≥ 0, any matrices L_k, and g = −scale·w·π + Aᵀy − 2 L Lᵀ, a tree has

    scale × cost = scale·Σπ·Σw − y·b − Σ‖L_k‖² + g·x + y·(b − Ax) + Σ ⟨L_k L_kᵀ, X_k⟩.

The last two terms are never negative, and each triple has exactly one of its three x at 1.
"""

from typing import NamedTuple

import numpy as np

from milp.check.common import Array, Ints, require, within
from milp.check.facts import VertexSet
from milp.check.inequalities import MAX_SIZE, WRITTEN, inequality

MAX_VERTICES = 255
# Rows are unpacked and checked this many at a time.
CHUNK = 2**18


class Dual(NamedTuple):
    """`reduced[k, i, j]` is the g of x[ij|k] less the least of its triple, which is in `value`.

    `factors[k]` is L_kᵀ. Row r has `vertices[p, r]` in place p.
    """

    scale: int
    value: int
    reduced: Ints
    factors: Ints
    kind: Ints
    vertices: Ints
    y: Ints


def validated_dual(
    subset: VertexSet, scale: int, factor: Array, kinds: Array, places: Array, roots: Array
) -> Dual:
    n, weight = subset.n, int(subset.matrix.sum()) // 2
    require(scale >= 1 and scale * max(1, subset.total * weight) <= 2**58, "the scale is too large")
    factors = factor[:].reshape(n, -1, n)
    fits = np.square(np.abs(factors.astype(float)).sum(2)).sum() < 2**60
    require(fits, "a factor is out of range")
    kind = within(kinds[:], 0, len(WRITTEN), "a kind of row")
    y = within(roots[:], 0, 2**30, "a multiplier") ** 2
    vertices = np.empty((MAX_SIZE, len(kind)), np.uint8)
    for first in range(0, len(places), CHUNK):
        some = slice(first, first + CHUNK)
        vertices.ravel()[some] = within(places[some], 0, n, "a vertex of a row")

    # A row's term counts at [k, i, j] or at [k, j, i], and the two are added up afterwards.
    reduced = np.zeros((n, n, n), np.int64)
    value = scale * subset.total * weight - int(np.square(factors).sum())
    value -= _add_rows(reduced, kind, vertices, y)
    for k, own in enumerate(reduced):
        own += own.T - 2 * np.einsum("ci,cj->ij", factors[k], factors[k])
        own -= scale * subset.matrix * subset.vertex_weights[k]
    value += _take_least(reduced)
    return Dual(scale, value, reduced, factors, kind, vertices, y)


def _add_rows(reduced: Ints, kind: Ints, vertices: Ints, y: Ints) -> int:
    """Add Aᵀy, and return y·b."""
    n, constant, magnitude = len(reduced), 0, 0.0
    for present in np.flatnonzero(np.bincount(kind)).tolist():
        size, terms, most, _ = inequality(present)
        rows = np.flatnonzero(kind == present)
        own, own_y = vertices[:, rows].astype(np.int32), y[rows]
        for place in range(1, size):
            require(own[:place] != own[place], "a row repeats a vertex")
        require(own[size:] == own[0], "a row's spare places do not repeat its first vertex")
        magnitude += own_y.sum(dtype=float) * (len(terms) + abs(most))
        require(magnitude < 2**60, "a multiplier is out of range")
        constant += most * int(own_y.sum())
        for sign, i, j, k in terms:
            np.add.at(reduced.ravel(), (own[k] * n + own[i]) * n + own[j], sign * own_y)
    return constant


def _take_least(reduced: Ints) -> int:
    """Take the least of each triple's three entries off them, and return the sum of those.

    Entries that repeat a vertex are no variables, and nothing reads them.
    """
    total = 0
    for c in range(2, len(reduced)):
        # For a and b below c: x[ab|c] at [a, b], and x[cb|a] at [a, b], so x[ca|b] at [b, a].
        apart, joined = reduced[c, :c, :c], reduced[:c, c, :c]
        least = np.minimum(apart, np.minimum(joined, joined.T))
        np.fill_diagonal(least, 0)
        total += int(least.sum()) // 2
        apart -= least
        joined -= least
        reduced[:c, :c, c] = joined
    return total
