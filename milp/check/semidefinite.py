"""The bound of a semidefinite lemma (docs/certificate-semidefinite.md).

Let x[ij|k] be 1 if i and j join before k does, and X_k their matrix with ones on its diagonal. For
rows Ax ≤ b with multipliers y ≥ 0, any matrices L_k, and g = −scale·w·π + Aᵀy − 2 L Lᵀ, a tree has

    scale × cost = scale·Σπ·Σw − y·b − Σ‖L_k‖² + g·x + y·(b − Ax) + Σ ⟨L_k L_kᵀ, X_k⟩.

The last two terms are never negative, and each triple has exactly one of its three x at 1.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from milp.check.common import Array, Ints, require, within
from milp.check.facts import VertexSet
from milp.check.inequalities import MAX_SIZE, WRITTEN, table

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
    _check_rows(kind, vertices, y)

    # A term counts at [k, i, j] or at [k, j, i], and the two are then added up.
    reduced = np.zeros((n, n, n), np.int64)
    _add_rows(reduced, kind, vertices, y)
    reduced += reduced.transpose(0, 2, 1)
    reduced -= np.einsum("kci,kcj->kij", 2 * factors, factors)
    reduced -= np.multiply.outer(subset.vertex_weights, scale * subset.matrix)
    # Entries that repeat a vertex are no variables, and nothing reads them.
    least = np.minimum(reduced, reduced.transpose(1, 0, 2))
    np.minimum(least, reduced.transpose(1, 2, 0), out=least)
    reduced -= least
    below = np.tri(n, k=-1, dtype=bool)
    value = scale * subset.total * weight + int(least[below[:, :, None] & below].sum())
    value -= int(y @ table().most[kind]) + int(np.square(factors).sum())
    return Dual(scale, value, reduced, factors, kind, vertices, y)


def _check_rows(kind: Ints, vertices: Ints, y: Ints) -> None:
    require(np.diff(kind) >= 0, "the rows are not sorted by kind")
    require(
        (y.astype(float) * table().magnitude[kind]).sum() < 2**60, "a multiplier is out of range"
    )
    size = table().size[kind]
    for place in range(1, MAX_SIZE):
        same = vertices[:place] == vertices[place]
        require(same[0] | (place < size), "a row's spare places do not repeat its first vertex")
        require(~same.any(0) | (place >= size), "a row repeats a vertex")


def _add_rows(reduced: Ints, kind: Ints, vertices: Ints, y: Ints) -> None:
    n, ends = len(reduced), np.searchsorted(kind, np.arange(len(WRITTEN) + 1)).tolist()
    for (sign, i, j, k), (start, end) in zip(table().terms, pairwise(ends), strict=True):
        for first in range(start, end, CHUNK):
            rows = slice(first, min(first + CHUNK, end))
            own = vertices[:, rows].astype(np.int64)
            entry = (own[k] * n + own[i]) * n + own[j]
            np.add.at(reduced.ravel(), entry.ravel(), (sign[:, None] * y[rows]).ravel())
