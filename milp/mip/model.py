"""A solver-neutral integer program: binary variables, and integers everywhere else."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from milp.core.arrays import Flags, Ints

_ROWS_AT_ONCE = 50_000

# Columns, factors, side, and whether it is an equation.
ListedRow = tuple[list[int], list[int], int, bool]


@dataclass(frozen=True, eq=False)
class Constraints:
    """`matrix @ x >= sides`, with equality where `equal` is set."""

    matrix: sparse.csr_array
    sides: Ints
    equal: Flags

    @classmethod
    def at_least(cls, matrix: Any, sides: Any) -> "Constraints":
        matrix = sparse.csr_array(matrix, dtype=np.int64)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        count = matrix.shape[0]
        return cls(matrix, np.broadcast_to(sides, count).astype(np.int64), np.zeros(count, bool))

    @classmethod
    def alike(cls, variables: int, columns: Ints, factors: Any, sides: Any) -> "Constraints":
        """One row for each line of `columns`, all with the same factors."""
        count, width = columns.shape
        data = np.broadcast_to(factors, columns.shape).flatten()
        starts = np.arange(count + 1) * width
        matrix = sparse.csr_array((data, columns.flatten(), starts), (count, variables))
        return cls.at_least(matrix, sides)

    @classmethod
    def none(cls, variables: int) -> "Constraints":
        return cls.at_least(sparse.csr_array((0, variables)), 0)

    def as_equations(self) -> "Constraints":
        return replace(self, equal=np.ones(len(self), bool))

    def widened(self, variables: int) -> "Constraints":
        """The same rows, in a model with further variables after their own."""
        parts = self.matrix.data, self.matrix.indices, self.matrix.indptr
        return replace(self, matrix=sparse.csr_array(parts, (len(self), variables)))

    def __len__(self) -> int:
        return len(self.sides)

    def __add__(self, other: "Constraints") -> "Constraints":
        if not len(other):
            return self
        return Constraints(
            sparse.vstack([self.matrix, other.matrix], "csr"),
            np.concatenate([self.sides, other.sides]),
            np.concatenate([self.equal, other.equal]),
        )

    def __getitem__(self, chosen: Flags | Ints | slice) -> "Constraints":
        return Constraints(self.matrix[chosen], self.sides[chosen], self.equal[chosen])

    def distinct(self) -> "Constraints":
        """Without repeated inequalities, as told by a random fingerprint of each."""
        fingerprint = self.matrix @ np.random.default_rng(0).integers(
            2**50, size=self.matrix.shape[1]
        )
        return self[np.sort(np.unique(fingerprint + self.sides, return_index=True)[1])]

    def violated_by(self, values: Ints) -> Flags:
        slack = self.matrix @ values - self.sides
        return (slack < 0) | (self.equal & (slack > 0))

    def listed(self) -> Iterator[ListedRow]:
        """Each row as plain Python values."""
        for first in range(0, len(self), _ROWS_AT_ONCE):
            part = self[first : first + _ROWS_AT_ONCE]
            columns, factors = part.matrix.indices.tolist(), part.matrix.data.tolist()
            spans = pairwise(part.matrix.indptr.tolist())
            sides = zip(part.sides.tolist(), part.equal.tolist(), strict=True)
            for (start, end), (side, equal) in zip(spans, sides, strict=True):
                yield columns[start:end], factors[start:end], side, equal


@dataclass(frozen=True, eq=False)
class Model:
    """Minimize `offset + costs @ x` over the binary x that meet the rows."""

    costs: Ints
    offset: int
    rows: Constraints

    @property
    def variables(self) -> int:
        return len(self.costs)

    def objective(self, values: Ints | Flags) -> int:
        return self.offset + int(self.costs @ values)

    def with_rows(self, rows: Constraints) -> "Model":
        return replace(self, rows=self.rows + rows)

    def restricted(self, free: Flags, values: Ints) -> "Model":
        """The model over the free variables, with the others at their `values`."""
        if free.all():
            return self
        fixed = np.where(free, 0, values)
        matrix = self.rows.matrix[:, free]
        rows = Constraints(matrix, self.rows.sides - self.rows.matrix @ fixed, self.rows.equal)
        can_fail = rows.equal | (matrix.minimum(0).sum(axis=1) < rows.sides)
        return Model(self.costs[free], self.objective(fixed), rows[can_fail])

    def better_than(self, values: Ints) -> "Model":
        """Keep every solution with a lower objective than `values`, and cut off all like it.

        The rows stay free of the costs, however large these are. Among the variables that share
        a cost, a better solution has a better count somewhere: an added variable marks where.
        """
        used = np.flatnonzero(self.costs)
        distinct, group = np.unique(self.costs[used], return_inverse=True)
        shape = len(distinct), self.variables
        gains = sparse.csr_array((-np.sign(self.costs[used]), (group, used)), shape)
        least = gains.minimum(0).sum(axis=1)
        wanted = gains @ np.pad(values, (0, self.variables - len(values))) + 1
        marks = sparse.diags_array(least - wanted, dtype=np.int64)
        some_mark = sparse.csr_array(np.ones((1, len(distinct)), np.int64))
        matrix = sparse.block_array([[self.rows.matrix, None], [gains, marks], [None, some_mark]])
        rows = Constraints(
            sparse.csr_array(matrix),
            np.concatenate([self.rows.sides, least, [1]]),
            np.pad(self.rows.equal, (0, len(distinct) + 1)),
        )
        return Model(np.pad(self.costs, (0, len(distinct))), self.offset, rows)
