"""The semidefinite bound inside the search, against the plain recurrence and the checker."""

import pickle

import networkx as nx
import numpy as np
import pytest
from oracles import WEIGHT_KINDS, instance_of, optimum, random_matrix, random_vertex_weights
from shapes import SHAPES, shuffled

import milp
from milp.branching import choice
from milp.branching.splits import list_splits
from milp.graphs.subgraph import subgraph_of
from milp.lp.relaxation import Relaxation
from milp.runtime.threads import Workers
from milp.sdp import ascent, relaxation
from milp.sdp.relaxation import SemidefiniteRelaxation

VERTEX_KINDS = ("unit", "few", "unit", "integer", "decimal")


def assert_certifies(matrix, maximize=False, weights=None, **options):
    options = {"method": "branch", "threads": 1} | options
    result = milp.certify(instance_of(matrix, weights), maximize=maximize, **options)
    true = pytest.approx(optimum(matrix, maximize, weights), rel=1e-9)
    assert result.cost == true and result.bound == true
    return result.details.get("sets", 0)


def relaxed(matrix, weights, rounds, workers=1):
    graph = subgraph_of(matrix.astype(np.int64), weights.astype(np.int64))
    bounder = SemidefiniteRelaxation(graph, None, Workers(workers))
    for _ in range(rounds):
        bounder.improve(2**60)
    return graph, bounder


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_seeded_graphs(semidefinite, kind):
    for seed in range(10):
        n = 4 + seed % 9
        weights = random_vertex_weights(seed, n, VERTEX_KINDS[seed % 5])
        assert_certifies(random_matrix(seed, n, kind), seed % 2 == 1, weights)


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_weak_bounds_leave_the_optimum_to_the_splits(weak_semidefinite, kind):
    sets = 0
    for seed in range(10):
        weights = random_vertex_weights(seed, 9, VERTEX_KINDS[seed % 5])
        matrix = random_matrix(50 + seed, 9, kind, 0.6)
        sets += assert_certifies(matrix, seed % 2 == 1, weights, warm_start=False)
    assert sets > 100


@pytest.mark.parametrize("shape", SHAPES)
def test_graphs_that_trigger_the_reductions(weak_semidefinite, shape):
    for seed in range(4):
        assert_certifies(shuffled(shape, seed)[:10, :10], seed == 3, warm_start=False)


def test_skewed_vertex_weights(semidefinite):
    for seed in range(4):
        weights = random_vertex_weights(seed, 8, "skewed")
        assert_certifies(random_matrix(seed, 8, "integer", 0.7), False, weights)


@pytest.mark.parametrize("rounds", [0, 2, 6])
@pytest.mark.parametrize("kind", ["unit", "integer"])
def test_no_tree_costs_less_than_the_floor_of_its_root_split(kind, rounds):
    matrix, weights = random_matrix(3, 8, "integer", 1.0), random_vertex_weights(3, 8, kind)
    graph, bounder = relaxed(matrix, weights, rounds)
    listing, _ = list_splits(graph, bounder.lemma, 10**7, 10**6, np.zeros(1, np.uint8))
    assert len(listing.side) > 100 and listing.floor.max() > bounder.lemma.bound
    for side, cut, floor in zip(listing.side == 1, listing.cut, listing.floor, strict=True):
        sides = (optimum(matrix[np.ix_(own, own)], False, weights[own]) for own in (side, ~side))
        assert floor <= weights.sum() * cut + sum(sides)


@pytest.mark.parametrize("workers", [1, 3])
def test_it_is_stronger_than_the_lp(monkeypatch, workers):
    monkeypatch.setattr(ascent, "LARGE", 2)
    monkeypatch.setattr(relaxation, "LARGE", 2)
    matrix = nx.to_numpy_array(nx.paley_graph(13).to_undirected())
    graph, bounder = relaxed(matrix, np.ones(13), 25, workers)
    linear, best = Relaxation(graph), int(optimum(matrix))
    while linear.can_improve(best):
        linear.improve(best)
    assert linear.lemma.bound < bounder.lemma.bound <= best


def test_a_side_starts_from_a_point_that_was_sent():
    matrix = random_matrix(2, 14, density=0.6)
    point = pickle.loads(pickle.dumps(relaxed(matrix, np.ones(14), 15)[1].point))
    positions = np.random.default_rng(0).permutation(14)[:13]
    side = matrix[np.ix_(positions, positions)]
    inherited = SemidefiniteRelaxation(subgraph_of(side.astype(np.int64)), (point, positions))
    assert 0.9 * optimum(side) < inherited.lemma.bound <= optimum(side)


def test_an_ascent_that_runs_away_leaves_a_valid_bound(monkeypatch):
    def run_away(rows, iterate, *_):
        iterate.factors[:] = np.nan
        return 0

    matrix = random_matrix(0, 9, density=0.6)
    _, bounder = relaxed(matrix, np.ones(9), 2)
    before = bounder.lemma.bound
    with monkeypatch.context() as patch:
        patch.setattr(relaxation, "ascend", run_away)
        bounder.improve(2**60)
    assert bounder.lemma.bound == before
    for _ in range(30):
        bounder.improve(2**60)
    assert bounder.lemma.bound == optimum(matrix)


@pytest.mark.parametrize("least_gain", [0, 2])
def test_a_set_changes_method_and_keeps_its_proof(monkeypatch, weak_duals, least_gain):
    """With a gain that cannot be had, the LP comes back."""
    used = []
    begin = choice.Choice.begin
    monkeypatch.setattr(choice.Choice, "begin", lambda *a: begin(*a) or used.append(a[1]))
    monkeypatch.setattr(choice, "SEMIDEFINITE_SIZE", 9)
    monkeypatch.setattr(choice, "SEMIDEFINITE_SHARE", 1e-3)
    monkeypatch.setattr(choice, "LEAST_WAIT", 0)
    monkeypatch.setattr(choice, "LEAST_GAIN", least_gain)
    for seed in range(2):
        assert_certifies(random_matrix(seed, 9, "integer", 0.7), warm_start=False)
    turns = (Relaxation, SemidefiniteRelaxation, Relaxation)[: 3 if least_gain else 2]
    assert turns in [record.schedule.methods for record in used]


def test_the_default_proves_a_dense_random_graph_past_the_tables():
    result = milp.certify("gnp:28:0.5:2", threads=1)
    assert (result.status, result.evidence) == ("optimal", "checked certificate")
