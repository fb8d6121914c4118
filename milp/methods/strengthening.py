"""Valid rows from the rest of the product, for the models that can take them."""

import numpy as np
from scipy import sparse

from milp.formulations.base import LeafFormulation
from milp.kernels.block_bound import block_rows
from milp.linear import Rows

# A floating-point solver takes 1 − 1e-6 for 1, so it would misread rows with large factors.
LARGEST_FACTOR = 10_000


def pair_rows(formulation: LeafFormulation) -> Rows:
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
    return formulation.translated(Rows.at_least(matrix, [row.least for row in found]))
