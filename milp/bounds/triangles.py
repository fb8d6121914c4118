"""Summing over the triangles of a graph."""

from milp.core.arrays import Ints
from milp.graphs.adjacency import Adjacency
from milp.runtime.compiler import kernel


@kernel
def sum_triangles(
    forward: Adjacency, pi: Ints, first: int, row: Ints, work: int
) -> tuple[int, int]:
    """Over triangles whose weights have one sign, the sum of the term nearest to zero.

    An edge's term is its weight × π of the opposite vertex.
    `forward` has each edge once, with no directed cycle, and `row` is all zeros. Goes through the
    vertices from `first` until the work is done, and returns the sum and the next vertex.
    """
    start, head, weight = forward
    total, vertex = 0, first
    while vertex < len(row) and work > 0:
        for arc in range(start[vertex], start[vertex + 1]):
            row[head[arc]] = weight[arc]
        for arc in range(start[vertex], start[vertex + 1]):
            middle = head[arc]
            heads = head[start[middle] : start[middle + 1]]
            weights = weight[start[middle] : start[middle + 1]]
            for at in range(len(heads)):
                uv = weight[arc] * pi[heads[at]]
                vw, uw = weights[at] * pi[vertex], row[heads[at]] * pi[middle]
                total += max(0, min(uv, vw, uw)) + min(0, max(uv, vw, uw))
            work -= 1 + len(heads)
        for arc in range(start[vertex], start[vertex + 1]):
            row[head[arc]] = 0
        vertex += 1
    return total, vertex
