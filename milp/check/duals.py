"""Rows validated from their own description, and the bound that multipliers on them give."""

from typing import NamedTuple

import numpy as np

from milp.check.common import Ints, require, within

# A kind from 3 on is a star with that many rays.
DETOUR, TREE, CYCLE = range(3)
LEAST = np.array([0, 1, 2, 5, 9, 14, 20])
NEW_PIECE, SAME_WALK, SECOND_WALK = range(3)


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
    kind, length, y, a, b, k, mark = (array.astype(np.int64) for array in description)
    n, (heads, tails) = len(matrix), np.nonzero(np.tril(matrix))
    within(np.stack([a, b, k]), 0, n, "a vertex of a row")
    within(kind, 0, len(LEAST), "a kind of row")
    within(length, 1, 101, "the length of a row")
    require(scale >= 1 and scale * max(1, n * int(matrix.sum())) <= 2**59, "the scale is too large")
    require(
        (y >= 0).all() and y.astype(float) @ (length + 20) < 2**61, "a multiplier is out of range"
    )
    numbers = np.full((n, n), -1)
    numbers[tails, heads] = numbers[heads, tails] = np.arange(len(tails))
    edge = within(numbers[a, b], 0, len(tails), "an edge of a row")
    row, first = np.repeat(np.arange(len(kind)), length), np.cumsum(length) - length
    within(mark, NEW_PIECE, SECOND_WALK + 1, "a mark")
    require(mark[first] == NEW_PIECE, "a row does not begin with a piece")
    within(length[kind == DETOUR], 2, 101, "the length of a detour")
    require(mark[first[kind == DETOUR] + 1] == NEW_PIECE, "a detour does not begin with an edge")
    _check_shapes(n, kind, row[mark == NEW_PIECE], *_pieces(a, b, k, mark))
    positive = np.ones(len(row), bool)
    positive[first[kind == DETOUR]] = False
    reduced: Ints = np.repeat(scale * matrix[tails, heads], n)
    np.add.at(reduced, edge * n + k, np.where(positive, -y[row], y[row]))
    reduced, value = reduced.reshape(-1, n), int(y @ LEAST[kind])
    for end in (tails, heads):
        value += int(reduced[np.arange(len(end)), end].sum())
        reduced[np.arange(len(end)), end] = 0
    value += int(np.minimum(reduced, 0).sum())
    return Dual(scale, value, reduced, y, np.maximum(LEAST[kind], 1), row[positive], edge[positive])


def _pieces(a: Ints, b: Ints, k: Ints, mark: Ints) -> tuple[Ints, Ints, Ints]:
    """For each piece, the pair and the witness whose z its terms add up to at least."""
    goes_on = mark == SAME_WALK
    require(~goes_on | (a == np.roll(b, 1)) & (k == np.roll(k, 1)), "a walk is broken")
    a, b, k, mark = a[~goes_on], b[~np.roll(goes_on, -1)], k[~goes_on], mark[~goes_on]
    require(a != b, "a walk ends where it begins")
    second = np.flatnonzero(mark == SECOND_WALK)
    first = second - 1
    fits = (a[second] == k[first]) & ((k[second] == a[first]) | (k[second] == b[first]))
    require(fits & (mark[first] == NEW_PIECE), "a second walk does not fit the first")
    k[first] = b[second]
    return a[mark == NEW_PIECE], b[mark == NEW_PIECE], k[mark == NEW_PIECE]


def _check_shapes(n: int, kind: Ints, row: Ints, a: Ints, b: Ints, k: Ints) -> None:
    require(len(kind) * n <= 2**30, "a set has too many rows")
    count = np.bincount(row, minlength=len(kind))
    first, of = np.cumsum(count) - count, kind[row]
    place = (np.arange(len(row)) - first[row]).astype(np.int8)
    reached_at = np.full(len(kind) * n, 127, np.int8)
    np.minimum.at(reached_at, row * n + b, place)
    reached_at[row[first] * n + a[first]] = -1
    require((of != TREE) | (reached_at[row * n + a] < place), "a tree row is not connected")
    spans = (of == TREE) | (of == CYCLE)
    require(~spans | (reached_at[row * n + k] < 127), "a witness is not a vertex of its row")
    following = first[row] + (place + 1) % count[row]
    require((of != DETOUR) & (of != CYCLE) | (b == a[following]), "a row is not a closed walk")
    require((of != DETOUR) | (k == k[following]), "a detour changes its witness")
    for rays in np.unique(kind[kind > CYCLE]).tolist():
        require(count[kind == rays] == rays**2, "a star has the wrong number of pieces")
        i, j, w = (ends[of == rays].reshape(-1, rays, rays) for ends in (a, b, k))
        hub, rival, ray, spoke = i[:, :1, :1], w[:, :1, :1], j.diagonal(0, 1, 2), np.eye(rays) > 0
        spokes = (i == hub) & (w == rival)
        pairs = (i == ray[:, :, None]) & (j == rival) & (w == ray[:, None, :])
        require(np.where(spoke, spokes, pairs), "a star's pieces do not join its corners")
        corners = np.sort(np.hstack([hub[:, 0], rival[:, 0], ray]))
        require(np.diff(corners) > 0, "a star's corners are not distinct")
