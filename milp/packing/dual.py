"""The exact bound that multipliers give, once they are rounded to integers.

For rows Az ≥ b and any y ≥ 0, the cost c·z is at least b·y − Σ max(load − c, 0), where a variable's
load is its entry of Aᵀy. So c acts as a capacity, and the bound pays for whatever overflows.
"""

from fractions import Fraction
from math import ceil, frexp
from typing import NamedTuple

import numpy as np

from milp.check.walks import MAX_LOAD, WHOLE
from milp.core.arrays import Floats, Integer, Ints
from milp.core.problem import Problem
from milp.packing.groups import Groups
from milp.packing.rows import VARIABLE, Rows, fetch_ahead, least_of, share_of, variable
from milp.runtime.compiler import approximate_kernel, inlined, kernel
from milp.runtime.vectors import LANES

# A multiplier has about this many bits below the mean capacity.
PRECISION_BITS = 12


class Capacities(NamedTuple):
    """The variable z[e, K] costs `of_edge[e] * of_group[K]`, unless it is among the `settled`.

    If K is a single end of e, it is 1 in every tree, and those cost `certain` in all. If K holds
    both ends, it is left to a bound on the group itself. Integer loads are measured against the
    costs times 2**`shift`, rounded down.
    """

    of_edge: Ints
    of_group: Ints
    settled: Ints
    certain: int
    shift: int


def capacities_of(problem: Problem, groups: Groups) -> Capacities:
    count, m = len(groups.weight), problem.m
    of_group = np.zeros(-(-count // LANES) * LANES, np.int64)
    of_group[:count] = groups.weight
    ends, edges = groups.of[np.append(problem.tails, problem.heads)], np.tile(np.arange(m), 2)
    alone, inside = np.diff(groups.first)[ends] == 1, np.tile(ends[:m] == ends[m:], 2)
    settled = variable(edges, ends, m)[alone | inside]
    mean = problem.weights.mean() * groups.weight.mean()
    shift = PRECISION_BITS + WHOLE.bit_length() - frexp(mean)[1]
    certain = int(problem.weights[edges[alone]] @ of_group[ends[alone]])
    return Capacities(problem.weights, of_group, settled, certain, shift)


def multiplier_scale(capacities: Capacities) -> float:
    return 2.0**capacities.shift / WHOLE


def value_of(tiles: list[Rows], capacities: Capacities, excess: Ints) -> int:
    """A bound on the variables that are not left to the groups. Fills in load less capacity."""
    scale = multiplier_scale(capacities)
    _subtract_capacities(capacities, excess)
    packed, load = 0, 0.0
    for rows in tiles:
        own_packed, own_load = _add_loads(rows, scale, excess)
        packed, load = packed + own_packed, load + own_load
    # An ascent that ran away must not overflow the exact bound.
    if not load < MAX_LOAD / 2:
        return 0
    scaled = WHOLE * packed - _overflow(excess)
    return capacities.certain + ceil(scaled / Fraction(2) ** capacities.shift)


@inlined
def whole_multiplier(multiplier: float, scale: float) -> Integer:
    return np.int64(multiplier * scale + 0.5)


@kernel
def _subtract_capacities(capacities: Capacities, excess: Ints) -> None:
    of_edge, of_group, settled, _, shift = capacities
    up, down, j = max(shift, 0), max(-shift, 0), np.uint64(0)
    for first in range(0, len(of_group), LANES):
        weights = of_group[first : first + LANES]
        for e in range(len(of_edge)):
            for lane in range(LANES):
                excess[j + np.uint64(lane)] = -(of_edge[e] * weights[lane] << up >> down)
            j += np.uint64(LANES)
    for own in settled:
        excess[own] = 0


@kernel
def _add_loads(rows: Rows, scale: float, excess: Ints) -> tuple[int, float]:
    """Returns b·y for these rows, and roughly their whole load."""
    packed, load = 0, 0.0
    for r in range(len(rows.kind)):
        y = whole_multiplier(rows.multiplier[r], scale)
        packed += y * least_of(rows.kind[r])
        load += WHOLE * scale * rows.multiplier[r] * (rows.start[r + 1] - rows.start[r])
        for t in range(rows.start[r], rows.start[r + 1]):
            fetch_ahead(excess, rows.term, t)
            excess[rows.term[t] & np.uint32(VARIABLE)] += y * share_of(rows, t)
    return packed, load


@kernel
def _overflow(excess: Ints) -> int:
    total = 0
    for j in range(len(excess)):
        total += max(excess[j], 0)
    return total


@approximate_kernel
def set_levels(excess: Ints, unit: float, step_size: Floats, centre: Floats, level: Floats) -> None:
    """Levels from the exact loads, which undoes what threads and rounding have let drift."""
    for line in range(len(step_size)):
        step, first = np.float32(step_size[line] * unit), np.uint64(line * LANES)
        for j in range(first, first + np.uint64(LANES)):
            level[j] = centre[j] + step * np.float32(excess[j])
