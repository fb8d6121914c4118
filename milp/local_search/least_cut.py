"""Sparse, roughly balanced cuts, by the multilevel method.

Neighbours are contracted until the graph is small. Its cut is then carried back up, and improved
at each level by annealing, so that whole regions change sides before single vertices do.
A cut's density is the weight across it ÷ the product of its sides' sizes.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.graphs.adjacency import Adjacency
from milp.local_search.contraction import contract
from milp.runtime.compiler import kernel
from milp.runtime.run import Run

COARSEST_ORDER = 40
# Random cuts of the coarsest graph to start from.
ATTEMPTS = 4
SWEEPS = 12
# First temperatures, as shares of the pull on a vertex from a random cut. The higher suits
# communities, and melts the cuts of thin graphs such as grids.
HEATS = (0.55, 0.3)
# At 1, annealing would seek the least density. More leans towards halves.
BALANCE = 2.0
# The sides' sizes differ by at most this share of their sum.
MAX_LEAD = 0.8


class _Cut(NamedTuple):
    """Sides are ±1."""

    density: float
    side: Ints


def least_cut(run: Run, graph: Adjacency, size: Ints) -> Flags:
    """The side of each vertex, for positive weights and sizes. A star ends up on one side."""
    return _sides(run, graph, size.astype(float), np.random.default_rng(run.options.seed)) > 0


def _sides(run: Run, graph: Adjacency, size: Floats, rng: np.random.Generator) -> Ints:
    if graph.n <= COARSEST_ORDER or run.over:
        starts = [rng.permutation(graph.n) % 2 * 2 - 1 for _ in range(ATTEMPTS)]
    else:
        group = np.full(graph.n, -1)
        _match(graph, size, rng.permutation(graph.n), group)
        group_size = np.bincount(group, size).astype(float)
        starts = [_sides(run, contract(graph, group), group_size, rng)[group]]
    if run.over:
        return starts[0]
    cuts = [cut for side in starts for cut in _improved(graph, size, side, rng)]
    return min(cuts, key=lambda cut: cut.density).side


def _improved(graph: Adjacency, size: Floats, start: Ints, rng: np.random.Generator) -> list[_Cut]:
    first_rise, pull, cuts = np.zeros(graph.n), np.zeros(graph.n), []
    first_across = _measure(graph, start, first_rise, pull)
    for heat in (*HEATS, 0):
        side, rise, across = start.copy(), first_rise.copy(), first_across
        for share in np.linspace(heat, 0, SWEEPS if heat else 2):
            allowed = share * pull * rng.standard_exponential(graph.n)
            across = _sweep(graph, size, side, rise, allowed, across, BALANCE, MAX_LEAD)
        product = size[side > 0].sum() * size[side < 0].sum()
        cuts.append(_Cut(across / product if product else np.inf, side))
    return cuts


@kernel
def _match(graph: Adjacency, size: Floats, order: Ints, group: Ints) -> None:
    """Group each vertex with the free neighbour that it is most densely joined to.

    One with no free neighbour joins a neighbour's group, and those with no neighbour pair up. So
    each level halves the graph at least.
    """
    groups, lone_group = 0, -1
    for vertex in order:
        if group[vertex] >= 0:
            continue
        best, partner = (False, 0.0), -1
        for arc in range(graph.start[vertex], graph.start[vertex + 1]):
            other = graph.head[arc]
            merit = (group[other] < 0, graph.weight[arc] / size[other])
            if merit > best:
                best, partner = merit, other
        if partner >= 0 and group[partner] >= 0:
            group[vertex] = group[partner]
        elif partner >= 0:
            group[vertex] = group[partner] = groups
            groups += 1
        elif lone_group >= 0:
            group[vertex], lone_group = lone_group, -1
        else:
            group[vertex] = lone_group = groups
            groups += 1


@kernel
def _measure(graph: Adjacency, side: Ints, rise: Floats, pull: Floats) -> float:
    """The weight across the cut. rise[v] becomes what flipping v would add to it."""
    across = 0.0
    for vertex in range(len(side)):
        squares = 0.0
        for arc in range(graph.start[vertex], graph.start[vertex + 1]):
            weight, agreement = float(graph.weight[arc]), side[vertex] * side[graph.head[arc]]
            rise[vertex] += weight * agreement
            squares += weight * weight
            across += weight * (1 - agreement) / 4
        pull[vertex] = squares**0.5
    return across


@kernel
def _sweep(
    graph: Adjacency,
    size: Floats,
    side: Ints,
    rise: Floats,
    allowed: Floats,
    across: float,
    balance: float,
    max_lead: float,
) -> float:
    """Flip each vertex that costs less than it is allowed to. Returns the new weight across.

    With `lead` the difference of the sides' sizes, their product is (total² − lead²) / 4. A flip
    pays for the weight that it adds, and at the cut's density for the product that it loses.
    """
    total = lead = 0.0
    for vertex in range(len(side)):
        total += size[vertex]
        lead += side[vertex] * size[vertex]
    for vertex in range(len(side)):
        new_lead = lead - 2 * side[vertex] * size[vertex]
        if abs(new_lead) > max(max_lead * total, abs(lead)):
            continue
        lost_share = (new_lead**2 - lead**2) / (total**2 - lead**2)
        if rise[vertex] + balance * across * lost_share < allowed[vertex]:
            across, lead = across + rise[vertex], new_lead
            side[vertex], rise[vertex] = -side[vertex], -rise[vertex]
            for arc in range(graph.start[vertex], graph.start[vertex + 1]):
                other = graph.head[arc]
                rise[other] += 2.0 * graph.weight[arc] * side[vertex] * side[other]
    return across
