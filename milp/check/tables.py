"""Bounds from a table of all subsets, for a batch of sets of one size. A subset is a bit mask."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from milp.check.common import Ints, product, require, within
from milp.check.facts import VertexSet, sparse_enough

MAX_SIZE, MAX_EXACT_SIZE, MAX_SPLITS, CHUNK = 26, 7, 3**26, 2**20
# A table is averaged in rows of this many vertices' subsets, which fit in the cache.
LOW_BITS = 10
# Splits are sifted before this many vertices get their sides.
LAST_BITS = 6
MARGIN = 5e-5


def table_bounds(
    sets: Sequence[VertexSet], exact_size: int, owner: Ints, masks: Ints, claims: Ints
) -> Ints:
    """A bound for each set, after checking the claims on subsets of `sets[owner]`."""
    n, count = sets[0].n, len(sets)
    claim_sizes = np.bitwise_count(within(masks, 0, 1 << n, "a subset"))
    within(claim_sizes, 2, n + 1, "a subset's size")
    within(claims, 1, 2**58, "a subset's bound")
    require((2.0**claim_sizes).sum() <= MAX_SPLITS, "the subsets take too long to check")
    table = _Table(sets)
    for size, subsets in enumerate(_by_size(n, exact_size)[2:], 2):
        _in_chunks(partial(table.solve, size), subsets, CHUNK // count >> size)
    if n > exact_size:
        low_bits = min(n // 2, LOW_BITS)
        low_subsets = _by_size(low_bits, low_bits)
        for size, subsets in enumerate(_by_size(n - low_bits, n - low_bits)):
            average = partial(table.average, exact_size, low_subsets, size)
            _in_chunks(average, subsets, CHUNK // 4 // count >> low_bits)
    for size in np.unique(claim_sizes).tolist():
        chosen = np.stack([owner, masks, claims], 1)[claim_sizes == size]
        _in_chunks(
            partial(table.check_claims, size), chosen, CHUNK >> size - min(size // 3, LAST_BITS)
        )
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

    def average(self, exact_size: int, low_subsets: list[Ints], high_size: int, high: Ints) -> None:
        """The subsets one smaller count each triple size − 3 times, and each edge once more.

        This fills in the subsets whose high vertices are one of `high`, with any of the low ones.
        """
        table = self.bound.reshape(-1, 1 << len(low_subsets) - 1, len(self.pi))
        without_high = sum(table[high ^ single] for single in _singletons(high, high_size))
        # With the low vertices first, the entries that are read together lie together.
        bound = table[high].swapaxes(0, 1).copy()
        sums = (without_high - table[high]).swapaxes(0, 1).copy()
        for low_size, low in enumerate(low_subsets):
            if (size := high_size + low_size) > exact_size:
                without_low = bound[_singletons(low, low_size) ^ low].sum(0)
                bound[low] = (sums[low] + without_low + (size - 4)) // (size - 3)
        table[high] = bound.swapaxes(0, 1)

    def check_claims(self, size: int, chosen: Ints) -> None:
        """Every split of a claimed subset must reach the claim, or be too dense to be optimal."""
        inside, bound = self.inside, self.bound
        owner, masks, claims = chosen.T
        singles = _singletons(masks, size)
        members = np.bitwise_count(singles.T - 1)
        weights = self.matrices[owner[:, None, None], members[:, :, None], members[:, None, :]]
        pi = self.pi[owner[:, None], members]
        half = size // 2
        low_parts, high_parts = _subset_sums(singles[:half]), _subset_sums(singles[half:-1])
        for which, sides in _sparse_splits(weights, pi.astype(float), claims):
            part = low_parts[sides & (1 << half) - 1, which] | high_parts[sides >> half, which]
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


def _sparse_splits(weights: Ints, pi: Any, claims: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The splits that may be sparse enough: each one's claim, and the side without the last vertex.

    Such a split cuts a negative sum of q = weight / density − π(i)π(j). With the vertices in three
    groups, that sum is the sum of three tables, each for the sides of two groups. Floats only sift
    here: the margin is far above what rounding can move them. A false claim may leave all splits,
    so they come some at a time.
    """
    size, running = weights.shape[1], pi.cumsum(1)
    # Every tree has this cost under the weights π(i)π(j), so it is that of a caterpillar.
    complete_cost = (running[:, :-1] * pi[:, 1:] * running[:, 1:]).sum(1)
    pairs = pi[:, :, None] * pi[:, None, :] * (1 - np.eye(size))
    q = weights * (complete_cost / claims)[:, None, None] - pairs
    q /= (np.abs(q) + pairs).sum((1, 2), keepdims=True)
    last = min(size // 3, LAST_BITS)
    middle = (size + last) // 2
    a, b, c = _Group(0, last, q), _Group(last, middle, q), _Group(middle, size, q)
    bc = b.cut(c, b.inner, c.inner)
    ba, ca = (group.cut(a, 0 * group.inner, a.inner / 2) for group in (b, c))
    # Most sides of b and c are dismissed even if a could choose its own for each of them apart.
    least = bc + ba.min(2)[:, :, None] + ca.min(2)[:, None, :]
    hopeful = np.flatnonzero(least < MARGIN)
    for first in range(0, len(hopeful), CHUNK >> 2 + last):
        claim, of_b, of_c = np.unravel_index(hopeful[first:][: CHUNK >> 2 + last], bc.shape)
        cut = ba[claim, of_b] + ca[claim, of_c]
        at, of_a = np.divmod(np.flatnonzero(cut < MARGIN - bc[claim, of_b, of_c, None]), 1 << last)
        yield claim[at], of_a | of_b[at] << last | of_c[at] << middle


class _Group:
    """Some vertices, with every choice of their sides as signs s. The last of all is on side 0.

    A pair is cut by (1 − s(i)s(j)) / 2. `inner` is the q that each choice cuts inside the group.
    """

    def __init__(self, first: int, end: int, q: Any) -> None:
        self.vertices, self.q = slice(first, end), q
        choices = np.arange(1 << end - first - (end == q.shape[1]))
        self.signs = 1 - 2.0 * (choices[:, None] >> np.arange(end - first) & 1)
        own = q[:, self.vertices, self.vertices]
        self.inner = (own.sum((1, 2))[:, None] - (self.signs @ own * self.signs).sum(2)) / 4

    def cut(self, other: "_Group", own_term: Any, others_term: Any) -> Any:
        """Entry [claim, i, j]: the q cut between the groups, plus a term for each one's choice."""
        between = self.q[:, self.vertices, other.vertices]
        own_term = own_term + between.sum((1, 2))[:, None] / 2
        cut = product(self.signs @ between / -2, other.signs.T)
        cut += own_term[:, :, None].astype(np.float32)
        cut += others_term[:, None, :].astype(np.float32)
        return cut


def _by_size(n: int, largest: int) -> list[Ints]:
    """The subsets of n vertices, for each size up to the largest."""
    subsets: list[Ints] = [np.zeros(1, np.int64)]
    for _ in range(min(n, largest)):
        subsets.append(
            np.concatenate([subsets[-1][subsets[-1] < 1 << v] | 1 << v for v in range(n)])
        )
    return subsets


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
