import math

import numpy as np
import pytest
from oracles import WEIGHT_KINDS, instance_of, optimum, random_matrix, random_vertex_weights

import milp
from milp.bounds import flows
from milp.check import flows as flow_rule
from milp.check.common import Arrays, Graph, Refusal
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.generators import builtin
from milp.runtime.run import Run

PATH = Graph(4, np.array([0, 1, 2]), np.array([1, 2, 3]), np.array([1, 1, 1]))
# Vertex 1 feeds the other three. At scale 2 that fits, and gives cut(t) ≥ (4 − t) / 2.
PATH_PROOF = {
    "scales": [2],
    "counts": [1],
    "amounts": [1],
    "sizes": [3],
    "edges": [0, 1, 2],
    "flows": [-1, 2, 1],
}


def certifying_run(instance, sense="minimize"):
    return Run(*integer_problem(instance, sense), Options(time_limit=math.inf, certify=True))


def graph_of(run):
    problem = run.problem
    return Graph(problem.n, problem.tails, problem.heads, problem.weights, problem.vertex_weights)


def arrays(proof):
    return Arrays({name: np.array(values, np.int64) for name, values in proof.items()})


def packed(run, work=50_000):
    bound = flows.FlowBound(run)
    for _ in range(3):
        bound.sweep(work, math.inf)
    return run


def small_cases():
    kinds = ("unit", "few", "integer", "decimal", "skewed", "real", "unit")
    for seed in range(175):
        matrix = random_matrix(seed, 3 + seed % 9, WEIGHT_KINDS[seed % 5])
        run = certifying_run(
            instance_of(matrix, random_vertex_weights(seed, len(matrix), kinds[seed % 7])),
            "maximize" if seed % 3 == 0 else "minimize",
        )
        if run.problem.m:
            # With no tree to meet, the run does not end before the bound is complete.
            run.cost, run.stop_reason = 2**62, None
            yield run, optimum(run.problem.matrix(), False, run.problem.vertex_weights)


def test_flow_bounds_are_checked_and_never_pass_the_optimum():
    proved = 0
    for run, best in small_cases():
        if run.problem.weights.max() > 0 and packed(run).proof:
            proved += 1
            assert flow_rule.lower_bound(graph_of(run), arrays(run.proof()[1])) == run.bound
            assert run.bound <= best + 1e-12 * abs(best)
    assert proved > 50


@pytest.mark.parametrize("name, best", [("karate", 853), ("lesmis-weighted", 10212)])
def test_flows_reach_well_over_half_of_the_optimum(name, best):
    assert 0.6 * best < packed(certifying_run(builtin(name)), 1_000_000).bound <= best


def test_flows_are_as_strong_with_degrees_as_weights():
    graph = milp.load("karate", vertex_weights="degree")
    best = milp.solve(graph, threads=1).cost
    assert 0.7 * best < packed(certifying_run(graph), 1_000_000).bound <= best


def test_a_full_certificate_stays_within_the_checkers_limit(monkeypatch):
    monkeypatch.setattr(flows, "ARC_LIMIT", 2000)
    run = packed(certifying_run(builtin("lesmis")), 1_000_000)
    proof = arrays(run.proof()[1])
    assert 1000 < proof.length("flows") <= 2000
    assert flow_rule.lower_bound(graph_of(run), proof) == run.bound


def test_the_flow_rule_on_a_path():
    assert flow_rule.lower_bound(PATH, arrays(PATH_PROOF)) == 6 + 1 + 1


def test_load_past_the_capacity_is_charged():
    assert flow_rule.lower_bound(PATH, arrays(PATH_PROOF | {"scales": [1]})) == 6 + 1
    repelling = Graph(4, PATH.tails, PATH.heads, np.array([1, -1, 1]))
    assert flow_rule.lower_bound(repelling, arrays(PATH_PROOF)) == 2 - 4 + 2


@pytest.mark.parametrize(
    "forgery, complaint",
    [
        ({"flows": [-2, 2, 1]}, "than its mass"),
        ({"flows": [1, 0, 1]}, "one source"),
        ({"flows": [0, 0, 0]}, "one source"),
        ({"edges": [0, 0, 0], "flows": [1, 1, 1]}, "than its mass"),
        ({"flows": [-1, 2, -(2**63)]}, "a flow"),
        ({"edges": [0, 1, -1]}, "an edge"),
        ({"edges": [0, 1, 3]}, "an edge"),
        ({"amounts": [-1]}, "an amount"),
        ({"amounts": [2**61]}, "too large"),
        ({"scales": [0]}, "a scale"),
        ({"scales": [2, 2]}, "wrong length"),
        ({"scales": [2] * 65, "counts": [1] * 65}, "too long"),
        ({"counts": [2]}, "wrong length"),
        ({"counts": [0]}, "number of flows"),
        ({"sizes": [2], "flows": [-1, 1, 1]}, "fill their flows"),
        ({"grain": [2]}, "a flow|its mass"),
        ({"caps": [0]}, "a cap"),
        ({"edge_steps": [0, 1, 2]}, "an edge"),
        ({"sizes": [-3]}, "number of arcs"),
    ],
)
def test_forged_flows_are_refused(forgery, complaint):
    with pytest.raises(Refusal, match=complaint):
        flow_rule.lower_bound(PATH, arrays(PATH_PROOF | forgery))


@pytest.mark.parametrize("pi", [[1] * 7, [9, 2, 2, 2, 3, 3, 3]])
def test_no_mutation_of_a_tight_proof_passes_the_optimum(pi):
    rng, outcomes = np.random.default_rng(0), set()
    run = certifying_run(milp.load("star:7", vertex_weights=pi))
    run.cost = 2**62
    proof, best = packed(run, 500).proof()[1], optimum(run.problem.matrix(), False, pi)
    assert run.bound > 0.85 * best
    for _ in range(800):
        mutant = arrays(proof).sources
        for name in rng.choice(list(mutant), rng.integers(1, 3)):
            at = rng.integers(len(mutant[name]))
            old = int(mutant[name][at])
            mutant[name][at] = rng.choice([old + 1, old - 1, -old, old // 3, 0, 1, 2**58])
        try:
            assert flow_rule.lower_bound(graph_of(run), Arrays(mutant)) <= best
            outcomes.add("accepted")
        except Refusal:
            outcomes.add("refused")
    assert outcomes == {"accepted", "refused"}


@pytest.mark.parametrize(
    "name, maximize, gap",
    [("grid:20:20", False, 0.6), ("similarity:150:1", False, 0.3), ("similarity:150:1", True, 0.3)],
)
def test_the_heuristics_bound_is_certified(name, maximize, gap):
    result = milp.certify(name, method="heuristic", maximize=maximize, gap=gap)
    assert (result.evidence, result.stop_reason) == ("checked certificate", "gap")
