"""A solution as the arrays of the rule `walks`, which docs/certificate-walks.md specifies."""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.packing.dual import Capacities, multiplier_scale, whole_multiplier
from milp.packing.groups import Groups
from milp.packing.rows import DOWNWARD, FAN, FIRST_STEP, Rows, edge_of, witness_of
from milp.runtime.compiler import kernel


class _Written(NamedTuple):
    row_kind: Ints
    row_multiplier: Ints
    leg_start: Ints
    leg_steps: Ints
    step: Ints


def walk_arrays(
    problem: Problem, groups: Groups, capacities: Capacities, tiles: list[Rows]
) -> dict[str, Ints]:
    origin = np.column_stack([problem.tails, problem.heads])
    # A step names its edge by the place among those of its origin, in the order of their far ends.
    order = np.lexsort((origin[:, ::-1].ravel(), origin.ravel()))
    place = np.empty(origin.size, np.int64)
    place[order] = np.arange(origin.size) - origin.ravel()[order].searchsorted(
        origin.ravel()[order]
    )
    rows, terms = sum(len(t.kind) for t in tiles), sum(len(t.term) for t in tiles)
    written = _Written(
        row_kind=np.empty(rows, np.int8),
        row_multiplier=np.empty(rows, np.int64),
        leg_start=np.empty(3 * rows, np.int32),
        leg_steps=np.empty(3 * rows, np.int16),
        step=np.empty(terms, np.int32),
    )
    used, scale = np.zeros(3, np.int64), multiplier_scale(capacities)
    for tile in tiles:
        _write(tile, scale, origin, place.reshape(-1, 2), groups.of, written, used)
    lengths = used[[0, 0, 1, 1, 2]]
    arrays = {
        name: values[:length]
        for (name, values), length in zip(written._asdict().items(), lengths, strict=True)
    }
    return arrays | {"group_parent": groups.parent, "shift": np.array([capacities.shift])}


@kernel
def _write(
    rows: Rows, scale: float, origin: Ints, place: Ints, group: Ints, written: _Written, used: Ints
) -> None:
    """Append the rows that keep a multiplier. `used` counts the rows, legs and steps so far."""
    m, (row, leg, step) = len(origin), (used[0], used[1], used[2])
    for r in range(len(rows.kind)):
        y = whole_multiplier(rows.multiplier[r], scale)
        if y == 0:
            continue
        written.row_kind[row], written.row_multiplier[row] = rows.kind[r], y
        row += 1
        # The row's groups are those at the start and the end of its first leg, and then a third.
        first_leg, start_group, end_group = leg, -1, -1
        for t in range(rows.start[r], rows.start[r + 1]):
            term = np.int64(rows.term[t])
            if term & FAN:
                continue
            e, side = edge_of(term, m), np.int64(term & DOWNWARD > 0)
            if term & FIRST_STEP:
                written.leg_start[leg], written.leg_steps[leg] = origin[e, side], 0
                leg += 1
            written.leg_steps[leg - 1] += 1
            if leg - 1 == first_leg:
                start_group, end_group = (
                    group[written.leg_start[first_leg]],
                    group[origin[e, 1 - side]],
                )
        for t in range(rows.start[r], rows.start[r + 1]):
            term = np.int64(rows.term[t])
            if not term & FAN:
                witness = witness_of(term, m)
                which = 0 if witness == start_group else 1 if witness == end_group else 2
                written.step[step] = (
                    3 * place[edge_of(term, m), np.int64(term & DOWNWARD > 0)] + which
                )
                step += 1
    used[0], used[1], used[2] = row, leg, step
