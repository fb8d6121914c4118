"""Valid rows from the rest of the product, for the models that can take them."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from milp.blocks.pair_bound import block_rows
from milp.core.arrays import Flags, Ints
from milp.mip.formulations.base import Formulation, LeafFormulation
from milp.mip.formulations.sparse import Sparse
from milp.mip.model import Constraints
from milp.runtime.run import Run

if TYPE_CHECKING:
    from milp.lp.dual import Inequalities

# A floating-point solver takes 1 − 1e-6 for 1, so it would misread rows with large factors.
LARGEST_FACTOR = 10_000
# More nearby rows slow each LP down by more than they save in branching.
NEARBY_ROWS = 2000
ROUNDINGS = 30
# In choosing nearby rows, a term weighs as much as this slack.
TERM_PENALTY = 0.1


def pair_rows(formulation: LeafFormulation) -> Constraints:
    """The pair bound, if the graph falls into small blocks: a row for each two of them."""
    n, m = formulation.n, formulation.problem.m
    found = [
        row
        for row in block_rows(formulation.problem)
        if np.abs(row.coefficients).max() <= LARGEST_FACTOR
    ]
    matrix = sparse.lil_array((len(found), m * n), dtype=np.int64)
    for index, row in enumerate(found):
        matrix[index, row.edges * n + row.leaves] = row.coefficients
    return formulation.translated(Constraints.at_least(matrix, [row.least for row in found]))


def root_of(run: Run, formulation: Formulation, seconds: float) -> "Root | None":
    """None for a model that comes with all its rows."""
    if isinstance(formulation, Sparse) and formulation.is_variable.any():
        return Root(run, formulation, seconds)
    return None


class Root:
    """The sparse model's LP, solved by the product's own rounds of separation."""

    def __init__(self, run: Run, formulation: Sparse, seconds: float) -> None:
        from milp.mip.root import RootRelaxation

        self._run, self._formulation = run, formulation
        self._lp = RootRelaxation(run, formulation.problem, seconds)
        self.bound, self.variables = self._lp.bound, int(formulation.is_variable.sum())
        self.rows = self._translated(self._lp.rows)

    def fixed(self, cost: int) -> tuple[Flags, Ints]:
        """Which variables are free in trees of at most this cost, and the others' values."""
        lp, formulation = self._lp, self._formulation
        room = lp.scale * (cost - formulation.problem.offset) - lp.value
        reduced = lp.reduced[formulation.is_variable]
        return np.abs(reduced) <= room, (reduced < 0).astype(np.int64)

    def violated_rows(self, values: Ints) -> Constraints:
        z = self._formulation.on_grid(values).astype(np.float32)
        return self._translated(self._lp.violated_rows(z))

    def wider_rows(self, most: int = NEARBY_ROWS) -> Constraints:
        """With short rows that cut off roundings of the LP's solution, and are nearly tight there.

        The LP's own rows hold the bound at one point only, and give way as a solver branches.
        """
        z = self._lp.z[self._formulation.is_variable]
        rng = np.random.default_rng(self._run.options.seed)
        rows = Constraints.none(len(z))
        for _ in range(ROUNDINGS):
            if self._run.over:
                break
            rounded = (z > rng.random(len(z))).astype(np.int64)
            rows = (rows + self.violated_rows(rounded)).distinct()
            looseness = rows.matrix @ z - rows.sides + TERM_PENALTY * np.diff(rows.matrix.indptr)
            rows = rows[np.argsort(looseness, kind="stable")[:most]]
        return (self.rows + rows).distinct()

    def _translated(self, found: "Inequalities") -> Constraints:
        shape = len(found.least), self._formulation.is_variable.size
        matrix = sparse.csr_array((found.coefficient, found.column, found.start), shape, copy=True)
        return self._formulation.translated(Constraints.at_least(matrix, found.least))
