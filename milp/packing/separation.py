"""Violated path and cycle rows between some sources and one block of groups.

Each kernel appends to `rows` while there is room, and returns how many rows there then are.
"""

import numpy as np

from milp.check.walks import WHOLE
from milp.core.arrays import Floats, Integer, Ints
from milp.packing.rows import (
    CYCLE,
    FAN,
    MAX_TERMS,
    PATH,
    VARIABLE,
    Rows,
    edge_of,
    witness_of,
)
from milp.packing.shortest import (
    Network,
    Settings,
    Sources,
    choose_variable,
    nearest_member,
    search,
    write_leg,
)
from milp.runtime.compiler import approximate_kernel, inlined, kernel
from milp.runtime.vectors import LANES

# A block is searched again from the same source while it yields this many rows.
WORTH_ANOTHER_SEARCH, MOST_SEARCHES = 24, 2


@approximate_kernel
def measure(network: Network, block: int, level: Floats, penalty: float) -> None:
    """Take one block's lengths from its levels."""
    length, fans = network.length[block].reshape(-1), network.fans
    unit, far = np.float32(network.unit), np.float32(network.far)
    least = np.float32(max(1, penalty * network.unit) + 0.5)
    for j in range(len(length)):
        length[j] = np.int32(min(max(level[j], np.float32(0)) * unit + least, far))
    total = np.empty(LANES, np.float32)
    for v in range(len(fans.first) - 1 if len(fans.edge) else 0):
        for lane in range(LANES):
            total[lane] = 0.5
        for t in range(fans.first[v], fans.first[v + 1]):
            share, first = np.float32(fans.share[t] / WHOLE), np.uint64(fans.edge[t] * LANES)
            for lane in range(np.uint64(LANES)):
                total[lane] += share * np.float32(length[first + lane])
        for lane in range(LANES):
            network.fan_length[block, v, lane] = np.int32(min(total[lane], far))


@kernel
def find_paths(
    network: Network, sources: Sources, block: int, settings: Settings, distance: Ints, rows: Rows
) -> int:
    """A path row from each source to each target, and a second where most of them were violated."""
    count, limit = 0, network.unit - settings.margin
    targets = range(block * LANES, min((block + 1) * LANES, len(network.groups.weight)))
    for slot in range(len(sources.group)):
        source = sources.group[slot]
        for _ in range(MOST_SEARCHES):
            before = count
            search(network, sources, slot, block, settings.returns, distance)
            for target in targets:
                v, length = nearest_member(network, distance, source, target)
                if target != source and length < limit and _has_room(rows, count):
                    end = np.int64(rows.start[count])
                    end = write_leg(network, sources, slot, settings, distance, v, rows, end)
                    count = _finish(rows, count, PATH, end)
            if count - before < WORTH_ANOTHER_SEARCH:
                break
    return count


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
    """Close each base, a path row, by two legs from a third group.

    Slot 2b searches from the end of base b, and slot 2b + 1 from its start.
    """
    limit = 2 * network.unit - settings.margin
    total, longest = np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    member = np.empty((2, LANES), np.int64)
    lanes = min(LANES, len(network.groups.weight) - block * LANES)
    for base in range(len(bases.least)):
        if (
            _measure_base(network, sources.next_cap[2 * base], bases, base, block, total)
            >= network.unit
        ):
            continue
        for lane in range(lanes):
            longest[lane] = total[lane]
        for leg in range(2):
            source = sources.group[2 * base + leg]
            search(network, sources, 2 * base + leg, block, settings.returns, distances[leg])
            for lane in range(lanes):
                third = block * LANES + lane
                member[leg, lane], length = nearest_member(network, distances[leg], source, third)
                total[lane] += length
                longest[lane] = network.far if third == source else max(longest[lane], length)
        for lane in range(lanes):
            # With a leg of length 1 or more, the other two say all that the cycle does.
            if total[lane] >= limit or longest[lane] >= network.unit or not _has_room(rows, count):
                continue
            end = np.int64(rows.start[count])
            end = _write_base(network, sources, bases, base, block * LANES + lane, rows, end)
            for leg in range(2):
                if end >= 0:
                    slot, v = 2 * base + leg, member[leg, lane]
                    end = write_leg(network, sources, slot, settings, distances[leg], v, rows, end)
            count = _finish(rows, count, CYCLE, end)
    return count


@inlined
def _measure_base(
    network: Network, cap: Ints, bases: Rows, base: int, block: int, total: Ints
) -> int:
    """Fill in the base's length in each lane, and return the least. Fans keep their witnesses."""
    m = len(cap)
    fans: Integer = 0
    for lane in range(LANES):
        total[lane] = 0
    for t in range(bases.start[base], bases.start[base + 1]):
        term = np.int64(bases.term[t])
        e, witness = edge_of(term, m), witness_of(term, m)
        if term & FAN:
            length = network.length[witness // LANES, e, witness % LANES]
            fans += np.int64(bases.share[t]) * np.int64(length)
        else:
            for lane in range(LANES):
                total[lane] += np.int64(min(network.length[block, e, lane], cap[e]))
    least = 2 * network.far
    for lane in range(LANES):
        total[lane] += fans // WHOLE
        least = min(least, total[lane])
    return least


@inlined
def _write_base(
    network: Network, sources: Sources, bases: Rows, base: int, third: int, rows: Rows, end: Integer
) -> Integer:
    m, unchanged = network.length.shape[1], Settings(0, 0, 0)
    for t in range(bases.start[base], bases.start[base + 1]):
        term = np.int64(bases.term[t])
        if not term & FAN:
            e = edge_of(term, m)
            chosen = choose_variable(network, sources, 2 * base, e, third, False, unchanged)
            term = term & ~VARIABLE | chosen
        rows.term[end] = term
        if len(rows.share):
            rows.share[end] = bases.share[t]
        end += 1
    return end


@inlined
def _has_room(rows: Rows, count: int) -> bool:
    return count < len(rows.least) and rows.start[count] + MAX_TERMS <= len(rows.term)


@inlined
def _finish(rows: Rows, count: int, least: int, end: Integer) -> int:
    if end < 0:
        return count
    rows.least[count], rows.start[count + 1] = least, end
    return count + 1
