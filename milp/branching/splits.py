"""Listing the root splits that a tree below a cutoff can have, given a lemma that prices them.

The vertices get their sides one by one. Each side that is given forces more of the price, so a
partial split is dropped as soon as it has paid too much, or breaks a rule, or cannot be connected.
"""

from typing import NamedTuple

import numpy as np

from milp.branching.bounding import PricingLemma
from milp.branching.pricing import CUT, UNSET, AnyPrices, Path, charge, refund
from milp.branching.rules import Rules, cuts_too_much, parts_twins, peels_dominant, rules_of
from milp.core.arrays import Integer, Ints
from milp.graphs.subgraph import Subgraph
from milp.runtime.compiler import helper, kernel

# A listing may find one split in this many of its steps, and no more than MAX_SPLITS.
STEPS_PER_SPLIT = 256
MAX_SPLITS = 250_000


class Listing(NamedTuple):
    """Split i has `side[i]` and cuts the weight `cut[i]`. Its trees cost at least `floor[i]`."""

    side: Ints
    cut: Ints
    floor: Ints


def list_splits(
    graph: Subgraph,
    lemma: PricingLemma,
    cutoff: int,
    limit: int,
    halt: Ints,
    share: tuple[int, int] = (0, 1),
) -> tuple[Listing | None, int]:
    """Share i of k of the splits that the lemma leaves below the cutoff, and the steps taken.

    There is no listing if it would take more than `limit` steps.
    """
    n, m = len(graph.degree), len(graph.weights)
    rules = rules_of(graph.matrix, graph.vertex_weights, cutoff)
    # A light side may be asked for far more than it can cost. No price comes near this limit.
    room = min((cutoff - 1) * lemma.scale - lemma.value + 1, 2**63 - 1)
    capacity = min(limit // STEPS_PER_SPLIT + 16, MAX_SPLITS)
    found = Listing(np.empty((capacity, n), np.int8), *np.empty((2, capacity), np.int64))
    path = Path(
        side=np.full(n, UNSET, np.int8),
        edge_side=np.empty(m, np.int8),
        tried=np.zeros(n, np.int64),
        first_edge=graph.heads.searchsorted(np.arange(n + 1)),
        cut=np.zeros(n + 1, np.int64),
        paid=np.zeros(n + 1, np.int64),
        weight=np.zeros((n + 1, 2), np.int64),
    )
    prices = lemma.prices(graph)
    count, steps = _assign_sides(graph, prices, rules, room, limit, halt, path, found, *share)
    if count < 0:
        return None, steps
    side, cut, paid = (field[:count] for field in found)
    return Listing(side, cut, -(-(lemma.value + paid) // lemma.scale)), steps


@kernel
def _assign_sides(
    graph: Subgraph,
    prices: AnyPrices,
    rules: Rules,
    room: int,
    limit: int,
    halt: Ints,
    path: Path,
    found: Listing,
    share: int,
    shares: int,
) -> tuple[int, int]:
    """Depth-first, with vertex 0 on side 0. A split must pay less than `room`.

    Returns the count, or -1 if cut short, and the steps. `found.floor` gets what each has paid.
    Every share walks the first third of the vertices, and they take turns at what lies below.
    """
    side, tried, cut, paid, weight = path.side, path.tried, path.cut, path.paid, path.weight
    n, total_weight = len(side), 0
    queue, stamp = np.empty(n, np.int64), np.empty(n, np.int64)
    for v in range(n):
        stamp[v] = 0
        total_weight += graph.vertex_weights[v]
    side[0], weight[1, 0] = 0, graph.vertex_weights[0]
    v, count, steps, branches = 1, 0, 0, 0
    while v > 0:
        if side[v] != UNSET:
            refund(prices, path, v)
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
        if parts_twins(rules, side, v, chosen):
            continue
        # The tests come cheapest first.
        weight[v + 1, chosen] = weight[v, chosen] + graph.vertex_weights[v]
        weight[v + 1, 1 - chosen] = weight[v, 1 - chosen]
        cut[v + 1] = cut[v] + _place_edges(graph.tails, graph.weights, path, v, chosen)
        if cuts_too_much(rules, cut[v + 1], total_weight, max(weight[v + 1, 0], weight[v + 1, 1])):
            continue
        paid[v + 1] = paid[v] + charge(prices, path, v, chosen, room - paid[v])
        if paid[v + 1] >= room:
            continue
        if not _can_connect(graph.neighbors, graph.degree, side, v, queue, stamp, 2 * steps):
            continue
        if v == (n + 1) // 3:
            branches += 1
            if branches % shares != share:
                continue
        if v < n - 1:
            v += 1
        elif weight[n, 1] and not peels_dominant(rules, side):
            for u in range(n):
                found.side[count, u] = side[u]
            found.cut[count], found.floor[count] = cut[n], paid[n]
            count += 1
    return count, steps


@helper
def _place_edges(tails: Ints, weights: Ints, path: Path, v: int, chosen: Integer) -> int:
    """Note where the edges from v to earlier vertices lie. Returns the weight of those cut."""
    cut = 0
    for e in range(path.first_edge[v], path.first_edge[v + 1]):
        whole = path.side[tails[e]] == chosen
        path.edge_side[e] = chosen if whole else CUT
        cut += 0 if whole else weights[e]
    return cut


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
