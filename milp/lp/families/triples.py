"""Triple rows: at most one pair of three vertices joins first.

So z[av, b] + z[vb, a] + z[ba, v] ≥ 2, a cycle. Without its last term that is a path, with sum ≥ 1.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.candidates import END, header
from milp.lp.families import CYCLE, TREE
from milp.lp.rows import pack
from milp.runtime.compiler import helper, kernel

LONGEST = 5


@kernel
def find_wedges(graph: Subgraph, centres: Ints, candidates: Ints) -> int:
    """Every path of two edges and every triangle: the rows that matter at any point."""
    used = 0
    for v in centres:
        for i in range(graph.degree[v]):
            for j in range(i):
                a, b = graph.neighbors[v, i], graph.neighbors[v, j]
                closed = graph.edge[a, b] >= 0
                if used + LONGEST <= len(candidates) and not (closed and v > min(a, b)):
                    used = _write(a, v, b, closed, candidates, used)
    return used


@helper
def find_triple(
    low: Floats, high: Floats, a: int, k: int, margin: float, candidates: Ints, used: int
) -> int:
    """The row of the b whose upper bracket with a is furthest below its lower one, or below 0."""
    worst, partner = np.float32(margin), -1
    for b in range(len(low)):
        violation = max(low[a, b], np.float32(0)) - high[a, b]
        if violation > worst:
            worst, partner = violation, b
    if partner < 0:
        return used
    return _write(a, k, partner, low[a, partner] > 0, candidates, used)


@helper
def _write(a: int, v: int, b: int, closed: bool, candidates: Ints, used: int) -> int:
    candidates[used] = header(CYCLE, 2) if closed else header(TREE, 1)
    candidates[used + 1] = pack(a, v, b)
    candidates[used + 2] = pack(v, b, a)
    used += 3
    if closed:
        candidates[used] = pack(b, a, v)
        used += 1
    candidates[used] = END
    return used + 1
