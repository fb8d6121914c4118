"""The rule `walks`: paths, cycles and ears on groups of vertices (docs/certificate-walks.md).

z[e, K] is the share of group K's weight that lies under the lowest common ancestor of edge e.
Along a path between two groups it adds up to at least 1, and on a cycle or an ear through three
to at least 2. Each such row loads its variables, whose costs are their capacities.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from milp.check.common import Arrays, Flags, Graph, Ints, Sliceable, require, within

PATH, CYCLE, EAR = 1, 2, 3
# Shares of a group are rounded up to multiples of 1 / WHOLE.
WHOLE = 1024
MAX_GROUP, MAX_STEPS = 64, 2000
MAX_VARIABLES, MAX_LOAD = 2**27, 2**62
MAX_NAME = 32
# Rows are checked in batches, and those in runs of about this many steps.
BATCH = 2**20


def most_steps(variables: int) -> int:
    return min(256 * variables, 2**28)


def lower_bound(graph: Graph, proof: Arrays, by_rule: Callable[[str, Graph, Arrays], int]) -> int:
    positive = graph.weights > 0
    negative_cost = graph.total * int(graph.weights[~positive].sum())
    graph = _with_edges(graph, positive)
    groups = _Groups(graph, proof.read("group_parent", graph.n))
    require(
        max(len(graph.weights), graph.n) * groups.count <= MAX_VARIABLES,
        "it has too many variables",
    )
    (shift,) = within(proof.read("shift", 1), -60, 61, "the shift").tolist()
    require(
        graph.total * int(graph.weights.sum()) * 2.0**shift < MAX_LOAD, "the shift is too large"
    )

    loads = _Loads(graph, groups)
    loads.add_all(proof)
    certain, overflow = _against_capacities(graph, groups, loads.of_variables(), shift)
    packed = math.ceil((WHOLE * loads.packed - overflow) / Fraction(2) ** shift)

    inside = groups.of[graph.tails] == groups.of[graph.heads]
    name = within(proof.read("inner_rule", at_most=MAX_NAME), 32, 127, "a rule's name")
    inner_rule = bytes(name.astype(np.uint8)).decode()
    require(inner_rule not in ("walks", "parts"), "the groups' own bound has a rule that nests")
    inner = by_rule(inner_rule, _with_edges(graph, inside), _InnerArrays(proof))
    return negative_cost + certain + packed + inner


def _with_edges(graph: Graph, kept: Flags) -> Graph:
    tails, heads, weights = graph.tails[kept], graph.heads[kept], graph.weights[kept]
    return Graph(graph.n, tails, heads, weights, graph.vertex_weights)


class _InnerArrays(Arrays):
    def __init__(self, proof: Arrays) -> None:
        super().__init__({})
        self._proof = proof

    def source(self, name: str) -> Sliceable:
        return self._proof.source(f"inner.{name}")


class _Groups:
    """The trees of a forest on the graph's edges. Vertex v hangs from `parent[v]` by `edge[v]`."""

    def __init__(self, graph: Graph, parent: Ints) -> None:
        n = graph.n
        self.parent = within(parent, 0, n, "a vertex's parent")
        self.depth = np.zeros(n, np.int64)
        root: Ints = np.arange(n)
        for _ in range(MAX_GROUP):
            self.depth += parent[root] != root
            root = parent[root]
        require(parent[root] == root, "the groups are not trees")
        self.roots, self.of, self.size = np.unique(root, return_inverse=True, return_counts=True)
        require(self.size <= MAX_GROUP, "a group is too large")
        self.count = len(self.roots)
        self.weight = self.sums_below(graph.vertex_weights.copy())[self.roots]

        keys = np.append(graph.tails * n + graph.heads, n * n)
        wanted = np.minimum(parent, np.arange(n)) * n + np.maximum(parent, np.arange(n))
        self.edge = keys.searchsorted(wanted)
        require((keys[self.edge] == wanted) | (self.depth == 0), "a group's tree lacks an edge")

    def sums_below(self, values: Ints) -> Ints:
        """Add to each vertex's entry those of all that hang from it, in place."""
        for depth in range(int(self.depth.max()), 0, -1):
            lower = np.flatnonzero(self.depth == depth)
            np.add.at(values, self.parent[lower], values[lower])
        return values


