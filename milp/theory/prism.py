"""The prism: finding it in a graph, its pieces, and how each is best split.

A piece is the part of a cluster inside one prism, written as a bit mask of vertices 0..5.
"""

import numpy as np

from milp.core.arrays import Ints
from milp.core.instance import Instance
from milp.generators.families import PRISM_EDGES


def find_prisms(graph: Instance) -> Ints | None:
    """A row of six vertices for each prism, in standard order, if the graph is just prisms."""
    ends, others = np.append(graph.tails, graph.heads), np.append(graph.heads, graph.tails)
    if np.any(graph.weights != 1) or np.any(np.bincount(ends, minlength=graph.n) != 3):
        return None
    neighbours = others[np.lexsort((others, ends))].reshape(-1, 3)
    shares_neighbour = (neighbours[neighbours][..., None] == neighbours[:, None, None]).any((2, 3))
    if np.any(shares_neighbour.sum(1) != 2):
        return None
    triangle = np.column_stack([np.arange(graph.n), neighbours[shares_neighbour].reshape(-1, 2)])
    rows = np.hstack([triangle, neighbours[~shares_neighbour][triangle]])
    rows = rows[rows.min(1) == rows[:, 0]]
    adjacent = all((neighbours[rows[:, u]] == rows[:, [v]]).any(1).all() for u, v in PRISM_EDGES)
    return rows if adjacent and rows.size == graph.n else None
