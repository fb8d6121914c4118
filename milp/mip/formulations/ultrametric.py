"""u[ij,t] = 1 when lca(i, j) has more than t leaves. See models/ultrametric.md."""

from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from milp.core.arrays import Ints
from milp.mip.formulations.base import Formulation, Variables, names_of, subsets, tree_from_sizes
from milp.mip.model import Constraints, Model


class Ultrametric(Formulation):
    takes_vertex_weights = False

    @staticmethod
    def size(n: int, m: int) -> tuple[int, int]:
        levels = max(n - 2, 0)
        nested = comb(n, 2) * max(levels - 1, 0)
        return comb(n, 2) * levels, nested + (3 * comb(n, 3) + n) * levels

    @cached_property
    def levels(self) -> Ints:
        """Every pair has more than one leaf under it, so t = 1 needs no variable."""
        return np.arange(2, self.n)

    @cached_property
    def indices(self) -> tuple[Ints, Ints, Ints]:
        """i < j and t of each variable."""
        pairs = subsets(self.n, 2)
        i, j = pairs.repeat(len(self.levels), axis=0).T
        return i, j, np.tile(self.levels, len(pairs))

    def model(self) -> Model:
        i, j, t = self.indices
        u = np.zeros((self.n, self.n, len(self.levels)), np.int32)
        u[i, j, t - 2] = u[j, i, t - 2] = np.arange(len(i))
        rows = self._nested(len(i)) + self._triangles(u, len(i)) + self._spreading(u, len(i))
        offset = self.problem.offset + 2 * int(self.problem.weights.sum())
        return Model(self.problem.matrix()[i, j], offset, rows)

    def _nested(self, variables: int) -> Constraints:
        """u[ij,t] ≥ u[ij,t+1]."""
        lower = np.flatnonzero(self.indices[2] < self.n - 1)
        return Constraints.alike(variables, np.column_stack([lower, lower + 1]), [1, -1], 0)

    def _triangles(self, u: Ints, variables: int) -> Constraints:
        """u[ab,t] ≤ u[ac,t] + u[bc,t]: the clusters of at most t leaves form a partition."""
        a, b, c = subsets(self.n, 3)[:, [[0, 1, 2], [0, 2, 1], [1, 2, 0]]].reshape(-1, 3).T
        columns = np.stack([u[a, c], u[b, c], u[a, b]], axis=-1).reshape(-1, 3)
        return Constraints.alike(variables, columns, [1, 1, -1], 0)

    def _spreading(self, u: Ints, variables: int) -> Constraints:
        """Σ_j u[ij,t] ≥ n − t: no part of that partition has more than t leaves."""
        n, levels = self.n, len(self.levels)
        others = u[~np.eye(n, dtype=bool)].reshape(n, n - 1, levels)
        columns = others.transpose(0, 2, 1).reshape(n * levels, n - 1)
        return Constraints.alike(variables, columns, 1, np.tile(n - self.levels, n))

    def required_rows(self) -> Constraints:
        """u[ij,t] = 0 where t is the size of the cluster."""
        i, j, t = self.indices
        size = np.zeros((self.n, self.n), np.int64)
        for a, b, cluster in self.required_joins():
            size[a, b] = len(cluster)
        return Constraints.alike(len(t), np.flatnonzero(size[i, j] == t).reshape(-1, 1), -1, 0)

    def joins_first(self, variable: Variables, i: int, j: int, k: int) -> tuple[Any, list[Any]]:
        """An added variable, which at 1 puts fewer leaves under lca(i, j) than under lca(i, k)."""
        joins = variable(f"y_{i}_{j}_{k}")
        near, far = (
            sum(variable(f"u_{min(pair)}_{max(pair)}_{t}") for t in self.levels)
            for pair in ((i, j), (i, k))
        )
        return joins, [far - near >= 1 - (self.n - 1) * (1 - joins)]

    def names(self) -> list[str]:
        return names_of("u", *self.indices)

    def decode(self, values: Ints) -> Ints:
        by_pair = values.reshape(comb(self.n, 2), len(self.levels))
        return tree_from_sizes(self.n, 2 + by_pair.sum(axis=1))
