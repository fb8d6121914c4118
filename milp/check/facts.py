"""A vertex set without negative weights, and what may be assumed of its optimal root split.

docs/certificates.md proves each fact.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from milp.check.common import Flags, Ints, product, require


@dataclass(frozen=True, eq=False)
class VertexSet:
    """The checker has made sure that `total` × the matrix's sum is at most 2⁵⁸."""

    matrix: Ints
    vertex_weights: Ints

    @property
    def n(self) -> int:
        return len(self.matrix)

    @cached_property
    def total(self) -> int:
        return int(self.vertex_weights.sum())

    @cached_property
    def edges(self) -> tuple[Ints, Ints]:
        """Each edge's lower and higher end, in the order of the higher."""
        heads, tails = np.nonzero(np.tril(self.matrix))
        return tails, heads

    @cached_property
    def _numbers(self) -> Ints:
        tails, heads = self.edges
        numbers = np.full((self.n, self.n), -1)
        numbers[tails, heads] = numbers[heads, tails] = np.arange(len(tails))
        return numbers.ravel()

    def edge_numbers(self, a: Ints, b: Ints) -> Ints:
        numbers = self._numbers[a.astype(np.int64) * self.n + b]
        require(numbers >= 0, "an edge of a row is out of range")
        return numbers


def complete_cost(vertex_weights: Ints) -> int:
    """What every binary tree costs if each pair weighs π(i)π(j)."""
    pi = vertex_weights.tolist()
    return (sum(pi) ** 3 - sum(weight**3 for weight in pi)) // 3


def sparse_enough(cut: Ints, side_weight: Ints, vertex_weights: Ints, bound: int) -> Flags:
    """Density: below `bound`, an optimal root has cut / π(A)π(B) < bound / the complete cost."""
    one = side_weight.astype(object)
    other = int(vertex_weights.sum()) - one
    return np.asarray(cut.astype(object) * complete_cost(vertex_weights) < bound * one * other)


def connected_sides(links: Any, side: Flags, decided: int) -> Flags:
    """Whether both sides of each split are connected, if each may use the vertices undecided."""
    undecided = np.arange(len(links)) >= decided
    own = np.concatenate([side, ~side]) & ~undecided
    reached = newest = own & (own.cumsum(1) == 1)
    while newest.any():
        newest = (product(newest, links) > 0) & (own | undecided) & ~reached
        reached = reached | newest
    return np.asarray((reached | ~own).all(1).reshape(2, -1).all(0))


class Likeness(NamedTuple):
    """Vertex v is on no earlier side than `twin[v]`, if that is not −1, and on the same if `tied`.

    It is not split off alone if `dominant`.
    """

    twin: Ints
    tied: Flags
    dominant: Flags


def likeness(subset: VertexSet) -> Likeness:
    matrix, pi, vertices = subset.matrix, subset.vertex_weights, np.arange(subset.n)
    # u covers v if it is no heavier, and v's weight exceeds its own to no vertex but u.
    exceeded = np.array([(row < matrix).sum(1) for row in matrix])
    covers = (exceeded == (matrix > 0)) & (pi[:, None] <= pi)
    twins = covers & covers.T
    twin = np.where(np.tril(twins, -1), vertices, -1).max(1)
    # Heavy twins are at least as dense as any other pair at either.
    densest = (np.outer(matrix[vertices, twin], pi) >= matrix * pi[:, None]).all(1)
    tied = (twin >= 0) & densest
    # Where all are heavy twins, some have to part.
    tied[-1] &= not tied[1:].all()
    return Likeness(twin, tied, (covers & ~twins).any(1) & (subset.n > 2))
