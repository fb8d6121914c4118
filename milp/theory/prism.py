"""The prism: finding it in a graph, its pieces, and how each is best split.

A piece is the part of a cluster inside one prism, written as a bit mask of vertices 0..5.
"""

from functools import cache
from itertools import combinations, product

import numpy as np

from milp.core.arrays import Ints
from milp.core.instance import Instance
from milp.generators.families import PRISM_EDGES

PIECES = range(64)
MEMBERS = [tuple(v for v in range(6) if piece >> v & 1) for piece in PIECES]
SIZE = np.array([len(members) for members in MEMBERS])
EDGES_IN = np.array(
    [sum(u in members and v in members for u, v in PRISM_EDGES) for members in MEMBERS]
)
# m(s): the fewest edges in a piece of s vertices. A piece with that few is *sparse*, an Sₛ.
FEWEST = np.array([EDGES_IN[s == SIZE].min() for s in range(7)])
SPARSE = FEWEST[SIZE] == EDGES_IN
# f(s): how many of a piece's s vertices the normal form sends left.
GOES_LEFT = np.array([0, 1, 2, 2, 2, 3, 3])


def transposed(piece: int, x: int, y: int) -> int:
    return piece ^ (1 << x | 1 << y) if (piece >> x ^ piece >> y) & 1 else piece


def optimizing_exchanges(left: int, right: int) -> list[tuple[int, int]]:
    """The left and right vertices whose exchange makes both parts sparse."""
    return [
        (x, y)
        for x, y in product(MEMBERS[left], MEMBERS[right])
        if SPARSE[transposed(left, x, y)] and SPARSE[transposed(right, x, y)]
    ]


@cache
def best_exchange(left: int, right: int) -> tuple[int, int]:
    """The exchange that breaks the fewest edges, or (0, 0) if the split is optimal already."""
    if SPARSE[left] and SPARSE[right]:
        return 0, 0
    edges = [1 << u | 1 << v for u, v in PRISM_EDGES]
    uncut = [edge for edge in edges if edge & left == edge or edge & right == edge]
    return min(
        optimizing_exchanges(left, right),
        key=lambda pair: sum(transposed(edge, *pair) not in edges for edge in uncut),
    )


@cache
def normal_left(piece: int, old_left: int) -> int:
    """The left part of a sparse piece in the normal form, taken from `old_left` if it is split."""
    if SIZE[piece] <= 2:
        return piece
    parts = combinations(MEMBERS[old_left], GOES_LEFT[SIZE[piece]])
    masks = (sum(1 << v for v in part) for part in parts)
    return next(left for left in masks if SPARSE[left] and SPARSE[piece ^ left])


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
