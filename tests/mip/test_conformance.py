"""One suite for every model on every back end, against the plain recurrence."""

import itertools

import numpy as np
import oracles
import pytest

import milp
from milp.mip.backends import SOLVERS, running
from milp.mip.formulations import MODELS

PAIRINGS = list(itertools.product(MODELS, SOLVERS))
every_pairing = pytest.mark.parametrize(("model", "solver"), PAIRINGS)


def solved(matrix, model, solver, **options):
    options = {"threads": 1, "time_limit": 600, "maximize": False, **options}
    return milp.solve(oracles.instance_of(matrix), model=model, solver=solver, **options)


def assert_optimal(result, matrix):
    best = oracles.optimum(matrix, result.sense == "maximize")
    assert result.status == "optimal"
    assert result.cost == pytest.approx(best, rel=1e-9, abs=0)
    sign = 1 if result.sense == "minimize" else -1
    assert all(sign * (point.bound - best) <= 1e-13 * abs(best) for point in result.history)


@every_pairing
@pytest.mark.parametrize("kind", oracles.WEIGHT_KINDS)
@pytest.mark.parametrize("maximize", [False, True])
def test_the_solver_finds_and_proves_the_optimum(model, solver, kind, maximize):
    seed = 10 * PAIRINGS.index((model, solver)) + 2 * oracles.WEIGHT_KINDS.index(kind) + maximize
    matrix = oracles.random_matrix(seed, 5 if model == "ultrametric" else 6, kind)
    result = solved(matrix, model, solver, maximize=maximize, warm_start=seed % 3 == 0)
    assert_optimal(result, matrix)
    assert result.method == f"{model}/{solver}"


@every_pairing
def test_a_plain_run_proves_the_optimum_unaided(model, solver, monkeypatch):
    monkeypatch.setattr("milp.methods.milp._assist", None)
    seed = PAIRINGS.index((model, solver))
    kind = oracles.WEIGHT_KINDS[seed % len(oracles.WEIGHT_KINDS)]
    matrix = oracles.random_matrix(seed, 5 if model == "ultrametric" else 6, kind, 0.7)
    result = solved(matrix, model, solver, plain=True, maximize=seed % 4 == 1)
    assert_optimal(result, matrix)
    assert (result.evidence, result.details["assisted"]) == ("outside solver", False)
    sign = 1 if result.sense == "minimize" else -1
    assert sign * result.history[0].bound <= sign * result.details["root_bound"]
    assert sign * result.details["root_bound"] <= sign * result.bound


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_weak_model_is_branched_on_and_a_strong_one_is_not(solver):
    graph = {"data": "gnp:6:0.5:1", "solver": solver, "threads": 1, "time_limit": 600}
    weak, strong = (milp.solve(**graph, model=name) for name in ("ultrametric", "sparse"))
    assert weak.details["assisted"] and weak.details["nodes"] > 0
    assert weak.history[0].bound < weak.details["root_bound"] <= strong.details["root_bound"] == 36


@pytest.mark.parametrize("model", ["triplet", "sparse"])
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("required", [(), [{0, 3, 4}]])
def test_vertex_weights_and_required_clusters(model, solver, required):
    seed = PAIRINGS.index((model, solver))
    kind = oracles.VERTEX_WEIGHT_KINDS[seed % len(oracles.VERTEX_WEIGHT_KINDS)]
    matrix, maximize = oracles.random_matrix(seed, 6, "integer", 0.7), seed % 3 == 0
    pi = oracles.random_vertex_weights(seed, 6, kind)
    options = {"maximize": maximize, "plain": seed % 2 == 0, "warm_start": False, "threads": 1}
    result = milp.solve(
        oracles.instance_of(matrix, pi, required), model=model, solver=solver, **options
    )
    assert result.status == "optimal"
    assert result.cost == pytest.approx(oracles.optimum(matrix, maximize, pi, required), rel=1e-9)


def test_the_ultrametric_model_refuses_vertex_weights():
    graph = oracles.instance_of(oracles.random_matrix(0, 5, "integer", 1), [1, 2, 3, 4, 5])
    with pytest.raises(milp.InputError, match=r"no vertex weights.*use --model triplet"):
        milp.solve(graph, model="ultrametric")


@every_pairing
def test_graphs_too_small_for_some_rows(model, solver):
    for n, density in itertools.product((1, 2, 3), (0, 0.6, 1)):
        matrix = oracles.random_matrix(n, n, "negative", density)
        assert_optimal(solved(matrix, model, solver, warm_start=False), matrix)


