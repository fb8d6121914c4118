"""The most negative cut that annealing finds, by moving one vertex at a time across it."""

from milp.core.arrays import Floats, Ints
from milp.graphs.adjacency import Adjacency
from milp.runtime.compiler import kernel


@kernel
def flip_sweep(graph: Adjacency, side: Ints, rise: Ints, allowed: Floats) -> None:
    """Flip each vertex that raises the cut by less than it is allowed to.

    Sides are ±1, and rise[v] is kept at what flipping v would add to the cut.
    """
    for vertex in range(len(side)):
        if rise[vertex] < allowed[vertex]:
            side[vertex], rise[vertex] = -side[vertex], -rise[vertex]
            for arc in range(graph.start[vertex], graph.start[vertex + 1]):
                other = graph.head[arc]
                rise[other] += 2 * graph.weight[arc] * side[vertex] * side[other]
