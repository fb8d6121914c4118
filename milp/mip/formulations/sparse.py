"""z[e,k] = 1 when k lies under the lowest common ancestor of the edge e. See models/sparse.md."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from milp.core.arrays import Flags, Ints
from milp.mip.formulations import build
from milp.mip.formulations.base import LeafFormulation, Variables, names_of
from milp.mip.model import Constraints, Model


class Sparse(LeafFormulation):
    relaxation = True
    # Finding rows takes a table of n³ distances.
    max_vertices = 400

    @staticmethod
    def size(n: int, m: int) -> tuple[int, int]:
        """Rows are generated: about three for each variable are alive at a time."""
        return m * (n - 2), 3 * m * (n - 2)

    @cached_property
    def is_variable(self) -> Flags:
        """Over edges and vertices. The ends of an edge always lie under it."""
        vertices = np.arange(self.n)
        return (vertices != self.problem.tails[:, None]) & (vertices != self.problem.heads[:, None])

    def model(self) -> Model:
        paid = np.outer(self.problem.weights, self.problem.vertex_weights)
        costs = paid[self.is_variable]
        offset = self.problem.offset + int(paid[~self.is_variable].sum())
        return Model(costs, offset, Constraints.none(len(costs)))

    def loose_model(self) -> Model:
        """At most one edge of a triangle joins before the third vertex does."""
        n, tails, heads = self.n, self.problem.tails, self.problem.heads
        edge = np.full((n, n), -1)
        edge[tails, heads] = np.arange(self.problem.m)
        e, k = np.nonzero((edge[tails] >= 0) & (edge[heads] >= 0))
        i, j = tails[e], heads[e]
        columns = np.column_stack([e * n + k, edge[i, k] * n + j, edge[j, k] * n + i])
        triangles = Constraints.alike(self.is_variable.size, columns, 1, 2)
        return self.model().with_rows(self.translated(triangles))

    def translated(self, rows: Constraints) -> Constraints:
        kept = self.is_variable.ravel()
        return Constraints.at_least(rows.matrix[:, kept], rows.sides - rows.matrix @ ~kept)

    def joins_first(self, variable: Variables, i: int, j: int, k: int) -> tuple[Any, list[Any]]:
        return 1 - variable(f"z_{i}_{j}_{k}"), []

    def names(self) -> list[str]:
        e, k = np.nonzero(self.is_variable)
        return names_of("z", self.problem.tails[e], self.problem.heads[e], k)

    def on_grid(self, values: Ints) -> Ints:
        z = np.ones(self.is_variable.shape, np.int64)
        z[self.is_variable] = values
        return z

    def decode(self, values: Ints) -> Ints:
        return build.tree(self.n, self._joins(values))

    def missing_rows(self, values: Ints) -> Constraints:
        """Some edge of a tree that spans a set is cut where that set first splits."""
        conflicts = build.conflicts(self.n, self._joins(values))
        columns = [edge * self.n + k for conflict in conflicts for edge, k in conflict]
        starts = np.cumsum([0, *map(len, conflicts)])
        shape = len(conflicts), self.is_variable.size
        matrix = sparse.csr_array((np.ones(len(columns)), columns, starts), shape)
        return self.translated(Constraints.at_least(matrix, 1))

    def _joins(self, values: Ints) -> list[build.Join]:
        zeros = np.packbits(self.on_grid(values) == 0, axis=1, bitorder="little")
        ends = zip(self.problem.tails.tolist(), self.problem.heads.tolist(), strict=True)
        return [
            build.Join(edge, 1 << i | 1 << j, int.from_bytes(zeros[edge], "little"))
            for edge, (i, j) in enumerate(ends)
        ]