@every_pairing
@pytest.mark.parametrize("kind", ["integer", "real"])
def test_scaling_the_weights_scales_the_answer(model, solver, kind):
    matrix = oracles.random_matrix(3, 5, kind, 0.8)
    for scale in (1e-9, 1e9):
        assert_optimal(solved(matrix * scale, model, solver, warm_start=False), matrix * scale)


@every_pairing
@pytest.mark.parametrize("plain", [False, True])
def test_near_ties_among_huge_integers_are_settled_exactly(model, solver, plain):
    heavy = oracles.random_matrix(4, 5, "unweighted", 0.6)
    matrix = heavy * 2.0**42 + oracles.random_matrix(5, 5, "integer", 1) % 3
    result = solved(matrix, model, solver, warm_start=False, plain=plain)
    assert (result.cost, result.bound) == (oracles.optimum(matrix),) * 2


@pytest.mark.parametrize("solver", SOLVERS)
def test_costs_that_are_nearly_multiples_of_a_large_number_hide_no_better_tree(solver):
    star = np.zeros((4, 4))
    star[0, 1:] = star[1:, 0] = 10**12 + np.array([4, 4, 1])
    result = solved(star, "sparse", solver, warm_start=False, start="(0,((1,3),2));")
    assert (result.cost, result.bound) == (oracles.optimum(star),) * 2


def test_gurobi_finds_a_tree_just_below_the_cutoff_among_large_costs():
    matrix = np.zeros((6, 6))
    edges = [0, 0, 0, 1, 1, 2, 3, 3], [2, 3, 5, 3, 4, 5, 4, 5]
    matrix[edges] = 10**11 + np.array([1, 0, 0, 3, 4, 4, 1, 4])
    options = {"plain": True, "start": "(((3,1),5),((0,4),2));"}
    result = solved(matrix + matrix.T, "triplet", "gurobi", **options)
    assert (result.cost, result.bound) == (oracles.optimum(matrix + matrix.T),) * 2


def test_optional_rows_keep_a_small_model_within_gurobis_licence():
    matrix = oracles.random_matrix(525, 9, "unweighted", 0.6)
    assert_optimal(solved(matrix, "sparse", "gurobi", warm_start=False), matrix)


def test_cbc_proves_a_model_that_it_finds_infeasible_before_it_searches():
    matrix = np.zeros((4, 4))
    matrix[[0, 0, 0, 1, 2], [1, 2, 3, 2, 3]] = 10**10 + np.array([0, 0, 2, 1, 0])
    result = solved(matrix + matrix.T, "sparse", "cbc")
    assert (result.cost, result.bound) == (oracles.optimum(matrix + matrix.T),) * 2


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_solver_in_its_own_process_gives_the_same(solver, monkeypatch):
    monkeypatch.setattr(running, "SMALL_TASK", 0)
    matrix = oracles.random_matrix(1, 6, "integer", 0.7)
    result = solved(matrix, "triplet", solver, warm_start=False, threads=2)
    assert_optimal(result, matrix)
    assert result.evidence == "outside solver"
    assert (result.details["variables"], result.details["rows"]) == (60, 380)


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_integer_point_that_is_no_tree_is_cut_off(solver):
    matrix = np.zeros((7, 7))
    for u, v in ["01", "02", "03", "04", "15", "25", "34", "35", "46", "56"]:
        matrix[int(u), int(v)] = matrix[int(v), int(u)] = 1
    assert_optimal(solved(matrix, "sparse", solver, warm_start=False), matrix)


@pytest.mark.parametrize("model", ["triplet", "sparse"])
@pytest.mark.parametrize("solver", SOLVERS)
def test_pair_rows_let_the_solver_prove_prisms(model, solver):
    # Gurobi's own licence is too small for three.
    prisms, best = ("prisms:2", 192) if solver == "gurobi" else ("prisms:3", 432)
    result = milp.solve(prisms, model=model, solver=solver, threads=1, time_limit=600)
    assert (result.cost, result.bound, result.evidence) == (best, best, "outside solver")


@pytest.mark.parametrize("choice", [{"solver": "glpk"}, {"model": "../base"}])
def test_an_unknown_name_lists_the_known_ones(choice):
    with pytest.raises(milp.InputError, match="choose from"):
        milp.solve("prisms:1", **choice)
