"""x[ij|k] = 1 when i and j join before k does. See models/triplet.md."""

from functools import cached_property
from itertools import permutations
from math import comb, perm
from typing import Any

import numpy as np
from scipy import sparse

from milp.core.arrays import Ints
from milp.mip.formulations.base import (
    LeafFormulation,
    Variables,
    names_of,
    subsets,
    tree_from_sizes,
)
from milp.mip.model import Constraints, Model


class Triplet(LeafFormulation):
    shifted = False

    @staticmethod
    def size(n: int, m: int) -> tuple[int, int]:
        return 3 * comb(n, 3), comb(n, 3) + perm(n, 4)

    @cached_property
    def triplets(self) -> tuple[Ints, Ints, Ints]:
        """i < j and k of each variable. The three variables of a triple are neighbours."""
        i, j, k = subsets(self.n, 3)[:, [[0, 1, 2], [0, 2, 1], [1, 2, 0]]].reshape(-1, 3).T
        return i, j, k

    @cached_property
    def columns(self) -> Ints:
        """The variable x[ij|k] at [i, j, k], and -1 where two of them are the same."""
        i, j, k = self.triplets
        x = np.full((self.n,) * 3, -1, np.int32)
        x[i, j, k] = x[j, i, k] = np.arange(len(i))
        return x

    def loose_model(self) -> Model:
        i, j, k = self.triplets
        one_per_triple = Constraints.alike(
            len(i), np.arange(len(i)).reshape(-1, 3), 1, 1
        ).as_equations()
        problem = self.problem
        offset = problem.offset + problem.total_vertex_weight * int(problem.weights.sum())
        return Model(-problem.matrix()[i, j] * problem.vertex_weights[k], offset, one_per_triple)

    def model(self) -> Model:
        """x[ab|c] ≤ x[ab|d] + x[ad|c]: d is outside the cluster of a and b, or inside it."""
        loose, x = self.loose_model(), self.columns
        a, b, c, d = subsets(self.n, 4)[:, list(permutations(range(4)))].reshape(-1, 4).T
        columns = np.column_stack([x[a, b, d], x[a, d, c], x[a, b, c]])
        return loose.with_rows(Constraints.alike(loose.variables, columns, [1, 1, -1], 0))

    def translated(self, rows: Constraints) -> Constraints:
        """z[ij,k] = 1 − x[ij|k]."""
        x = self.columns[self.problem.tails, self.problem.heads].ravel()
        z = np.flatnonzero(x >= 0)
        to_x = sparse.csr_array((np.full(len(z), -1), (z, x[z])), (len(x), len(self.triplets[0])))
        return Constraints.at_least(rows.matrix @ to_x, rows.sides - rows.matrix.sum(axis=1))

    def joins_first(self, variable: Variables, i: int, j: int, k: int) -> tuple[Any, list[Any]]:
        return variable(f"x_{i}_{j}_{k}"), []

    def names(self) -> list[str]:
        return names_of("x", *self.triplets)

    def decode(self, values: Ints) -> Ints:
        i, j, _ = self.triplets
        outside = np.zeros((self.n, self.n), np.int64)
        np.add.at(outside, (i, j), values)
        return tree_from_sizes(self.n, self.n - outside[np.triu_indices(self.n, 1)])
