"""Violated cycles and ears: a split that cuts a closed walk cuts it twice.

Both begin with a base, a path row from A to B that has a multiplier, and bring in a third group C,
one in each lane. Three searches serve both: from B, from A, and from the vertices between.
"""

import numpy as np

from milp.check.walks import CYCLE, EAR, WHOLE
from milp.core.arrays import Integer, Ints
from milp.packing.rows import FAN, VARIABLE, Rows, edge_of, finish, has_room, witness_of
from milp.packing.shortest import (
    Network,
    Settings,
    Source,
    Sources,
    capping_variable,
    choose_variable,
    nearest_member,
    search,
    write_leg,
)
from milp.runtime.compiler import inlined, kernel
from milp.runtime.vectors import LANES

FROM_B, FROM_A, FROM_BETWEEN = range(3)
SEARCHES = 3
# In place of C, for a base that C may not witness.
NO_GROUP = -1


def sources_for(walks: list[Ints], group_of: Ints) -> list[Source]:
    """The searches for the bases that have these vertices."""
    sources = []
    for walk in walks:
        a, b = group_of[walk[[0, -1]]].tolist()
        sources += [Source(b, a), Source(a, b), Source(b, a, walk[1:-1])]
    return sources


@kernel
def find_cycles(
    network: Network,
    sources: Sources,
    bases: Rows,
    block: int,
    settings: Settings,
    distances: Ints,
    rows: Rows,
    count: int,
) -> int:
    """Append to the first `count` rows while there is room, and return how many there then are."""
    limit, unit = 2 * network.unit - settings.margin, network.unit
    with_third = np.empty(LANES, np.int64)
    for base in range(len(bases.kind)):
        slot = SEARCHES * base
        a, b = sources.group[slot + FROM_A], sources.group[slot + FROM_B]
        for own in range(SEARCHES):
            search(network, sources, slot + own, block, settings.returns, distances[own])
        alone = _measure_base(network, sources.cap[slot], bases, base, block, with_third)
        for lane in range(min(LANES, len(network.groups.weight) - block * LANES)):
            c = block * LANES + lane
            if c in (a, b) or not has_room(rows, count):
                continue
            towards_b, c_to_b = nearest_member(network, distances[FROM_B], lane, c, b)
            towards_a, c_to_a = nearest_member(network, distances[FROM_A], lane, c, a)
            towards_base, c_to_base = nearest_member(network, distances[FROM_BETWEEN], lane, c, b)
            in_a, a_to_b = nearest_member(network, distances[FROM_B], lane, a, c)
            # With a new leg of length 1 or more, the other two say all that the row does.
            cycle = with_third[lane] + c_to_b + c_to_a if max(c_to_b, c_to_a) < unit else limit
            ear = alone + a_to_b + c_to_base if max(a_to_b, c_to_base) < unit else limit
            if min(cycle, ear) >= limit:
                continue
            if cycle <= ear:
                kind, witness = CYCLE, c
                legs = (FROM_B, towards_b, b), (FROM_A, towards_a, a)
            else:
                kind, witness = EAR, NO_GROUP
                legs = (FROM_B, in_a, c), (FROM_BETWEEN, towards_base, b)
            end = _write_base(
                network, sources, bases, base, witness, rows, np.int64(rows.start[count])
            )
            for own, v, fan_witness in legs:
                end = write_leg(
                    network,
                    sources,
                    slot + own,
                    settings,
                    distances[own],
                    c,
                    v,
                    fan_witness,
                    rows,
                    end,
                )
            count = finish(rows, count, kind, end)
    return count


@inlined
def _measure_base(
    network: Network, cap: Ints, bases: Rows, base: int, block: int, with_third: Ints
) -> Integer:
    """The base's length under A and B. Fills in its length if each lane's group may witness too."""
    m = len(cap)
    steps: Integer = 0
    fans: Integer = 0
    for lane in range(LANES):
        with_third[lane] = 0
    for t in range(bases.start[base], bases.start[base + 1]):
        term = np.int64(bases.term[t])
        e, witness = edge_of(term, m), witness_of(term, m)
        if term & FAN:
            length = network.length[witness // LANES, e, witness % LANES]
            fans += np.int64(bases.share[t]) * np.int64(length)
        else:
            steps += np.int64(cap[e])
            for lane in range(LANES):
                with_third[lane] += np.int64(min(network.length[block, e, lane], cap[e]))
    for lane in range(LANES):
        with_third[lane] += fans // WHOLE
    return steps + fans // WHOLE


@inlined
def _write_base(
    network: Network, sources: Sources, bases: Rows, base: int, c: int, rows: Rows, end: Integer
) -> Integer:
    """Each step takes its shortest witness. Fans keep theirs."""
    slot, m, unchanged = SEARCHES * base, network.length.shape[1], Settings(0, 0, 0)
    for t in range(bases.start[base], bases.start[base + 1]):
        term = np.int64(bases.term[t])
        if not term & FAN:
            e = edge_of(term, m)
            if c == NO_GROUP:
                chosen = capping_variable(sources, slot, e)
            else:
                chosen = choose_variable(network, sources, slot, e, c, False, unchanged)
            term = term & ~VARIABLE | chosen
        rows.term[end] = term
        if len(rows.share):
            rows.share[end] = bases.share[t]
        end += 1
    return end
