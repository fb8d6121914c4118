"""Every row that separation generates holds for every tree."""

import itertools

import numpy as np
import pytest
from oracles import points_of_all_trees, random_matrix

from milp.graphs.subgraph import subgraph_of
from milp.lp.dual import Dual
from milp.lp.families import CYCLE, DETOUR, STAR, TREE
from milp.lp.relaxation import Relaxation
from milp.lp.rows import SECOND_WALK, coefficient, mark_of, unpack

N = 7


def generated_rows(seed):
    """Those of the LP's own rounds, and those that cut off arbitrary points."""
    rng = np.random.default_rng(seed)
    matrix = random_matrix(seed, N, "integer", rng.choice([0.2, 0.5, 1.0]))
    matrix += np.eye(N, k=1) + np.eye(N, k=-1)
    graph = subgraph_of(matrix.astype(np.int64))
    relaxation = Relaxation(graph)
    while relaxation.can_improve(10**6):
        relaxation.improve(10**6)
        yield relaxation.lemma.rows
    for low, high in ((0, 1), (0, 0.4), (0.4, 0.7), (0.5, 0.55)):
        z = rng.uniform(low, high, relaxation.z.shape).astype(np.float32)
        z[np.arange(len(z)), graph.tails] = z[np.arange(len(z)), graph.heads] = 1
        yield relaxation.violated_rows(z)


def least_sums(rows, points, chosen=slice(None)):
    """The least that each chosen row's terms add up to, over all trees."""
    sums = []
    for r in np.arange(len(rows.least))[chosen]:
        terms = rows.term[rows.start[r] : rows.start[r + 1]]
        signs = coefficient(terms).astype(np.int8)[:, None]
        sums.append((signs * points[unpack(terms)]).sum(0, np.int8).min())
    return np.array(sums)


@pytest.mark.parametrize("first_seed", [0, 20])
def test_every_row_holds_for_every_tree(first_seed):
    points, families, marks = points_of_all_trees(N), set(), set()
    for seed in range(first_seed, first_seed + 12):
        for rows in generated_rows(seed):
            assert (least_sums(rows, points) >= rows.least).all()
            families |= set(rows.family.tolist())
            marks |= set(mark_of(rows.term).tolist())
    assert families == {DETOUR, TREE, CYCLE, STAR} and SECOND_WALK in marks


def test_six_ray_stars_hold_for_every_tree_and_are_tight():
    """The hub 0 half joins each ray before 7 does, and yet no two rays join first."""
    graph = subgraph_of(1 - np.eye(8, dtype=np.int64))
    z = np.ones((8, 8, 8), np.float32)
    for i, j in itertools.permutations(range(1, 7), 2):
        z[0, i, 7] = z[i, 7, j] = 0.5
    z = np.minimum(z, z.transpose(1, 0, 2))[graph.tails, graph.heads]
    rows = Relaxation(graph).violated_rows(z)
    widest = np.flatnonzero(Dual(rows, 1, 0).arrays()["row_kind"] == 6)
    assert len(widest) and (rows.least[widest] == 20).all()
    assert (least_sums(rows, points_of_all_trees(8), widest) == 20).all()
