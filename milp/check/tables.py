"""Bounds from a table of all subsets, for a batch of sets of one size."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from milp.check.common import Ints, cut_limits, product, require, within

MAX_SIZE, MAX_EXACT_SIZE, MAX_SPLITS, CHUNK = 26, 7, 3**26, 2**20


def table_bounds(matrices: Ints, exact_size: int, owner: Ints, masks: Ints, claims: Ints) -> Ints:
    """A bound for each matrix, after checking the claims on subsets of `matrices[owner]`."""
    count, n, _ = matrices.shape
    inside, bound = np.zeros((2, 1 << n, count), np.int64)
    for v in range(1, n):
        np.add(inside[: 1 << v], _subset_sums(matrices[:, v, :v].T), out=inside[1 << v : 2 << v])
    sizes = np.bitwise_count(np.arange(1 << n, dtype=np.int32))
    for size in range(2, n + 1):
        exact = size <= exact_size
        fill = partial(_solve if exact else _average, inside, bound, size)
        _in_chunks(fill, np.flatnonzero(sizes == size), CHUNK // count >> (size if exact else 5))
    claim_sizes = within(sizes[within(masks, 0, 1 << n, "a subset")], 2, n + 1, "a subset's size")
    within(claims, 1, 2**58, "a subset's bound")
    require((2.0**claim_sizes).sum() <= MAX_SPLITS, "the subsets take too long to check")
    for size in np.unique(claim_sizes).tolist():
        chosen = np.stack([owner, masks, claims], 1)[claim_sizes == size]
        _in_chunks(partial(_check_claims, matrices, inside, bound, size), chosen, CHUNK >> size)
        np.maximum.at(bound, (chosen[:, 1], chosen[:, 0]), chosen[:, 2])
    return bound[-1]


def _in_chunks(work: Callable[[Ints], None], items: Ints, step: int) -> None:
    """The chunks must not depend on each other, since several are worked on at once."""
    chunks = np.array_split(items, -(-len(items) // max(1, step)))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        list((pool.map if len(chunks) > 1 else map)(work, chunks))


def _solve(inside: Ints, bound: Ints, size: int, sets: Ints) -> None:
    part = _subset_sums(_singletons(sets, size)[1:])[1:]
    cut = inside[sets] - inside[part] - inside[sets ^ part]
    bound[sets] = (size * cut + bound[part] + bound[sets ^ part]).min(0)


def _average(inside: Ints, bound: Ints, size: int, sets: Ints) -> None:
    total = bound.take(_singletons(sets, size) ^ sets, 0).sum(0) - 2 * inside.take(sets, 0)
    bound[sets] = (total + (size - 4)) // (size - 3)


def _check_claims(matrices: Ints, inside: Ints, bound: Ints, size: int, chosen: Ints) -> None:
    owner, masks, claims = chosen.T
    singles = _singletons(masks, size)
    members = np.bitwise_count(singles.T - 1)
    weights = matrices[owner[:, None, None], members[:, :, None], members[:, None, :]]
    half = size // 2
    which, low, high = _sparse_splits(weights, 3 * claims / (size**3 - size), half)
    part = _subset_sums(singles[:half])[low, which] | _subset_sums(singles[half:-1])[high, which]
    mask, at = masks[which], owner[which]
    cut = inside[mask, at] - inside[part, at] - inside[mask ^ part, at]
    short = size * cut + bound[part, at] + bound[mask ^ part, at] < claims[which]
    for i in np.flatnonzero(short & (part > 0)):
        limit = cut_limits(size, int(claims[which[i]]))[int(part[i]).bit_count()]
        require(cut[i] >= limit, "a subset has a split that is not ruled out")


def _sparse_splits(weights: Ints, density: Any, half: int) -> tuple[Ints, ...]:
    """The splits that may cut a negative sum of weight − density, with the last vertex fixed.

    With sides as signs s, that sum is (Σq − sᵀqs) / 4. Floats only sift here: the margin is a
    hundred times what rounding can move it.
    """
    size = weights.shape[1]
    q = (weights / density[:, None, None] - 1) * (1 - np.eye(size))
    scale = np.abs(q).sum((1, 2)) + size**2
    q = q / scale[:, None, None]
    low, high = (
        1 - 2.0 * (np.arange(1 << free)[:, None] >> np.arange(width) & 1)
        for free, width in ((half, half), (size - half - 1, size - half))
    )
    own_low = (low @ q[:, :half, :half] * low).sum(2, keepdims=True)
    own_high = (high @ q[:, half:, half:] * high).sum(2, keepdims=True)
    left = np.concatenate([2 * low @ q[:, :half, half:], own_low, np.ones_like(own_low)], 2)
    fixed = own_high - q.sum((1, 2), keepdims=True)
    right = np.concatenate([high * np.ones_like(fixed), np.ones_like(fixed), fixed], 2)
    form = product(left, right.transpose(0, 2, 1))
    return np.unravel_index(np.flatnonzero(form > -3e-4), form.shape)


def _singletons(sets: Ints, size: int) -> Ints:
    """Row i holds each set's i-th lowest bit."""
    singles, rest = np.empty((size, len(sets)), np.int64), sets.copy()
    for single in singles:
        np.bitwise_and(rest, -rest, out=single)
        rest ^= single
    return singles


def _subset_sums(values: Ints) -> Ints:
    """Row x holds the sum of the rows of `values` that the bits of x name."""
    sums = np.zeros((1 << len(values), values.shape[1]), np.int64)
    for i, value in enumerate(values):
        sums[1 << i : 2 << i] = sums[: 1 << i] + value
    return sums
