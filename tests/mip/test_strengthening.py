"""The rows and fixed variables that solvers are given lose no tree that matters."""

import numpy as np
import oracles
import pytest
from model_oracles import values_of

from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.generators import builtin
from milp.local_search.anneal import quick_tree
from milp.mip.formulations import formulate
from milp.mip.strengthening import pair_rows, root_of
from milp.runtime.run import Run


@pytest.mark.parametrize("seed", range(5))
def test_the_root_keeps_every_tree_up_to_the_cutoff(seed):
    instance = oracles.instance_of(oracles.random_matrix(seed, 6, oracles.WEIGHT_KINDS[seed], 0.6))
    run = Run(*integer_problem(instance, "maximize" if seed % 2 else "minimize"), Options())
    formulation = formulate("sparse", run.problem)
    root = root_of(run, formulation, 600)
    trees = np.array([values_of(formulation, parent) for parent in oracles.all_trees(6)])
    rows, model = root.wider_rows(), formulation.model()
    assert len(rows) >= len(root.rows.distinct()) > 0
    assert (rows.sides <= (rows.matrix @ trees.T).T).all()
    costs = model.offset + trees @ model.costs
    assert root.bound <= costs.min()
    for cutoff in np.unique(costs)[:3].tolist():
        free, fixed = root.fixed(cutoff)
        assert (trees[costs <= cutoff] == fixed)[:, ~free].all()


@pytest.mark.parametrize("name", ["triplet", "sparse"])
def test_pair_rows_hold_for_good_and_for_random_trees(name):
    run = Run(*integer_problem(builtin("prisms:3"), "maximize"), Options())
    quick_tree(run)
    formulation = formulate(name, run.problem)
    rows, rng = pair_rows(formulation), np.random.default_rng(0)
    assert len(rows) == 3
    assert (rows.matrix @ values_of(formulation, run.parent) == rows.sides).all()
    for _ in range(10):
        shuffled = np.append(rng.permutation(run.parent[:18]), run.parent[18:])
        assert not rows.violated_by(values_of(formulation, shuffled)).any()
