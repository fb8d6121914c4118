"""The exact methods with vertex weights, against the plain recurrence and the checker."""

import numpy as np
import pytest
from oracles import WEIGHT_KINDS, instance_of, optimum, random_matrix, random_vertex_weights
from shapes import SHAPES, shuffled

import milp

KINDS = ("few", "integer", "decimal", "skewed")


def assert_solves(solve, matrix, weights, maximize, **options):
    result = solve(instance_of(matrix, weights), maximize=maximize, threads=1, **options)
    true = pytest.approx(optimum(matrix, maximize, weights), rel=1e-9)
    assert result.cost == true and result.bound == true
    return result


@pytest.mark.parametrize("method", ["branch", "subsets"])
@pytest.mark.parametrize("kind", KINDS)
def test_seeded_graphs(small_tables, kind, method):
    for seed in range(30):
        n, edges = 3 + seed % 11, "integer" if kind == "skewed" else WEIGHT_KINDS[seed % 5]
        graph = random_matrix(seed, n, edges), random_vertex_weights(seed, n, kind)
        solve = milp.certify if seed % 3 == 0 else milp.solve
        maximize = seed % 2 == 1 and kind != "skewed"
        assert_solves(solve, *graph, maximize, method=method, warm_start=seed % 4 == 3)


@pytest.mark.parametrize("shape", SHAPES)
def test_graphs_that_trigger_the_reductions(weak_duals, shape):
    """Weights that follow the degrees keep twins twins. The others make some dominate."""
    sets = 0
    for seed in range(12):
        matrix = shuffled(shape, seed)[:10, :10]
        weights = 1 + matrix.sum(1) % 3 if seed % 2 else random_vertex_weights(seed, 10, "few")
        options = {"method": "branch", "warm_start": False}
        result = assert_solves(milp.certify, matrix, weights, seed % 4 == 3, **options)
        sets += result.details.get("sets", 0)
    assert sets > 30


def test_sets_that_differ_only_in_vertex_weights_share_no_record():
    matrix = np.kron(np.eye(2), np.eye(4, k=1) + np.eye(4, k=-1))
    assert_solves(milp.certify, matrix, [1, 1, 1, 1, 5, 1, 1, 9], False, method="subsets")
