"""What a root split pays on top of a semidefinite dual's value.

A triple that the split parts has its variable decided, and pays that reduced cost. A row pays its
multiplier times the least slack that the sides of its vertices leave it. Witness k pays ‖Lᵀu‖²,
where u marks the other side, since that side is one class of its equivalence.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.runtime.compiler import helper
from milp.sdp.inequalities import INEQUALITIES, MAX_SIZE, Rows


class TripletPrices(NamedTuple):
    """A triple or a row is charged when all but its last vertex have sides, to both sides of that.

    `joined[i, j, k]` and `apart[k, i, j]` are both the reduced cost of x[ij|k]. The rows charged
    with vertex v are those from `first_row[v]` on. With the sides before v chosen, a later vertex
    w would add `ahead[v, s, w]` by taking side s. The lesser of the two is paid at once.
    """

    joined: Ints
    apart: Ints
    first_row: Ints
    kind: Ints
    vertices: Ints
    last: Ints
    last_bits: Ints
    multiplier: Ints
    least_slack: Ints
    quadratic: Ints
    ahead: Ints


def prices_of(reduced: Ints, rows: Rows, roots: Ints, factors: Ints) -> TripletPrices:
    n = len(reduced)
    apart = np.zeros((n, n, n), np.int64)
    high, low = np.tril_indices(n, -1)
    apart[:, high, low] = apart[:, low, high] = reduced
    last = rows.vertices.max(1, initial=0)
    is_last = rows.vertices == last[:, None]
    # Vertex 0 is on side 0, so in a row's last place it leaves that bit of the sides clear.
    vertices = np.where(is_last, 0, rows.vertices)
    charged_with = vertices.max(1, initial=0)
    order = np.argsort(charged_with, kind="stable")
    # With this entry for k itself, L has the same product with the marks of either side.
    columns = factors.astype(np.int64)
    columns[np.arange(n), :, np.arange(n)] -= columns.sum(2)
    columns = columns.reshape(-1, n)
    return TripletPrices(
        joined=np.ascontiguousarray(apart.transpose(1, 2, 0)),
        apart=apart,
        first_row=np.searchsorted(charged_with[order], np.arange(n + 1)),
        kind=rows.kind[order],
        vertices=vertices[order],
        last=last[order],
        last_bits=np.packbits(is_last[order], 1, bitorder="little").ravel(),
        multiplier=roots[order].astype(np.int64) ** 2,
        least_slack=least_slacks(),
        quadratic=columns.T @ columns,
        ahead=np.zeros((n + 1, 2, n), np.int64),
    )


@cache
def least_slacks() -> Ints:
    """Entry [q, bits] is the least slack of inequality q if its vertices have those sides."""
    table, sides = INEQUALITIES, np.arange(1 << MAX_SIZE)
    least = np.empty((len(table.size), len(sides)), np.int64)
    for q, size in enumerate(table.size.tolist()):
        coefficient, i, j, k = table.terms[table.first[q] : table.first[q + 1]].T
        clusters, whole = _all_trees(size)[:, :, None], (1 << size) - 1
        joins_first = (clusters >> i & clusters >> j & ~clusters >> k & 1).any(1)
        slack = table.most[q] - joins_first @ coefficient
        has_root = (clusters == sides & whole).any(1) & (clusters == ~sides & whole).any(1)
        least[q] = np.where(has_root, slack[:, None], slack.max()).min(0) * has_root.any(0)
    return least


@cache
def _all_trees(size: int) -> Ints:
    """Each binary tree's clusters, as bits. The newest leaf becomes the sibling of any cluster."""
    if size == 1:
        return np.ones((1, 1), np.int64)
    leaf = 1 << size - 1
    return np.array(
        [
            [*(c | leaf if c & sibling == sibling != c else c for c in tree), sibling | leaf, leaf]
            for tree in _all_trees(size - 1).tolist()
            for sibling in tree
        ]
    )


@helper
def price_of_side(prices: TripletPrices, side: Ints, v: int, room: int) -> int:
    """What the side of v adds to the price. Counting may stop once that reaches `room`."""
    n, ahead, own = len(side), prices.ahead, side[v]
    price = ahead[v, own, v]
    if price >= room:
        return price
    if v == n - 1:
        return price + _quadratic_form(prices.quadratic, side)
    for s in range(2):
        for w in range(v + 1, n):
            ahead[v + 1, s, w] = ahead[v, s, w]
    _charge_triples(prices, side, v)
    _charge_rows(prices, side, v)
    for w in range(v + 1, n):
        lesser = min(ahead[v + 1, 0, w], ahead[v + 1, 1, w])
        ahead[v + 1, 0, w] -= lesser
        ahead[v + 1, 1, w] -= lesser
        price += lesser
    return price


@helper
def _charge_triples(prices: TripletPrices, side: Ints, v: int) -> None:
    own = side[v]
    beside, across = prices.ahead[v + 1, own, v + 1 :], prices.ahead[v + 1, 1 - own, v + 1 :]
    for u in range(v):
        if side[u] == own:
            _add(across, prices.joined[u, v, v + 1 :])
        else:
            _add(beside, prices.apart[u, v, v + 1 :])
            _add(across, prices.apart[v, u, v + 1 :])


@helper
def _add(total: Ints, more: Ints) -> None:
    for w in range(len(total)):
        total[w] += more[w]


@helper
def _charge_rows(prices: TripletPrices, side: Ints, v: int) -> None:
    if_zero, if_one = prices.ahead[v + 1, 0], prices.ahead[v + 1, 1]
    vertices, least_slack = prices.vertices, prices.least_slack
    # Unsigned indices spare the tests for negative ones.
    for r in range(np.uint64(prices.first_row[v]), np.uint64(prices.first_row[v + 1])):
        bits: Integer = 0
        for place in range(MAX_SIZE):
            bits |= side[vertices[r, place]] << place
        kind, last, y = prices.kind[r], prices.last[r], prices.multiplier[r]
        if_zero[last] += y * least_slack[kind, np.uint8(bits)]
        if_one[last] += y * least_slack[kind, np.uint8(bits | prices.last_bits[r])]


@helper
def _quadratic_form(matrix: Ints, side: Ints) -> int:
    total = 0
    for i in range(len(side)):
        for j in range(len(side) * side[i]):
            total += matrix[i, j] * side[j]
    return total
