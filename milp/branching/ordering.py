"""A vertex order that depends on the graph's shape, so that isomorphic sets tend to look alike."""

import numpy as np

from milp.core.arrays import Ints
from milp.runtime.compiler import helper, kernel


def shape_order(matrix: Ints, weights: Ints, vertices: Ints) -> tuple[Ints, Ints]:
    """The vertices reordered, and the matrix that they induce in that order.

    Each vertex is the one most tied to those before it, which is also the order that decides
    splits soonest. Nothing relies on isomorphic sets agreeing: equal matrices are what counts.
    """
    n = len(vertices)
    ordered, induced = np.empty(n, np.int64), np.empty((n, n), np.int64)
    _order(matrix, weights, vertices, ordered, induced, np.zeros((5, n), np.int64))
    return ordered, induced


@kernel
def _order(
    matrix: Ints, weights: Ints, vertices: Ints, ordered: Ints, induced: Ints, scratch: Ints
) -> None:
    n = len(vertices)
    color, spare, degree = scratch[0], scratch[1], scratch[2]
    attachment, left = scratch[3], scratch[4]
    for u in range(n):
        left[u] = u
        for v in range(n):
            induced[u, v] = matrix[vertices[u], vertices[v]]
            degree[u] += induced[u, v]
        color[u] = degree[u] + _mix(weights[vertices[u]]) - _mix(1)
    for place in range(n):
        if place == 0 or _tied(left, place, attachment, degree, color):
            _refine(induced, color, spare)
            _tied(left, place, attachment, degree, color)
        v = left[place]
        ordered[place], color[v] = vertices[v], place
        for u in range(n):
            attachment[u] += induced[v, u]
    for i in range(n):
        for j in range(n):
            induced[i, j] = matrix[ordered[i], ordered[j]]


@helper
def _tied(left: Ints, place: int, attachment: Ints, degree: Ints, color: Ints) -> bool:
    """Move the best of the vertices left to the front, and say whether another is as good."""
    tied = False
    for i in range(place + 1, len(left)):
        u, v = left[i], left[place]
        lead = attachment[u] - attachment[v] or degree[u] - degree[v] or color[u] - color[v]
        if lead > 0:
            left[i], left[place] = v, u
        tied = lead == 0 or (tied and lead < 0)
    return tied


@helper
def _refine(matrix: Ints, color: Ints, spare: Ints) -> None:
    """Two rounds of colour refinement."""
    for _ in range(2):
        for u in range(len(color)):
            spare[u] = _mix(color[u])
        for u in range(len(color)):
            around = 3 * spare[u] >> 7
            for v in range(len(color)):
                around += matrix[u, v] * spare[v]
            color[u] = _mix(around)


@helper
def _mix(value: int) -> int:
    value = (value + 1) * 0x2545F4914F6CDD1D
    return (value ^ value >> 31) * 0x1B873593CC9E2D51 >> 3
