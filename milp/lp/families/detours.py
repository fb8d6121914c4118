"""Detour rows: z[ab, k] is at most the sum of z[e, k] along any other walk from a to b."""

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.candidates import END, header
from milp.lp.families import DETOUR
from milp.lp.rows import SUBTRACTED, marked, pack
from milp.runtime.compiler import approximate_kernel


@approximate_kernel
def find_detours(
    graph: Subgraph,
    z: Floats,
    distance: Floats,
    margin: float,
    witnesses: Ints,
    candidates: Ints,
    used: int,
) -> int:
    for k in witnesses:
        for e in range(len(z)):
            a, b = graph.tails[e], graph.heads[e]
            if z[e, k] > distance[k, b, a] + margin and used + 4 <= len(candidates):
                candidates[used] = header(DETOUR, 0)
                candidates[used + 1] = marked(pack(a, b, k), SUBTRACTED)
                candidates[used + 2] = pack(b, a, k)
                candidates[used + 3] = END
                used += 4
    return used
