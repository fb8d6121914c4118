"""The root splits of a connected set that a dual and the facts about optimal trees leave open.

Vertices get their sides in order, vertex 0 on side 0, for many partial splits at once. What a
partial split cuts and pays can only grow, so it is dropped as soon as either is too much.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from milp.check.common import Flags, Ints, require
from milp.check.facts import VertexSet, complete_cost, connected_sides, likeness, sparse_enough

MAX_STATES = 2**27
# The partial splits that wait their turn take about twice this many bytes at most.
WAITING_BYTES = 2**27
# Connectivity is dear to test, so it waits until this many partial splits have come together.
CROWD = 64


class States(NamedTuple):
    """Partial splits: the first vertices' sides, the weight cut, and the dual's terms forced.

    `notes` is what the pricing keeps about each.
    """

    side: Flags
    cut: Ints
    paid: Ints
    notes: Any

    def only(self, chosen: Any) -> "States":
        return States(*(field[chosen] for field in self))


class Pricing(Protocol):
    """Every tree has scale × cost ≥ value + what its root split is charged, vertex by vertex.

    Charging one partial split takes about `state_bytes`.
    """

    scale: int
    value: int
    state_bytes: int

    def first_notes(self) -> Any: ...

    def charge(self, side: Flags, notes: Any, v: int) -> Ints:
        """What the side of v adds to each price. That is never negative."""


def open_splits(subset: VertexSet, pricing: Pricing, bound: int) -> Iterator[tuple[Flags, int]]:
    """Each split's sides and cut. If the optimum is below `bound`, an optimal tree has one."""
    n = subset.n
    facts, batch = _Facts(subset, bound), max(1, WAITING_BYTES // max(n, 16) // pricing.state_bytes)
    require(facts.connected(np.zeros((1, n), bool), n), "a set to split is not connected")
    # A tree below the bound pays less than this on top of the dual's value.
    room = (bound - 1) * pricing.scale - pricing.value + 1
    require(room < 2**62, "a bound is out of range")
    nothing, notes = np.zeros(1, np.int64), pricing.first_notes()[None]
    waiting = [(States(np.zeros((1, n), bool), nothing, nothing, notes), 1, CROWD)]
    steps = 0
    while waiting:
        states, v, crowd = waiting.pop()
        steps += 2 * len(states.cut)
        require(steps < MAX_STATES, "a set has too many splits to check")
        states = facts.extended(states, v)
        states.paid[:] += pricing.charge(states.side, states.notes, v)
        states = states.only(states.paid < room)
        if v == n - 1:
            states = states.only(facts.allow_whole(states))
            yield from zip(states.side, states.cut.tolist(), strict=True)
            continue
        if len(states.cut) > crowd:
            states = states.only(facts.connected(states.side, v + 1))
            crowd = max(CROWD, min(2 * len(states.cut), batch))
        for first in range(0, len(states.cut), batch):
            waiting.append((states.only(slice(first, first + batch)), v + 1, crowd))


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
        return States(side[alive], cut[alive], states.paid[parent], states.notes[parent])

    def allow_whole(self, states: States) -> Flags:
        side, pi = states.side, self.subset.vertex_weights
        allowed = self.connected(side, self.subset.n)
        allowed &= sparse_enough(states.cut, side @ pi, pi, self.bound)
        for own in (side, ~side):
            allowed &= (own.sum(1) > 1) | ~self.dominant[own.argmax(1)]
        return allowed
