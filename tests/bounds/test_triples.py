import itertools
import math

import numpy as np
import pytest
from oracles import (
    VERTEX_WEIGHT_KINDS,
    WEIGHT_KINDS,
    instance_of,
    optimum,
    random_matrix,
    random_vertex_weights,
)

from milp.bounds.triples import raise_triple_bounds
from milp.check import triples
from milp.check.common import Arrays, Graph, Refusal
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.graphs.adjacency import adjacency
from milp.runtime.run import Run


def bounded(problem, units, end):
    run = Run(problem, units, Options(time_limit=math.inf, certify=True))
    # With no tree to meet, the run does not end before the bound is complete.
    run.cost, run.stop_reason = 2**62, None
    graph = adjacency(problem.n, problem.tails, problem.heads, problem.weights)
    raise_triple_bounds(run, graph, end)
    return run.bound


def checked(problem, triangles):
    graph = Graph(problem.n, problem.tails, problem.heads, problem.weights, problem.vertex_weights)
    return triples.lower_bound(graph, Arrays({"triangles": np.array(triangles, np.int64)}))


def small_cases():
    kinds = (*VERTEX_WEIGHT_KINDS, "skewed", "real", "unit")
    for seed in range(140):
        matrix = random_matrix(seed, 3 + seed % 9, WEIGHT_KINDS[seed % 5])
        instance = instance_of(matrix, random_vertex_weights(seed, len(matrix), kinds[seed % 7]))
        if instance.m:
            yield integer_problem(instance, "maximize" if seed % 4 == 0 else "minimize")


def test_the_bounds_match_their_definition_and_never_pass_the_optimum():
    for problem, units in small_cases():
        matrix, pi = problem.matrix(), problem.vertex_weights
        terms = [
            [matrix[a, b] * pi[c], matrix[a, c] * pi[b], matrix[b, c] * pi[a]]
            for a, b, c in itertools.combinations(range(problem.n), 3)
        ]
        least, middle, _ = np.sort(terms).sum(axis=0).tolist()
        own_ends, best = int(matrix.sum(1) @ pi), optimum(matrix, False, pi)
        bound = bounded(problem, units, math.inf)
        assert bound == checked(problem, [1]) == own_ends + least + middle
        assert bound <= best + 1e-12 * abs(best)
        by_wedges = checked(problem, [0])
        assert by_wedges == own_ends - (-2 * (middle + 2 * least) // 3)
        assert bounded(problem, units, -1) == max(by_wedges, problem.trivial_bound())


@pytest.mark.parametrize("flag", [[], [2], [-1], [1, 1]])
def test_the_rule_refuses_other_flags(flag):
    with pytest.raises(Refusal, match="triangles"):
        checked(next(small_cases())[0], flag)


def test_the_rule_refuses_too_much_work(monkeypatch):
    monkeypatch.setattr(triples, "PAIR_LIMIT", 100)
    with pytest.raises(Refusal, match="too many"):
        checked(integer_problem(instance_of(np.ones((12, 12))), "minimize")[0], [1])
