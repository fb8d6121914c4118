"""Every tree is a solution at its own cost, and every solution decodes to a tree as good."""

import itertools

import numpy as np
import oracles
import pytest
from model_oracles import values_of

from milp.core.errors import InputError
from milp.core.problem import Problem, integer_problem
from milp.mip.formulations import MODELS, formulate
from milp.mip.model import Constraints, Model


def problem_of(seed, n, kind="integer", density=None):
    matrix = oracles.random_matrix(seed, n, kind, density)
    return integer_problem(oracles.instance_of(matrix), "minimize")[0]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("n", "kind"), [(2, "integer"), (3, "negative"), (5, "integer")])
def test_every_tree_is_a_solution_at_its_own_cost(name, n, kind):
    problem = problem_of(n, n, kind, 0.8)
    formulation = formulate(name, problem)
    model = formulation.model()
    for parent in oracles.all_trees(n):
        values = values_of(formulation, parent)
        assert not model.rows.violated_by(values).any()
        assert not len(formulation.missing_rows(values))
        assert model.objective(values) == problem.cost(parent)
        assert problem.cost(formulation.decode(values)) <= problem.cost(parent)


@pytest.mark.parametrize("name", ["triplet", "ultrametric"])
def test_the_stated_size_is_the_size_built(name):
    formulation = formulate(name, problem_of(0, 7))
    model = formulation.model()
    assert formulation.size(7, formulation.problem.m) == (model.variables, len(model.rows))


@pytest.mark.parametrize(("n", "trees"), [(4, 15), (5, 105)])
def test_the_triplet_model_has_no_solutions_but_the_trees(n, trees):
    model = formulate("triplet", problem_of(0, n)).model()
    choices = np.array(list(itertools.product(range(3), repeat=model.variables // 3)))
    points = np.eye(3, dtype=np.int64)[choices].reshape(len(choices), -1)
    assert (model.rows.sides <= (model.rows.matrix @ points.T).T).all(axis=1).sum() == trees


@pytest.mark.parametrize("seed", range(4))
def test_a_sparse_point_is_as_good_as_a_tree_or_is_cut_off_by_valid_rows(seed):
    problem = problem_of(seed, 6, density=0.6)
    formulation = formulate("sparse", problem)
    model, rng = formulation.loose_model(), np.random.default_rng(seed)
    trees = np.array([values_of(formulation, parent) for parent in oracles.all_trees(6)])
    outcomes = set()
    for share in np.linspace(0.2, 1, 15):
        values = (rng.random(model.variables) < share).astype(np.int64)
        rows = formulation.missing_rows(values)
        assert rows.violated_by(values).all()
        assert len(rows) or problem.cost(formulation.decode(values)) <= model.objective(values)
        outcomes.add(len(rows) > 0)
        model = model.with_rows(rows)
    assert outcomes == {True, False}
    assert (model.rows.sides <= (model.rows.matrix @ trees.T).T).all()


@pytest.mark.parametrize("seed", range(10))
def test_better_than_keeps_all_better_points_and_cuts_off_the_given_one(seed):
    rng = np.random.default_rng(seed)
    model = Model(rng.choice([-(2**40), 0, 3, 2**40 + 1], 6), 0, Constraints.none(6))
    given = rng.integers(0, 2, 6)
    tighter = model.better_than(given)
    points = np.array(list(itertools.product((0, 1), repeat=tighter.variables)))
    feasible = (tighter.rows.sides <= (tighter.rows.matrix @ points.T).T).all(axis=1)
    kept = set(map(tuple, points[feasible, :6]))
    better = {tuple(x) for x in points[:, :6] if model.objective(x) < model.objective(given)}
    assert better <= kept and tuple(given) not in kept


@pytest.mark.parametrize("name", MODELS)
def test_a_huge_model_is_refused_before_it_is_built(name):
    n = 200_000
    path = Problem(n, np.arange(n - 1), np.arange(1, n), np.full(n - 1, -1))
    with pytest.raises(
        InputError, match=r"would have [\d,]+ variables and [\d,]+ rows.*use the default"
    ):
        formulate(name, path)


def test_a_refusal_names_the_model_that_fits():
    with pytest.raises(InputError, match="use --model sparse, or"):
        formulate("triplet", problem_of(0, 60, density=0.1))
