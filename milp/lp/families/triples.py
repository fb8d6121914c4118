"""Triple rows: at most one pair of three vertices joins first.

So z[av, b] + z[vb, a] + z[ba, v] ≥ 2, a cycle. Without its last term that is a path, with sum ≥ 1.
"""

from milp.core.arrays import Integer, Ints
from milp.lp.candidates import END, header
from milp.lp.families import CYCLE, TREE
from milp.lp.rows import pack
from milp.runtime.compiler import inlined
from milp.runtime.shorts import WIDTH, greater, largest, load, minus, repeated, where_less

LONGEST = 5


@inlined
def find_wedges(edge: Ints, a: int, k: int, candidates: Ints) -> int:
    """Paths a, k, b of two edges, and triangles: the rows that matter at any point."""
    used = 0
    for b in range(a if edge[k, a] >= 0 else 0):
        closed = edge[a, b] >= 0
        if edge[k, b] >= 0 and not (closed and k > b):
            used = _write(a, k, b, closed, candidates, used)
    return used


@inlined
def find_triple(low: Ints, high: Ints, a: int, k: int, margin: int, candidates: Ints) -> int:
    """The row of the b whose upper bracket with a is furthest below its lower one, or below 0."""
    worst, starts = repeated(0), repeated(0)
    for b in range(0, len(low), WIDTH):
        violation = minus(greater(load(low, (a, b)), 0), load(high, (a, b)))
        worst, starts = greater(worst, violation), where_less(worst, violation, b, starts)
    most, partner = largest(worst, starts)
    if most <= margin:
        return 0
    return _write(a, k, partner, low[a, partner] > 0, candidates, 0)


@inlined
def _write(a: int, v: int, b: Integer, closed: bool, candidates: Ints, used: int) -> int:
    candidates[used] = header(CYCLE, 2) if closed else header(TREE, 1)
    candidates[used + 1] = pack(a, v, b)
    candidates[used + 2] = pack(v, b, a)
    used += 3
    if closed:
        candidates[used] = pack(b, a, v)
        used += 1
    candidates[used] = END
    return used + 1
