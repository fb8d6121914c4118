"""Rows validated from their own description, and the bound that multipliers on them give."""

from typing import NamedTuple

import numpy as np

from milp.check.common import Ints, require, within

DETOUR, TREE, CYCLE, CLAW = range(4)
LEAST = np.array([0, 1, 2, 5])
# A claw's nine walks, as from, to and witness among (hub, k, ray 1, ray 2, ray 3).
CLAW_WALKS = np.array(
    [[0, 2, 2, 0, 3, 3, 0, 4, 4], [2, 1, 1, 3, 1, 1, 4, 1, 1], [1, 3, 4, 1, 4, 2, 1, 2, 3]]
)


class Dual(NamedTuple):
    """scale × cost = value + the reduced costs paid + Σ multiplier × slack, for every tree.

    A row's slack is at least how many of its `term_edge` are cut at the root, less its allowance.
    """

    scale: int
    value: int
    reduced: Ints
    multiplier: Ints
    allowance: Ints
    term_row: Ints
    term_edge: Ints


def validated_dual(matrix: Ints, scale: int, *description: Ints) -> Dual:
    """Edges are numbered as `np.nonzero(np.tril(matrix))` lists them."""
    kind, length, y, a, b, k = (array.astype(np.int64) for array in description)
    n, (heads, tails) = len(matrix), np.nonzero(np.tril(matrix))
    within(np.stack([a, b, k]), 0, n, "a vertex of a row")
    within(kind, 0, len(LEAST), "a kind of row")
    within(length, 1, 64, "the length of a row")
    require(scale >= 1 and scale * max(1, n * int(matrix.sum())) <= 2**59, "the scale is too large")
    require((y >= 0).all() and y.astype(float) @ (length + 5) < 2**61, "a multiplier is out of range")
    numbers = np.full((n, n), -1)
    numbers[tails, heads] = numbers[heads, tails] = np.arange(len(tails))
    edge = within(numbers[a, b], 0, len(tails), "an edge of a row")
    row, first = np.repeat(np.arange(len(kind)), length), np.cumsum(length) - length
    _validate(n, kind, row, first, first + length - 1, a, b, k)
    positive = np.ones(len(row), bool)
    positive[first[kind == DETOUR]] = False
    reduced = np.repeat(scale * matrix[tails, heads], n)
    np.add.at(reduced, edge * n + k, np.where(positive, -y[row], y[row]))
    reduced, value = reduced.reshape(-1, n), int(y @ LEAST[kind])
    for end in (tails, heads):
        value += int(reduced[np.arange(len(end)), end].sum())
        reduced[np.arange(len(end)), end] = 0
    value += int(np.minimum(reduced, 0).sum())
    return Dual(scale, value, reduced, y, np.maximum(LEAST[kind], 1), row[positive], edge[positive])


def _validate(
    n: int, kind: Ints, row: Ints, first: Ints, last: Ints, a: Ints, b: Ints, k: Ints
) -> None:
    require(len(kind) * n <= 2**30, "a set has too many rows")
    place, of = (np.arange(len(row)) - first[row]).astype(np.int8), kind[row]
    continues, same_witness = (a == np.roll(b, 1)) | (place == 0), (k == np.roll(k, 1)) & (place > 0)
    reached_at = np.full(len(kind) * n, 127, np.int8)
    np.minimum.at(reached_at, row * n + b, place)
    reached_at[row[first] * n + a[first]] = -1
    require((of != TREE) | (reached_at[row * n + a] < place), "a tree row is not connected")
    spans = (of == TREE) | (of == CYCLE)
    require(~spans | (reached_at[row * n + k] < 127), "a witness is not a vertex of its row")
    closed = (kind == DETOUR) | (kind == CYCLE)
    require(~closed[row] | continues, "a row is not a walk")
    require(~closed | (b[last] == a[first]), "a walk is not closed")
    require((of != DETOUR) | same_witness | (place == 0), "a detour changes its witness")
    require((of != CLAW) | continues | ~same_witness, "a part of a claw is not a walk")
    begins = np.flatnonzero((of == CLAW) & ~same_witness)
    ends = np.flatnonzero((of == CLAW) & ~np.roll(same_witness, -1))
    require(np.bincount(row[begins], minlength=len(kind)) == 9 * (kind == CLAW), "a claw lacks a walk")
    walks = np.stack([a[begins].reshape(-1, 9), b[ends].reshape(-1, 9), k[begins].reshape(-1, 9)], 1)
    corners = walks[:, [0, 2, 1, 1, 1], [0, 0, 0, 3, 6]]
    require(corners[:, CLAW_WALKS] == walks, "a claw's walks do not join its corners")
    require(np.diff(np.sort(corners)) > 0, "a claw's corners are not distinct")
