"""Violated path rows: the groups A and B part at some edge of any walk between them."""

import numpy as np

from milp.check.walks import PATH
from milp.core.arrays import Integer, Ints
from milp.packing.rows import Rows, finish, has_room
from milp.packing.shortest import Network, Settings, Sources, nearest_member, search, write_leg
from milp.runtime.compiler import kernel
from milp.runtime.vectors import LANES

# A block is searched again from the same source while it yields this many rows.
WORTH_ANOTHER_SEARCH, MOST_SEARCHES = 24, 2


@kernel
def find_paths(
    network: Network, sources: Sources, block: int, settings: Settings, distance: Ints, rows: Rows
) -> int:
    """Write the paths from each source to a block's groups, while there is room, and count them."""
    count, limit = 0, network.unit - settings.margin
    targets = range(block * LANES, min((block + 1) * LANES, len(network.groups.weight)))
    for slot in range(len(sources.group)):
        source = sources.group[slot]
        for _ in range(MOST_SEARCHES):
            before = count
            search(network, sources, slot, block, settings.returns, distance)
            for target in targets:
                v, length = nearest_member(network, distance, target % LANES, target, source)
                if target != source and length < limit and has_room(rows, count):
                    end: Integer = np.int64(rows.start[count])
                    end = write_leg(
                        network, sources, slot, settings, distance, target, v, source, rows, end
                    )
                    count = finish(rows, count, PATH, end)
            if count - before < WORTH_ANOTHER_SEARCH:
                break
    return count
