"""Bounds from a table of all subsets, for a batch of sets of one size. A subset is a bit mask."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from milp.check.common import Ints, product, require, within
from milp.check.facts import VertexSet, sparse_enough

MAX_SIZE, MAX_EXACT_SIZE, MAX_SPLITS, CHUNK = 26, 7, 3**26, 2**20


def table_bounds(
    sets: Sequence[VertexSet], exact_size: int, owner: Ints, masks: Ints, claims: Ints
) -> Ints:
    """A bound for each set, after checking the claims on subsets of `sets[owner]`."""
    n, count = sets[0].n, len(sets)
    sizes = np.bitwise_count(np.arange(1 << n, dtype=np.int32))
    claim_sizes = within(sizes[within(masks, 0, 1 << n, "a subset")], 2, n + 1, "a subset's size")
    within(claims, 1, 2**58, "a subset's bound")
    require((2.0**claim_sizes).sum() <= MAX_SPLITS, "the subsets take too long to check")
    table = _Table(sets)
    for size in range(2, n + 1):
        exact = size <= exact_size
        fill = partial(table.solve if exact else table.average, size)
        _in_chunks(fill, np.flatnonzero(sizes == size), CHUNK // count >> (size if exact else 5))
    for size in np.unique(claim_sizes).tolist():
        chosen = np.stack([owner, masks, claims], 1)[claim_sizes == size]
        _in_chunks(partial(table.check_claims, size), chosen, CHUNK >> size)
        np.maximum.at(table.bound, (chosen[:, 1], chosen[:, 0]), chosen[:, 2])
    return table.bound[-1]


class _Table:
    """Entry [subset, set] of `inside` is the weight of its edges, and of `bound` a bound.

    At first that is what the edges pay for their own ends.
    """

    def __init__(self, sets: Sequence[VertexSet]) -> None:
        self.matrices = np.stack([each.matrix for each in sets])
        self.pi = np.stack([each.vertex_weights for each in sets])
        self.inside = _pair_sums(self.matrices)
        self.bound = _pair_sums(self.matrices * (self.pi[:, :, None] + self.pi[:, None, :]))

    def solve(self, size: int, subsets: Ints) -> None:
        """The optimum, by the recurrence over all splits."""
        inside, bound, singles = self.inside, self.bound, _singletons(subsets, size)
        total = self.pi.T[np.bitwise_count(singles - 1)].sum(0)
        part = _subset_sums(singles[1:])[1:]
        cut = inside[subsets] - inside[part] - inside[subsets ^ part]
        bound[subsets] = (total * cut + bound[part] + bound[subsets ^ part]).min(0)

    def average(self, size: int, subsets: Ints) -> None:
        """The subsets one smaller count each triple size − 3 times, and each edge once more."""
        smaller = self.bound.take(_singletons(subsets, size) ^ subsets, 0).sum(0)
        own_ends = self.bound.take(subsets, 0)
        self.bound[subsets] = (smaller - own_ends + (size - 4)) // (size - 3)

    def check_claims(self, size: int, chosen: Ints) -> None:
        """Every split of a claimed subset must reach the claim, or be too dense to be optimal."""
        inside, bound = self.inside, self.bound
        owner, masks, claims = chosen.T
        singles = _singletons(masks, size)
        members = np.bitwise_count(singles.T - 1)
        weights = self.matrices[owner[:, None, None], members[:, :, None], members[:, None, :]]
        pi, half = self.pi[owner[:, None], members], size // 2
        which, low, high = _sparse_splits(weights, pi.astype(float), claims, half)
        part = _subset_sums(singles[:half])[low, which]
        part |= _subset_sums(singles[half:-1])[high, which]
        whole, at = masks[which], owner[which]
        cut = inside[whole, at] - inside[part, at] - inside[whole ^ part, at]
        least = pi.sum(1)[which] * cut + bound[part, at] + bound[whole ^ part, at]
        short = np.flatnonzero((least < claims[which]) & (part > 0))
        for claim in np.unique(which[short]).tolist():
            splits = short[which[short] == claim]
            side_weight = (part[splits, None] & singles[:, claim] > 0) @ pi[claim]
            is_open = sparse_enough(cut[splits], side_weight, pi[claim], int(claims[claim]))
            require(~is_open, "a subset has a split that is not ruled out")


def _in_chunks(work: Callable[[Ints], None], items: Ints, step: int) -> None:
    """The chunks must not depend on each other, since several are worked on at once."""
    chunks = np.array_split(items, -(-len(items) // max(1, step)))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        list((pool.map if len(chunks) > 1 else map)(work, chunks))


def _sparse_splits(weights: Ints, pi: Any, claims: Ints, half: int) -> tuple[Ints, ...]:
    """The splits that may be sparse enough for each claim, with the last vertex fixed.

    Such a split cuts a negative sum of q = weight / density − π(i)π(j). With sides as signs s, that
    sum is (Σq − sᵀqs) / 4, and the vertices below `half` and the others are combined by one matrix
    product. Floats only sift here: the margin is a hundred times what rounding can move it.
    """
    size, running = weights.shape[1], pi.cumsum(1)
    # Every tree has this cost under the weights π(i)π(j), so it is that of a caterpillar.
    complete_cost = (running[:, :-1] * pi[:, 1:] * running[:, 1:]).sum(1)
    pairs = pi[:, :, None] * pi[:, None, :] * (1 - np.eye(size))
    q = weights * (complete_cost / claims)[:, None, None] - pairs
    q /= (np.abs(q) + pairs).sum((1, 2), keepdims=True)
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


def _singletons(subsets: Ints, size: int) -> Ints:
    """Row i holds each subset's i-th lowest bit."""
    singles, rest = np.empty((size, len(subsets)), np.int64), subsets.copy()
    for single in singles:
        np.bitwise_and(rest, -rest, out=single)
        rest ^= single
    return singles


def _subset_sums(values: Ints, sums: Ints | None = None) -> Ints:
    """Row x holds the sum of the rows of `values` that the bits of x name."""
    sums = np.zeros((1 << len(values), values.shape[1]), np.int64) if sums is None else sums
    for i, value in enumerate(values):
        np.add(sums[: 1 << i], value, out=sums[1 << i : 2 << i])
    return sums


def _pair_sums(matrices: Ints) -> Ints:
    """Entry [x, i] holds the sum of matrix i over the pairs that the bits of x name."""
    count, n, _ = matrices.shape
    sums = np.zeros((1 << n, count), np.int64)
    for v in range(1, n):
        with_v = _subset_sums(matrices[:, v, :v].T, sums[1 << v : 2 << v])
        with_v += sums[: 1 << v]
    return sums