class _Loads:
    """`packed` is Σ multiplier × right side over the rows so far."""

    def __init__(self, graph: Graph, groups: _Groups) -> None:
        self._graph, self._groups = graph, groups
        m = len(graph.weights)
        origin, arrival = np.append(graph.tails, graph.heads), np.append(graph.heads, graph.tails)
        arcs = np.lexsort((arrival, origin))
        self._first_arc = origin[arcs].searchsorted(np.arange(graph.n + 1))
        self._arrival, self._edge = arrival[arcs], np.tile(np.arange(m), 2)[arcs]
        self._on_walks = np.zeros((m, groups.count), np.int64)
        # The multipliers of the legs that end at a vertex, by the witness of their fan there.
        self._on_fans = np.zeros((graph.n, groups.count), np.int64)
        self.packed, self._total = 0, 0.0

    def add_all(self, proof: Arrays) -> None:
        rows, legs, steps = (proof.length(name) for name in ("row_kind", "leg_start", "step"))
        require(rows <= legs <= steps <= most_steps(self._on_walks.size), "it has too many steps")
        kinds, multipliers = (proof.array(f"row_{name}", rows) for name in ("kind", "multiplier"))
        starts, lengths = (proof.array(f"leg_{name}", legs) for name in ("start", "steps"))
        codes = proof.array("step", steps)
        leg = step = 0
        for row in range(0, rows, BATCH):
            kind = within(kinds[row : row + BATCH], PATH, EAR + 1, "a kind of row")
            y = within(multipliers[row : row + BATCH], 0, MAX_LOAD // WHOLE, "a multiplier")
            first_leg = np.append(0, np.cumsum(_leg_counts(kind)))
            own = slice(leg, leg := leg + int(first_leg[-1]))
            require(leg <= legs, "the rows have too few legs")
            start = within(starts[own], 0, self._graph.n, "a leg's start")
            length = within(lengths[own], 1, MAX_STEPS + 1, "a leg's length")
            first_step = np.append(0, np.cumsum(length))[first_leg]
            require(step + first_step[-1] <= steps, "the legs have too few steps")
            breaks = np.unique(first_step.searchsorted(np.arange(0, first_step[-1], BATCH)))
            for a, b in zip(breaks, [*breaks[1:], len(kind)], strict=True):
                own = slice(first_leg[a], first_leg[b])
                code = codes[step + int(first_step[a]) : step + int(first_step[b])]
                self._add(kind[a:b], y[a:b], start[own], length[own], code)
            step += int(first_step[-1])
        require((leg, step) == (legs, steps), "some legs or steps are in no row")

    def _add(self, kind: Ints, y: Ints, start: Ints, length: Ints, code: Ints) -> None:
        groups = self._groups
        choice, which = np.divmod(code, 3)
        edge, arrival = self._walk(start, length, choice)
        end = arrival[np.cumsum(length) - 1]
        legs = _Legs(kind, groups.of[start], groups.of[end])
        leg_of_step = np.repeat(np.arange(len(start)), length)
        legs.require_ears(leg_of_step, which, arrival, end)

        y_of_leg, y_at_end = y[legs.row], y[legs.row] * legs.ends_in_group
        fan_terms = (groups.size[legs.origin] - 1) + (
            groups.size[legs.target] - 1
        ) * legs.ends_in_group
        self._total += WHOLE * (y_of_leg.astype(float) * (length + fan_terms)).sum()
        require(self._total < MAX_LOAD, "the load is too large")
        self.packed += int(y @ np.where(kind == PATH, 1, 2))
        witness = legs.corners[legs.row].ravel()[3 * leg_of_step + which]
        np.add.at(
            self._on_walks.ravel(), edge * groups.count + witness, WHOLE * y_of_leg[leg_of_step]
        )
        np.add.at(self._on_fans.ravel(), start * groups.count + legs.start_witness, y_of_leg)
        np.add.at(self._on_fans.ravel(), end * groups.count + legs.end_witness, y_at_end)

    def _walk(self, start: Ints, length: Ints, choice: Ints) -> tuple[Ints, Ints]:
        """Each step's edge, and where it arrives. A step chooses among its vertex's arcs."""
        longest_first = np.argsort(-length, kind="stable")
        here, place = start[longest_first], (np.cumsum(length) - length)[longest_first]
        edge, arrival = np.empty((2, len(choice)), np.int64)
        for going in len(length) - np.cumsum(np.bincount(length))[:-1]:
            vertex, step = here[:going], place[:going]
            first, last = self._first_arc[vertex], self._first_arc[vertex + 1]
            arc = within(first + choice[step], first, last, "a step")
            edge[step] = self._edge[arc]
            arrival[step] = here[:going] = self._arrival[arc]
            place[:going] += 1
        return edge, arrival

    def of_variables(self) -> Ints:
        """A leg goes on from each end to all of its group, so a tree edge carries the far share."""
        groups, loads = self._groups, self._on_walks
        entering = groups.sums_below(self._on_fans)
        weight_below = groups.sums_below(self._graph.vertex_weights.copy()).tolist()
        for v in np.flatnonzero(groups.depth).tolist():
            whole, root = int(groups.weight[groups.of[v]]), groups.roots[groups.of[v]]
            share_below = -(-WHOLE * weight_below[v] // whole)
            share_above = -(-WHOLE * (whole - weight_below[v]) // whole)
            loads[groups.edge[v]] += share_below * (entering[root] - entering[v])
            loads[groups.edge[v]] += share_above * entering[v]
        return loads


class _Legs:
    """The legs of some rows, from the groups `origin` to the groups `target`.

    A path is A → B. A cycle is A → B, C → B, C → A. An ear is A → B, A → B, C → a vertex.
    `corners` has each row's A, B and C, where a path's C is A.
    """

    def __init__(self, kind: Ints, origin: Ints, target: Ints) -> None:
        self.origin, self.target = origin, target
        count = _leg_counts(kind)
        self.row, first = np.repeat(np.arange(len(kind)), count), np.cumsum(count) - count
        a, b, c = origin[first], target[first], origin[first + count - 1]
        require(
            (a != b) & ((kind == PATH) | (c != a) & (c != b)), "a row's groups are not distinct"
        )
        self.corners = np.column_stack([a, b, c])

        cycle, self._ear = first[kind == CYCLE], first[kind == EAR]
        ear = self._ear
        closed = (origin[cycle + 1] == origin[cycle + 2]) & (target[cycle + 1] == target[cycle])
        require(closed & (target[cycle + 2] == origin[cycle]), "a cycle is not closed")
        require(
            (origin[ear + 1] == origin[ear]) & (target[ear + 1] == target[ear]),
            "an ear is not closed",
        )

        # A fan is witnessed by the group at its leg's other end, except in an ear's later legs.
        self.start_witness, self.end_witness = target.copy(), origin.copy()
        self.start_witness[ear + 1] = self.end_witness[ear + 1] = origin[ear + 2]
        self.start_witness[ear + 2] = target[ear]
        self.ends_in_group = np.ones(len(origin), bool)
        self.ends_in_group[ear + 2] = False

    def require_ears(self, leg_of_step: Ints, which: Ints, arrival: Ints, end: Ints) -> None:
        """C witnesses no step of an ear's first leg, and the third leg ends where one arrives."""
        meeting = np.full(len(end), -1)
        meeting[self._ear] = end[self._ear + 2]
        wanted = meeting[leg_of_step]
        require(which[wanted >= 0] < 2, "an ear's path has a witness that is not on it")
        meets = np.bincount(leg_of_step[arrival == wanted], minlength=len(end))
        require(meets[self._ear] > 0, "an ear's third leg does not end on its path")


def _leg_counts(kind: Ints) -> Ints:
    return np.where(kind == PATH, 1, 3)


def _against_capacities(graph: Graph, groups: _Groups, loads: Ints, shift: int) -> tuple[int, int]:
    """What the variables that are always 1 cost, and by how much the loads pass the capacities.

    Those variables have no capacity left, and nor have the ones that the inner bound is for.
    """
    certain = overflow = 0
    batch = max(1, BATCH // groups.count)
    for edges in (slice(e, e + batch) for e in range(0, len(loads), batch)):
        cost = np.outer(graph.weights[edges], groups.weight)
        own, tail, head = (
            np.arange(len(cost)),
            groups.of[graph.tails[edges]],
            groups.of[graph.heads[edges]],
        )
        for end in (tail, head):
            alone = groups.size[end] == 1
            certain += int(cost[own[alone], end[alone]].sum())
            settled = alone | (tail == head)
            cost[own[settled], end[settled]] = 0
        capacity = cost << shift if shift > 0 else cost >> -shift
        overflow += int(np.maximum(loads[edges] - capacity, 0).sum())
    return certain, overflow
