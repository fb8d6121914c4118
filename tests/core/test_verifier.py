"""The verifier, and the supervision that puts every answer through it."""

import numpy as np
import pytest
from oracles import WEIGHT_KINDS, all_trees, instance_of, plain_cost, random_matrix

import milp
from milp.api import solving
from milp.core.problem import integer_problem
from milp.core.tree import Tree, balanced_parents
from milp.core.verify import verified_cost


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_the_cost_of_every_tree_is_the_definition(kind):
    matrix = random_matrix(1, 6, kind, 0.8)
    instance = instance_of(matrix)
    for parent in all_trees(6):
        cost = verified_cost(instance, Tree(instance.names, parent))
        assert cost == pytest.approx(plain_cost(matrix, parent), rel=1e-12)


@pytest.mark.parametrize(
    "parent",
    [
        [4, 4, 5, 5, 6, 6, 6],
        [4, 4, 4, 5, 5, -1],
        [4, 4, 5, 5, 5, 6, -1],
        [4, 4, 1, 5, 5, 6, -1],
        [4, 4, 5, 5, 6, 4, -1],
        [4, 4, 5, 9, 6, 6, -1],
        [2, 2, -1],
    ],
)
def test_anything_but_a_full_binary_tree_is_refused(parent):
    instance = instance_of(np.ones((4, 4)))
    with pytest.raises(milp.VerificationError):
        verified_cost(instance, Tree(instance.names, np.array(parent)))


@pytest.mark.parametrize(
    ("lie", "complaint"),
    [
        (lambda run: run.offer_tree(balanced_parents(34), 853), "claimed a cost of 853"),
        (lambda run: run.raise_bound(10**6), "past the verified cost"),
    ],
)
def test_a_method_that_lies_is_caught(monkeypatch, lie, complaint):
    monkeypatch.setattr(solving, "method_named", lambda _: lie)
    with pytest.raises(milp.VerificationError, match=complaint):
        milp.solve("karate")


@pytest.mark.parametrize("sense", ["minimize", "maximize"])
@pytest.mark.parametrize("factor", [1, 1e-9, 1e9, np.pi])
@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_integer_weights_keep_each_cost_within_the_stated_error(kind, factor, sense):
    matrix = factor * random_matrix(2, 5, kind, 0.8)
    problem, units = integer_problem(instance_of(matrix), sense)
    sign = 1 if sense == "minimize" else -1
    for parent in all_trees(5):
        cost, true = problem.cost(parent), plain_cost(matrix, parent)
        assert problem.nonnegative().cost(parent) == cost >= problem.trivial_bound()
        assert units.to_user(cost) == pytest.approx(true, rel=1e-12, abs=1e-12 * factor)
        if units.error:
            assert sign * units.bound_to_user(cost) <= sign * true
