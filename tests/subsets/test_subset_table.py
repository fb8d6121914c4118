"""The table's bounds and its density test, subset by subset, against plain arithmetic."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from oracles import optimum, random_matrix, random_vertex_weights

from milp.subsets.fill import fill_table
from milp.subsets.splits import scratch_space, sparse_splits

N, EXACT_SIZE = 9, 4
KINDS = ["unit", "integer", "skewed"]


def filled(seed, kind):
    matrix = random_matrix(seed, N, "integer", 0.6).astype(np.int64)
    weights = random_vertex_weights(seed, N, kind).astype(np.int64)
    cells = np.empty(2 << N, np.int64)
    for first in range(0, 1 << N, 64):
        fill_table(matrix, weights, EXACT_SIZE, cells, first, first + 64)
    return matrix, weights, cells


def members(mask):
    return [v for v in range(N) if mask >> v & 1]


@pytest.mark.parametrize("kind", KINDS)
def test_each_bound_is_the_average_of_smaller_ones_and_holds(kind):
    matrix, weights, cells = filled(0, kind)
    bounds = (cells[::2] // 2).tolist()
    for mask in range(1, 1 << N):
        own = members(mask)
        inner, size = matrix[np.ix_(own, own)], len(own)
        best = optimum(inner, False, weights[own])
        if size <= EXACT_SIZE:
            assert bounds[mask] == best
        else:
            total = sum(bounds[mask ^ 1 << v] for v in own) - int(inner.sum(1) @ weights[own])
            assert bounds[mask] == -(-total // (size - 3)) <= best


@pytest.mark.parametrize("kind", KINDS)
def test_floats_drop_no_split_that_the_exact_density_test_keeps(kind):
    whole, parts, dropped = (1 << N) - 1, np.empty(1 << N, np.int32), 0
    for seed, excess in itertools.product(range(4), (1, 1.02, 3)):
        matrix, weights, cells = filled(seed, kind)
        cells[::2] = 0
        pi, cutoff = weights.tolist(), int(excess * optimum(matrix, False, weights)) + 1
        density = Fraction(3 * cutoff, sum(pi) ** 3 - sum(weight**3 for weight in pi))
        count = sparse_splits(matrix, weights, cells, whole, cutoff, parts, 0, scratch_space())
        for part in set(range(1, 1 << N - 1)) - set(parts[:count].tolist()):
            cut = int(matrix[np.ix_(members(part), members(whole ^ part))].sum())
            side = sum(pi[v] for v in members(part))
            assert cut >= density * side * (sum(pi) - side) or sum(pi) * cut >= cutoff
            dropped += 1
    assert dropped > 100
