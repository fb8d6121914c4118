"""The root splits of a connected set that a dual and the general rules leave open."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from milp.check.common import Ints, cut_limits, product, require
from milp.check.duals import Dual

MAX_STATES = 2**27


class States(NamedTuple):
    """Sides for the first vertices, with the weight cut, the price paid and each row's excess."""

    side: Any
    cut: Ints
    paid: Ints
    excess: Any

    def only(self, chosen: Any) -> "States":
        return States(*(field[chosen] for field in self))


def open_splits(matrix: Ints, dual: Dual, bound: int) -> Iterator[tuple[Any, int]]:
    """Each split's sides and cut. If the optimum is below `bound`, an optimal tree has one."""
    n, links = len(matrix), (matrix > 0).astype(np.float32)
    require(_connected(links, np.zeros((1, n), bool), n), "a set to split is not connected")
    room, limits = (bound - 1) * dual.scale - dual.value + 1, cut_limits(n, bound)
    require(room < 2**62, "a bound is out of range")
    (twin, tied, dominant), pricing = _compared(matrix), _Pricing(matrix, dual)
    nothing, budget = np.zeros(1, np.int64), MAX_STATES
    start = States(np.zeros((1, n), bool), nothing, nothing, -dual.allowance[None].astype(np.int8))
    pending = [(start, 1, 64)]
    while pending:
        states, v, crowd = pending.pop()
        parent, chosen = np.divmod(np.arange(2 * len(states.cut)), 2)
        require((budget := budget - len(parent)) > 0, "a set has too many splits to check")
        side = states.side[parent]
        side[:, v] = chosen
        cut = states.cut[parent] + (side[:, :v] != side[:, v, None]) @ matrix[v, :v]
        ones = side.sum(1)
        alive = cut < limits[np.minimum(n // 2, n - np.maximum(ones, v + 1 - ones))]
        if twin[v] >= 0:
            alive &= side[:, twin[v]] == chosen if tied[v] else side[:, twin[v]] <= chosen
        parent = parent[alive]
        states = States(side[alive], cut[alive], states.paid[parent], states.excess[parent])
        pricing.charge(states, v)
        states = states.only(states.paid < room)
        # Connectivity is dear to test, so it waits until the states have multiplied.
        if v == n - 1 or len(states.cut) > crowd:
            states = states.only(_connected(links, states.side, v + 1))
            crowd = max(64, min(2 * len(states.cut), pricing.batch))
        if v < n - 1:
            for first in range(0, len(states.cut), pricing.batch):
                pending.append((states.only(slice(first, first + pricing.batch)), v + 1, crowd))
            continue
        for side, weight in zip(states.side, states.cut.tolist(), strict=True):
            if not any(own.sum() == 1 and dominant[own.argmax()] for own in (side, ~side)):
                yield side, weight


class _Pricing:
    """The terms of the dual that giving a side to each vertex decides."""

    def __init__(self, matrix: Ints, dual: Dual) -> None:
        self.heads, self.tails = np.nonzero(np.tril(matrix))
        self.dual, self.cut_price = dual, np.maximum(dual.reduced, 0).sum(1)
        self.batch = max(1, 2**23 // (len(dual.multiplier) + 8 * len(self.heads)))
        self.edge, self.witness = np.nonzero(dual.reduced < 0)
        self.edges_of = _groups(self.heads, len(matrix))
        self.apart_of = _groups(np.maximum(self.heads[self.edge], self.witness), len(matrix))
        self.terms_of = _groups(self.heads[dual.term_edge], len(matrix))

    def charge(self, states: States, v: int) -> None:
        side, _, paid, excess = states
        edges, terms, dual = self.edges_of[v], self.terms_of[v], self.dual
        cut = side[:, self.tails[edges]] != side[:, v, None]
        paid += cut @ self.cut_price[edges]
        e, k = self.edge[self.apart_of[v]], self.witness[self.apart_of[v]]
        apart = (side[:, self.tails[e]] != side[:, k]) & (side[:, self.heads[e]] != side[:, k])
        paid -= apart @ dual.reduced[e, k]
        if len(terms):
            rows, column = np.unique(dual.term_row[terms], return_inverse=True)
            cell = (dual.term_edge[terms] - edges[0]) * len(rows) + column
            counts = np.bincount(cell, minlength=len(edges) * len(rows)).reshape(len(edges), -1)
            # These floats hold whole numbers below 128.
            added = product(cut, counts).astype(np.int8)
            excess[:, rows] = after = excess[:, rows] + added
            paid += np.minimum(np.maximum(after, 0), added) @ dual.multiplier[rows]


def _groups(keys: Ints, count: int) -> list[Ints]:
    order = np.argsort(keys.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(keys, minlength=count))[:-1])


def _compared(matrix: Ints) -> tuple[Ints, Any, Any]:
    """Each vertex's last earlier twin, whether they stay together, and whether it dominates one."""
    vertices = np.arange(len(matrix))
    covers = np.array([(row < matrix).sum(1) for row in matrix]) == (matrix > 0)
    twin = np.where(np.tril(covers & covers.T, -1), vertices, -1).max(1)
    tied = (twin >= 0) & (matrix[vertices, twin] == matrix.max(1))
    tied[-1] &= not tied[1:].all()
    return twin, tied, (covers & ~covers.T).any(1)


def _connected(links: Any, side: Any, decided: int) -> Any:
    """Whether both sides are connected, if each may use the vertices from `decided` on."""
    undecided = np.arange(len(links)) >= decided
    own = np.concatenate([side, ~side]) & ~undecided
    reached = newest = own & (own.cumsum(1) == 1)
    while newest.any():
        newest = (product(newest, links) > 0) & (own | undecided) & ~reached
        reached = reached | newest
    return (reached | ~own).all(1).reshape(2, -1).all(0)
