"""Charging a partial split what a lemma's prices force, one vertex at a time.

The listing is compiled once for each type of prices, and calls `charge` and `refund` for either.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from milp.core.arrays import Integer, Ints
from milp.lp.dual import Prices
from milp.runtime.compiler import helper
from milp.sdp.prices import TripletPrices, price_of_side

AnyPrices = Prices | TripletPrices
# The side of a vertex that has none yet, and of an edge that is cut.
UNSET = CUT = 2
# As for helpers, which count no references to arrays.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}


class Path(NamedTuple):
    """A partial split. Entry v of `cut`, `paid` and `weight` is for the vertices before v.

    `weight` has the vertex weight on each side. Vertex v has had `tried[v]` sides, and its edges to
    earlier vertices are those from `first_edge[v]` to before `first_edge[v + 1]`.
    """

    side: Ints
    edge_side: Ints
    tried: Ints
    first_edge: Ints
    cut: Ints
    paid: Ints
    weight: Ints


def charge(prices: AnyPrices, path: Path, v: int, chosen: Integer, room: int) -> int:
    """Give v that side, and return what it adds to the price.

    Once that reaches `room`, counting may stop, and v may be left without a side.
    """
    step = _charge_by_edges if isinstance(prices, Prices) else _charge_by_triples
    return step(prices, path, v, chosen, room)


def refund(prices: AnyPrices, path: Path, v: int) -> None:
    """Take back what the side of v changed in the prices."""
    if isinstance(prices, Prices):
        _refund_rows(prices, path, v)


@overload(charge, jit_options=_OPTIONS, strict=False)
def _compiled_charge(prices: Any, path: Any, v: Any, chosen: Any, room: Any) -> Any:
    return _charge_by_edges if prices.instance_class is Prices else _charge_by_triples


@overload(refund, jit_options=_OPTIONS, strict=False)
def _compiled_refund(prices: Any, path: Any, v: Any) -> Any:
    return _refund_rows if prices.instance_class is Prices else lambda prices, path, v: None


def _charge_by_triples(prices: Any, path: Path, v: int, chosen: Integer, room: int) -> int:
    path.side[v] = chosen
    return price_of_side(prices, path.side, v, room)


def _charge_by_edges(prices: Any, path: Path, v: int, chosen: Integer, room: int) -> int:
    first, last = path.first_edge[v], path.first_edge[v + 1]
    price = _price_as_end(prices, path, v, chosen)
    if price < room:
        price += _price_as_witness(prices.apart, path.edge_side, first, v, chosen)
    if price < room:
        path.side[v] = chosen
        price += _charge_rows(prices, path.edge_side, first, last, 1)
    return price


def _refund_rows(prices: Prices, path: Path, v: int) -> None:
    _charge_rows(prices, path.edge_side, path.first_edge[v], path.first_edge[v + 1], -1)


@helper
def _price_as_end(prices: Prices, path: Path, v: int, chosen: Integer) -> int:
    """What those edges pay: for being cut, or for lying whole apart from earlier witnesses."""
    price = 0
    for e in range(path.first_edge[v], path.first_edge[v + 1]):
        if path.edge_side[e] == CUT:
            price += prices.cut[e]
        elif path.weight[v, 1 - chosen]:
            for k in range(v):
                price += prices.apart[k, e] * (path.side[k] != chosen)
    return price


@helper
def _price_as_witness(apart: Ints, edge_side: Ints, edges: int, v: int, chosen: Integer) -> int:
    """What the earlier edges pay that lie whole on the other side from v."""
    price = 0
    for e in range(edges):
        price += apart[v, e] * (edge_side[e] == 1 - chosen)
    return price


@helper
def _charge_rows(prices: Prices, edge_side: Ints, first: int, last: int, change: int) -> int:
    """Take the cut edges among these from their rows' allowances, or give them back with -1.

    Returns the slack that the rows pay for.
    """
    price = 0
    for e in range(first, last):
        if edge_side[e] == CUT:
            for i in range(np.uint32(prices.first[e]), np.uint32(prices.first[e + 1])):
                r = prices.row[i]
                prices.allowance[r] -= change
                price += prices.multiplier[r] * (prices.allowance[r] < 0)
    return price
