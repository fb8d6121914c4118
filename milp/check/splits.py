"""The root splits of a connected set that a dual and the facts about optimal trees leave open.

Vertices get their sides in order, vertex 0 on side 0, for many partial splits at once. What a
partial split cuts and pays can only grow, so it is dropped as soon as either is too much.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from milp.check.common import Flags, Ints, product, require
from milp.check.duals import Dual, added_terms, allowances
from milp.check.facts import VertexSet, complete_cost, connected_sides, likeness, sparse_enough

MAX_STATES = 2**27
# The partial splits that wait their turn take about twice this many bytes at most.
WAITING_BYTES = 2**27
# Connectivity is dear to test, so it waits until this many partial splits have come together.
CROWD = 64


class States(NamedTuple):
    """Partial splits: the first vertices' sides, the weight cut, and the dual's terms forced.

    `excess[:, r]` is the number of row r's terms on cut edges, less its allowance.
    """

    side: Flags
    cut: Ints
    paid: Ints
    excess: Any

    def only(self, chosen: Any) -> "States":
        return States(*(field[chosen] for field in self))


def open_splits(subset: VertexSet, dual: Dual, bound: int) -> Iterator[tuple[Flags, int]]:
    """Each split's sides and cut. If the optimum is below `bound`, an optimal tree has one."""
    n = subset.n
    facts, pricing = _Facts(subset, bound), _Pricing(subset, dual)
    require(facts.connected(np.zeros((1, n), bool), n), "a set to split is not connected")
    # A tree below the bound pays less than this on top of the dual's value.
    room = (bound - 1) * dual.scale - dual.value + 1
    require(room < 2**62, "a bound is out of range")
    nothing, excess = np.zeros(1, np.int64), -allowances(dual.rows)[None].astype(np.int8)
    waiting = [(States(np.zeros((1, n), bool), nothing, nothing, excess), 1, CROWD)]
    steps = 0
    while waiting:
        states, v, crowd = waiting.pop()
        steps += 2 * len(states.cut)
        require(steps < MAX_STATES, "a set has too many splits to check")
        states = facts.extended(states, v)
        pricing.charge(states, v)
        states = states.only(states.paid < room)
        if v == n - 1:
            states = states.only(facts.allow_whole(states))
            yield from zip(states.side, states.cut.tolist(), strict=True)
            continue
        if len(states.cut) > crowd:
            states = states.only(facts.connected(states.side, v + 1))
            crowd = max(CROWD, min(2 * len(states.cut), pricing.batch))
        for first in range(0, len(states.cut), pricing.batch):
            waiting.append((states.only(slice(first, first + pricing.batch)), v + 1, crowd))


class _Facts:
    """The facts about optimal trees, as tests on partial splits."""

    def __init__(self, subset: VertexSet, bound: int) -> None:
        self.subset, self.bound = subset, bound
        self.links = (subset.matrix > 0).astype(np.float32)
        self.twin, self.tied, self.dominant = likeness(subset)
        # Floats only sift, with a margin far above their rounding. `allow_whole` decides.
        self.density = bound / complete_cost(subset.vertex_weights) * (1 + 1e-12)

    def connected(self, side: Flags, decided: int) -> Flags:
        return connected_sides(self.links, side, decided)

    def extended(self, states: States, v: int) -> States:
        """Each state with v on either side, as far as twins and density allow."""
        parent, own_side = np.divmod(np.arange(2 * len(states.cut)), 2)
        side = states.side[parent]
        side[:, v] = own_side
        cut = states.cut[parent] + (side[:, :v] != side[:, v, None]) @ self.subset.matrix[v, :v]
        # π(A)π(B) is greatest if the vertices to come even out the sides as far as they can.
        pi, total = self.subset.vertex_weights, self.subset.total
        one = side @ pi
        heavier = np.maximum(np.maximum(one, pi[: v + 1].sum() - one), (total + 1) // 2)
        alive = cut < self.density * heavier * (total - heavier)
        if self.twin[v] >= 0:
            twin_side = side[:, self.twin[v]]
            alive &= twin_side == own_side if self.tied[v] else twin_side <= own_side
        parent = parent[alive]
        return States(side[alive], cut[alive], states.paid[parent], states.excess[parent])

    def allow_whole(self, states: States) -> Flags:
        side, pi = states.side, self.subset.vertex_weights
        allowed = self.connected(side, self.subset.n)
        allowed &= sparse_enough(states.cut, side @ pi, pi, self.bound)
        for own in (side, ~side):
            allowed &= (own.sum(1) > 1) | ~self.dominant[own.argmax(1)]
        return allowed


class _Pricing:
    """The terms of the dual that giving a side to each vertex decides."""

    def __init__(self, subset: VertexSet, dual: Dual) -> None:
        n, self.dual = subset.n, dual
        self.tails, self.heads = subset.edges
        self.cut_price = np.maximum(dual.reduced, 0).sum(1)
        self.edge, self.witness = np.nonzero(dual.reduced < 0)
        self.term_row, self.term_edge = added_terms(subset, dual.rows)
        # Each term is decided with the last of its vertices.
        self.edges_of = _groups(self.heads, n)
        self.negatives_of = _groups(np.maximum(self.heads[self.edge], self.witness), n)
        self.terms_of = _groups(self.heads[self.term_edge], n)
        state_bytes = len(dual.rows.kind) + 8 * len(self.heads)
        self.batch = max(1, WAITING_BYTES // max(n, 16) // state_bytes)

    def charge(self, states: States, v: int) -> None:
        """Add to `paid` what the side of v forces."""
        side, paid = states.side, states.paid
        # A cut edge has z = 1 for every witness.
        edges = self.edges_of[v]
        is_cut = side[:, self.tails[edges]] != side[:, v, None]
        paid += is_cut @ self.cut_price[edges]
        # An edge within one side has z = 0 for the witnesses on the other.
        e, k = self.edge[self.negatives_of[v]], self.witness[self.negatives_of[v]]
        apart = (side[:, self.tails[e]] != side[:, k]) & (side[:, self.heads[e]] != side[:, k])
        paid -= apart @ self.dual.reduced[e, k]
        if len(self.terms_of[v]):
            paid += self._slack(states.excess, is_cut, v)

    def _slack(self, excess: Any, is_cut: Flags, v: int) -> Ints:
        """Count the terms on v's cut edges into their rows, and price those past the allowance."""
        edges, terms = self.edges_of[v], self.terms_of[v]
        rows, column = np.unique(self.term_row[terms], return_inverse=True)
        terms_on = np.zeros((len(edges), len(rows)), np.float32)
        np.add.at(terms_on, (self.term_edge[terms] - edges[0], column), np.float32(1))
        # These floats hold whole numbers below 128.
        added = product(is_cut, terms_on).astype(np.int8)
        excess[:, rows] = after = excess[:, rows] + added
        return np.minimum(np.maximum(after, 0), added) @ self.dual.rows.multiplier[rows]


def _groups(keys: Ints, count: int) -> list[Ints]:
    """The positions of each key."""
    order = np.argsort(keys.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(keys, minlength=count))[:-1])
