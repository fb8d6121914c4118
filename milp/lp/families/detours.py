"""Detour rows: z[ab, k] is at most the sum of z[e, k] along any other walk from a to b."""

from milp.core.arrays import Ints
from milp.lp.candidates import END, header
from milp.lp.distances import UNIT, Metric
from milp.lp.families import DETOUR
from milp.lp.rows import SUBTRACTED, marked, pack
from milp.runtime.compiler import inlined

LONGEST = 4


@inlined
def find_detours(
    metric: Metric, low: Ints, a: int, k: int, margin: int, candidates: Ints, used: int
) -> int:
    """Those of a's edges to lower vertices."""
    for arc in range(metric.first[a], metric.first[a + 1]):
        b = metric.head[arc]
        if b > a:
            break
        if metric.length[metric.edge[arc], k] > UNIT - low[a, b] + margin:
            candidates[used] = header(DETOUR, 0)
            candidates[used + 1] = marked(pack(a, b, k), SUBTRACTED)
            candidates[used + 2] = pack(b, a, k)
            candidates[used + 3] = END
            used += LONGEST
    return used
