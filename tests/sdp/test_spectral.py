"""The spectral bound and its rule in the checker."""

import networkx as nx
import numpy as np
import pytest
from oracles import WEIGHT_KINDS, instance_of, optimum, random_matrix

from milp.check import rules
from milp.check.common import Arrays, Graph, Refusal
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.runtime.run import Run
from milp.sdp.spectral import raise_spectral_bound


def bounded(matrix, sense="minimize", weights=None, threads=1):
    problem, units = integer_problem(instance_of(matrix, weights), sense)
    run = Run(problem, units, Options())
    raise_spectral_bound(run, threads)
    return run, Graph(problem.n, problem.tails, problem.heads, problem.weights)


def checked(graph, **arrays):
    arrays = {name: np.array(values, np.int64) for name, values in arrays.items()}
    return rules.lower_bound("spectral", graph, Arrays(arrays))


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_the_bound_holds_and_the_checker_finds_the_same(kind):
    proofs = 0
    for seed in range(24):
        matrix, maximize = random_matrix(seed, 4 + seed % 8, kind), seed % 2 == 1
        run, graph = bounded(matrix, "maximize" if maximize else "minimize", threads=1 + seed % 3)
        sign, best = -1 if maximize else 1, optimum(matrix, maximize)
        assert sign * run.units.bound_to_user(run.bound) <= sign * best + 1e-9 * abs(best)
        if run.proof:
            assert checked(graph, **run.proof()[1]) == run.bound
            proofs += 1
    assert proofs > 12


@pytest.mark.parametrize("graph", [nx.paley_graph(101), nx.hoffman_singleton_graph()])
def test_it_reaches_the_bound_of_the_second_eigenvalue(graph):
    matrix = nx.to_numpy_array(nx.Graph(graph), weight=None)
    second = np.linalg.eigvalsh(np.diag(matrix.sum(1)) - matrix)[1]
    run, graph = bounded(matrix)
    assert checked(graph, **run.proof()[1]) == run.bound >= second * (len(matrix) ** 2 - 1) / 3 - 1


def test_vertex_weights_are_passed_over_and_refused():
    matrix = random_matrix(0, 6, density=0.8)
    run, graph = bounded(matrix, weights=np.arange(1, 7))
    assert run.proof is None
    weighted = Graph(6, graph.tails, graph.heads, graph.weights, np.arange(1, 7))
    with pytest.raises(Refusal, match="vertex weights"):
        checked(weighted, exponent=[0], factor=[])


def test_no_factor_proves_too_much():
    rng = np.random.default_rng(0)
    for seed in range(40):
        matrix = random_matrix(seed, 7, "integer", 0.8)
        run, graph = bounded(matrix)
        own, best = run.proof()[1], optimum(matrix) / run.units.unit
        factor = own["factor"] * rng.uniform(0.5, 2) + rng.normal(0, 1e5, len(own["factor"]))
        assert checked(graph, exponent=own["exponent"] + seed % 3 - 1, factor=factor) <= best
        assert checked(graph, exponent=[seed % 5 - 2], factor=rng.integers(-2, 3, 12)) <= best


@pytest.mark.parametrize(
    ("arrays", "reason"),
    [
        ({"exponent": [], "factor": []}, "wrong length"),
        ({"exponent": [2**40], "factor": []}, "out of range"),
        ({"exponent": [60], "factor": []}, "too large"),
        ({"exponent": [0], "factor": [1] * 7}, "wrong length"),
        ({"exponent": [0], "factor": [1] * 35}, "too long"),
        ({"exponent": [0], "factor": [-(2**63)] * 5}, "out of range"),
        ({"exponent": [0], "factor": [2**25] * 5}, "out of range"),
    ],
)
def test_forged_proofs_are_refused(arrays, reason):
    with pytest.raises(Refusal, match=reason):
        checked(bounded(random_matrix(0, 6, density=0.8))[1], **arrays)
