"""The inequalities of semidefinite lemmas. Each is tried on every tree of its size before use.

A term ij|k is 1 if i and j join before k does. That depends on those three leaves alone, so what
holds on every tree of r leaves holds on any r distinct vertices of a larger tree.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from milp.check.common import Ints, require

# A row's kind is a place in this list, so a release may only add to its end.
WRITTEN = (
    "+01|2 -01|3 -03|2 <= 0",
    "+01|2 +03|2 +04|2 -13|2 -14|2 -34|2 <= 1",
    "+01|2 +03|2 +04|2 +05|2 -13|2 -14|2 -15|2 -34|2 -35|2 -45|2 <= 1",
    "+01|2 +03|2 +04|2 -13|2 -14|2 -34|1 <= 1",
    "-01|2 -04|1 -23|0 -02|4 -14|3 <= -1",
    "+01|2 -01|3 -01|4 -34|2 <= 0",
    "+01|2 +13|4 -03|4 -34|2 <= 1",
    "+01|2 +03|2 +13|2 -04|2 -04|2 -13|4 -13|4 <= 1",
    "+01|2 +23|0 +04|3 +24|1 +13|4 <= 3",
    "+01|2 +03|2 -13|2 <= 1",
    "+01|2 +13|2 -03|2 -01|4 -13|4 -14|2 <= 0",
    "+01|2 -02|3 -13|2 -01|4 -23|4 <= 0",
    "+01|2 +13|0 -13|2 -01|4 -04|2 -34|0 <= 0",
    "+01|2 +13|0 +13|2 +23|0 +04|3 +24|1 -13|4 <= 3",
    "+01|2 +01|2 +03|1 +03|2 +23|1 -13|2 +24|0 -01|4 -03|4 -23|4 -34|1 <= 2",
    "+01|2 +13|2 -03|2 +01|4 +13|4 -03|4 -24|1 +25|1 +45|1 -01|5 -13|5 <= 2",
    "+01|2 +23|1 -23|0 +14|2 -04|2 -23|4 <= 1",
    "+01|2 -01|3 -02|3 -12|3 +04|3 +14|3 -04|2 -13|4 -14|2 <= 0",
    "-01|2 -13|0 -02|4 -24|3 -34|1 <= -1",
    "+01|2 +13|0 -03|2 +14|0 -04|2 -34|0 +05|2 +35|0 +45|0 -15|0 <= 2",
    "+01|2 -02|1 -01|3 -03|2 -01|4 -04|2 -34|0 <= -1",
    "+01|2 +23|0 -23|1 -01|4 -04|2 -34|0 <= 0",
    "+01|2 -02|1 -03|2 -12|3 +04|3 +24|1 -14|3 -34|0 <= 1",
)
MAX_SIZE = 6


class Inequality(NamedTuple):
    """Σ sign × x[ij|k] ≤ most, over the terms (sign, i, j, k).

    `least_slack[bits]` is its least slack if the root split gives its vertices those sides.
    """

    size: int
    terms: list[tuple[int, int, int, int]]
    most: int
    least_slack: Ints


@cache
def inequality(kind: int) -> Inequality:
    left, right = WRITTEN[kind].split("<=")
    found = re.findall(r"([+-])(\d)(\d)\|(\d)", left)
    terms = [(int(sign + "1"), int(i), int(j), int(k)) for sign, i, j, k in found]
    size, most = 1 + max(max(term[1:]) for term in terms), int(right)
    whole, least = (1 << size) - 1, {0: 0}
    for side, clusters in _trees(whole):
        slack = most
        for sign, i, j, k in terms:
            pair, triple = 1 << i | 1 << j, 1 << i | 1 << j | 1 << k
            slack -= sign * any(cluster & triple == pair for cluster in clusters)
        require(slack >= 0, "an inequality does not hold")
        least[side] = min(least.get(side, slack), slack)
    sides = (min(bits & whole, ~bits & whole) for bits in range(1 << MAX_SIZE))
    return Inequality(size, terms, most, np.array([least[side] for side in sides]))


def least_slacks() -> Ints:
    """For each kind in turn, its least slack by the sides of all MAX_SIZE places."""
    return np.concatenate([inequality(kind).least_slack for kind in range(len(WRITTEN))])


@cache
def _trees(leaves: int) -> list[tuple[int, tuple[int, ...]]]:
    """Every binary tree on these bits: the lesser side of its root, and its inner clusters."""
    if leaves.bit_count() == 1:
        return [(0, ())]
    return [
        (side, (leaves, *left, *right))
        for side in range(1, leaves)
        if side & leaves == side < leaves ^ side
        for _, left in _trees(side)
        for _, right in _trees(leaves ^ side)
    ]
