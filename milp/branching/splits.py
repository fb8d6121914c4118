"""Listing the root splits that a tree below a budget can have, given a dual.

A tree's cost is the dual's value plus terms that are never negative: reduced costs and slacks.
Putting vertices on sides forces some of them, more with every vertex.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.dual import Dual, Prices
from milp.runtime.compiler import helper, kernel
from milp.runtime.threads import Workers

UNSET = 2


class Rules(NamedTuple):
    """Splits that need no look. docs/certificates.md proves each.

    A split with j vertices on its smaller side must cut less than `cut_limit[j]`. Vertex v is
    never on an earlier side than `twin[v]`, and on the same if `tied[v]`. It is not split off
    alone if `dominant[v]`.
    """

    cut_limit: Ints
    twin: Ints
    tied: Ints
    dominant: Ints


class Listing(NamedTuple):
    """Split i has `side[i]`, cuts weight `cut[i]`, and is forced to pay `forced[i]`."""

    side: Ints
    cut: Ints
    forced: Ints


def cut_limits(n: int, budget: int) -> Ints:
    """In an optimal tree no split is sparser than the root's, so that one is below average."""
    return np.array([-(-3 * budget * j * (n - j) // (n**3 - n)) for j in range(n // 2 + 1)])


def rules_of(matrix: Ints, budget: int) -> Rules:
    n = len(matrix)
    rules = Rules(cut_limits(n, budget), np.full(n, -1), *np.zeros((2, n), np.bool_))
    _compare_vertices(matrix, rules)
    return rules


def list_splits(
    graph: Subgraph, dual: Dual, budget: int, limit: int, halt: Ints, lanes: Workers
) -> tuple[Listing | None, int]:
    """The splits that the dual leaves to a tree below the budget, and the steps taken.

    There is no listing if it would take more than `limit` steps.
    """
    n, prices = len(graph.degree), dual.prices(graph)
    room = (budget - 1) * dual.scale - dual.value + 1
    rules = rules_of(graph.matrix, budget)
    capacity = limit // 256 + 16

    def listed(*share: int) -> tuple[Listing | None, int]:
        own = prices._replace(allowance=prices.allowance.copy())
        found = Listing(np.empty((capacity, n), np.int8), *np.empty((2, capacity), np.int64))
        count, steps = _assign_sides(graph, own, rules, room, limit, halt, found, *share)
        return (Listing(*(field[:count] for field in found)) if count >= 0 else None), steps

    parts, steps = zip(*lanes.map(listed), strict=True)
    if not all(parts) or sum(steps) > limit:
        return None, sum(steps)
    return Listing(*map(np.concatenate, zip(*parts, strict=True))), sum(steps)


@kernel
def _compare_vertices(matrix: Ints, rules: Rules) -> None:
    n = len(matrix)
    for v in range(n):
        for u in range(n):
            covers, exceeds, heaviest = u != v, False, True
            for x in range(n):
                if x != u and x != v:
                    covers &= matrix[v, x] >= matrix[u, x]
                    exceeds |= matrix[v, x] > matrix[u, x]
                    heaviest &= matrix[v, u] >= matrix[v, x]
                if not covers:
                    break
            if covers and exceeds:
                rules.dominant[v] = True
            elif covers and u < v:
                rules.twin[v], rules.tied[v] = u, heaviest
    # Where all are twins, some have to part.
    rules.tied[n - 1] &= rules.tied.sum() < n - 1


@kernel
def _assign_sides(
    graph: Subgraph,
    prices: Prices,
    rules: Rules,
    room: int,
    limit: int,
    halt: Ints,
    found: Listing,
    lane: int,
    lanes: int,
) -> tuple[int, int]:
    """Depth-first over the vertices in order, vertex 0 on side 0. The count is -1 if cut short.

    Every lane walks the first third of the vertices, and they take turns at what lies below.
    """
    n = len(graph.degree)
    side, edge_side = np.empty(n, np.int8), np.empty(len(graph.weights), np.int8)
    # Each of these describes the vertices before v.
    cut, forced, ones = (
        np.empty(n + 1, np.int64),
        np.empty(n + 1, np.int64),
        np.empty(n + 1, np.int64),
    )
    edges_before, tried = np.empty(n + 1, np.int64), np.empty(n + 1, np.int64)
    queue, stamp = np.empty(n, np.int64), np.empty(n, np.int64)
    edges_before[0] = 0
    for v in range(n):
        side[v], tried[v], stamp[v], edges_before[v + 1] = UNSET, 0, 0, edges_before[v]
        for u in range(v):
            edges_before[v + 1] += graph.edge[v, u] >= 0
    side[0] = cut[1] = forced[1] = ones[1] = 0
    v, count, steps, branches = 1, 0, 0, 0
    while v > 0:
        first, last = edges_before[v], edges_before[v + 1]
        if side[v] != UNSET:
            _count_cuts(prices, edge_side, first, last, -1)
            side[v] = UNSET
        if tried[v] == 2:
            tried[v] = 0
            v -= 1
            continue
        chosen = tried[v]
        tried[v] += 1
        steps += 1
        if steps > limit or count == len(found.cut) or halt[0]:
            return -1, steps
        twin = rules.twin[v]
        if twin >= 0 and (chosen < side[twin] or (rules.tied[v] and chosen != side[twin])):
            continue
        ones[v + 1], cut[v + 1], paid = ones[v] + chosen, cut[v], forced[v]
        for e in range(first, last):
            edge_side[e] = chosen if side[graph.tails[e]] == chosen else UNSET
            if edge_side[e] == UNSET:
                cut[v + 1] += graph.weights[e]
                paid += prices.cut[e]
            elif 0 < ones[v + 1] <= v:
                for k in range(v):
                    paid += prices.apart[k, e] * (side[k] != chosen)
        smaller = min(n // 2, n - max(ones[v + 1], v + 1 - ones[v + 1]))
        if cut[v + 1] >= rules.cut_limit[smaller] or paid >= room:
            continue
        for e in range(first):
            paid += prices.apart[v, e] * (edge_side[e] == 1 - chosen)
        if paid >= room:
            continue
        side[v] = chosen
        forced[v + 1] = paid + _count_cuts(prices, edge_side, first, last, 1)
        if forced[v + 1] >= room:
            continue
        if not _can_connect(graph.neighbors, graph.degree, side, v, queue, stamp, 2 * steps):
            continue
        if v == (n + 1) // 3:
            branches += 1
            if branches % lanes != lane:
                continue
        if v < n - 1:
            v += 1
        elif not _peels_dominant(side, ones[n], rules.dominant):
            for u in range(n):
                found.side[count, u] = side[u]
            found.cut[count], found.forced[count] = cut[n], forced[n]
            count += 1
    return count, steps


@helper
def _count_cuts(prices: Prices, edge_side: Ints, first: int, last: int, change: int) -> int:
    """Add the cut edges among these to their rows, or take them back. Returns the slack added."""
    paid = 0
    for e in range(first, last):
        if edge_side[e] == UNSET:
            for i in range(np.uint32(prices.first[e]), np.uint32(prices.first[e + 1])):
                r = prices.row[i]
                prices.allowance[r] -= change
                paid += prices.multiplier[r] * (prices.allowance[r] < 0)
    return paid


@helper
def _can_connect(
    neighbors: Ints, degree: Ints, side: Ints, newest: int, queue: Ints, stamp: Ints, mark: int
) -> bool:
    """Whether each side is connected, if it may use all vertices that have no side yet."""
    for own in range(2):
        missing = 0
        for v in range(newest + 1):
            if side[v] == own:
                queue[0] = v
                missing += 1
        if missing <= 1:
            continue
        stamp[queue[0]] = mark + own
        head, tail, missing = 0, 1, missing - 1
        while missing and head < tail:
            v = queue[head]
            head += 1
            for i in range(degree[v]):
                u = neighbors[v, i]
                if stamp[u] != mark + own and side[u] != 1 - own:
                    stamp[u], queue[tail] = mark + own, u
                    tail += 1
                    missing -= side[u] == own
        if missing:
            return False
    return True


@helper
def _peels_dominant(side: Ints, ones: int, dominant: Ints) -> bool:
    for v in range(len(side)):
        if dominant[v] and (ones if side[v] else len(side) - ones) == 1:
            return True
    return False
