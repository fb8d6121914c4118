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


class Table(NamedTuple):
    """Kind q says Σ sign × x[ij|k] ≤ most[q] on size[q] vertices. `terms[q]` is (sign, i, j, k).

    `magnitude[q]` is its number of terms plus |most[q]|. `least_slack[q, bits]` is its least slack
    if the root split gives its vertices those sides.
    """

    size: Ints
    most: Ints
    magnitude: Ints
    terms: list[Ints]
    least_slack: Ints


@cache
def table() -> Table:
    terms = [_terms(text) for text in WRITTEN]
    size = np.array([own[1:].max() + 1 for own in terms])
    most = np.array([int(text.split("<=")[1]) for text in WRITTEN])
    magnitude = np.array([own.shape[1] for own in terms]) + np.abs(most)
    least_slack = np.array(list(map(_least_slack, terms, most.tolist(), size.tolist())))
    return Table(size, most, magnitude, terms, least_slack)


def _terms(text: str) -> Ints:
    found = re.findall(r"([+-])(\d)(\d)\|(\d)", text)
    return np.array([(int(sign + "1"), int(i), int(j), int(k)) for sign, i, j, k in found]).T


def _least_slack(terms: Ints, most: int, size: int) -> list[int]:
    whole, (sign, i, j, k) = (1 << size) - 1, terms
    roots, clusters = map(np.array, zip(*_trees(whole), strict=True))
    pair = 1 << i | 1 << j
    joins_first = (clusters[:, :, None] & (pair | 1 << k) == pair).any(1)
    slack = most - joins_first @ sign
    require(slack >= 0, "an inequality does not hold")
    sides = (min(bits & whole, ~bits & whole) for bits in range(1 << MAX_SIZE))
    return [int(slack[roots == side].min()) if side else 0 for side in sides]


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
