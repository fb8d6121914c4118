"""Users' own rows, against every tree of a small graph."""

import re
from itertools import permutations
from pathlib import Path

import numpy as np
import oracles
import pulp
import pytest

import milp
from milp.mip.formulations import MODELS

SOLVER = pulp.HiGHS(msg=False, gapRel=0)


def joins_first(parent, n, a, b, c):
    return any({a, b} <= cluster and c not in cluster for cluster in oracles.clusters_of(parent, n))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(4))
def test_the_tree_is_the_best_that_meets_the_rows(model, seed):
    n, maximize, rng = 5, seed == 3, np.random.default_rng(seed)
    graph = oracles.instance_of(oracles.random_matrix(seed, n, "decimal", 0.5))
    trees = list(oracles.all_trees(n))
    witness = trees[rng.integers(len(trees))]
    triples = rng.permutation(list(permutations(range(n), 3)))[:3].tolist()
    wanted = [joins_first(witness, n, *triple) for triple in triples]
    stated = milp.formulate(graph, model=model, maximize=maximize)
    for triple, holds in zip(triples, wanted, strict=True):
        stated.problem += stated.joins_first(*(graph.names[v] for v in triple)) == int(holds)
    stated.problem.solve(SOLVER)
    result = stated.decode()

    def fits(parent):
        return [joins_first(parent, n, *triple) for triple in triples] == wanted

    costs = [milp.score(graph, milp.Tree(graph.names, np.array(t))) for t in trees if fits(t)]
    assert fits(result.tree.parent)
    assert result.cost == (max if maximize else min)(costs)
    assert result.details["objective"] == pytest.approx(result.cost)


def test_a_sparse_solution_that_is_no_tree_is_solved_again(monkeypatch):
    monkeypatch.setattr("milp.mip.standalone.root_of", lambda *_: None)
    stated = milp.formulate("gnp:7:0.5:1", model="sparse")
    stated.problem.solve(SOLVER)
    assert pulp.value(stated.problem.objective) < stated.decode().cost == 52


def test_what_cannot_be_decoded_is_refused():
    stated = milp.formulate("path:4")
    with pytest.raises(milp.InputError, match="no solution yet"):
        stated.decode()
    stated.problem += stated.joins_first(0, 3, 1) == 1
    stated.problem.solve(SOLVER)
    stated.problem += stated.joins_first(0, 1, 3) == 1
    with pytest.raises(milp.InputError, match="no solution yet"):
        stated.decode()
    stated.problem.solve(SOLVER)
    with pytest.raises(milp.InputError, match="no tree meets"):
        stated.decode()
    for triple, complaint in (((0, 1, 9), "no vertex 9"), ((0, 1, 0), "three different")):
        with pytest.raises(milp.InputError, match=complaint):
            stated.joins_first(*triple)


def test_the_tutorial():
    page = (Path(__file__).parents[2] / "docs/own-rows.md").read_text("utf-8")
    first, second = re.findall("```python\n(.*?)```", page, re.S)
    names = {}
    exec(first, names)
    assert joins_first(names["result"].tree.parent, 7, 0, 6, 3)
    exec(second, names)
    clusters = oracles.clusters_of(names["result"].tree.parent, 7)
    assert min(len(cluster) for cluster in clusters if {1, 4} <= cluster) <= 3
