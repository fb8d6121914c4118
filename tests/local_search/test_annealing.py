import math

import numpy as np
import pytest
from oracles import (
    VERTEX_WEIGHT_KINDS,
    WEIGHT_KINDS,
    clusters_of,
    instance_of,
    optimum,
    plain_cost,
    random_matrix,
    random_vertex_weights,
)

import milp
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.core.tree import Tree, balanced_parents, parents_of
from milp.core.verify import verified_cost
from milp.generators import builtin
from milp.graphs.adjacency import adjacency
from milp.local_search.anneal import Annealer, improve_once, keep_improving, quick_tree
from milp.local_search.contraction import contract
from milp.local_search.fusion import fused
from milp.local_search.linked_tree import linked
from milp.local_search.starts import offer_cuts, offer_linkage
from milp.runtime.run import Run


def run_on(instance, sense="minimize", **options):
    return Run(*integer_problem(instance, sense), Options(time_limit=math.inf, **options))


def graph_of(run):
    problem = run.problem
    return adjacency(problem.n, problem.tails, problem.heads, problem.weights)


def checked_cost(instance, run):
    cost = verified_cost(instance, Tree(instance.names, run.parent))
    assert run.problem.cost(run.parent) == run.cost
    return cost


def random_parents(rng, n):
    roots, merges = list(range(n)), []
    while len(roots) > 1:
        merges.append([roots.pop(rng.integers(len(roots))) for _ in range(2)])
        roots.append(n + len(merges) - 1)
    return parents_of(np.array(merges))


@pytest.mark.parametrize("sense", ["minimize", "maximize"])
def test_the_warm_start_nearly_always_finds_the_optimum(sense):
    misses = 0
    for seed in range(100):
        matrix = random_matrix(seed, 1 + seed % 11, WEIGHT_KINDS[seed % 5])
        pi = random_vertex_weights(seed, len(matrix), VERTEX_WEIGHT_KINDS[seed % 4])
        instance = instance_of(matrix, pi)
        run = run_on(instance, sense)
        quick_tree(run)
        best = optimum(matrix, sense == "maximize", pi)
        misses += checked_cost(instance, run) != pytest.approx(best)
    assert misses <= 5


@pytest.mark.parametrize("name, best", [("karate", 853), ("lesmis-weighted", 10212)])
def test_the_warm_start_finds_known_optima(name, best):
    run = run_on(builtin(name))
    quick_tree(run)
    assert run.cost == best


@pytest.mark.parametrize("attempt", [quick_tree, lambda run: improve_once(run, 5)])
def test_a_seed_gives_the_same_tree(attempt):
    runs = [run_on(builtin("gnp:40:0.2:1"), seed=3) for _ in range(2)]
    for run in runs:
        attempt(run)
    assert runs[0].cost < runs[0].problem.cost(balanced_parents(40))
    assert np.array_equal(runs[0].parent, runs[1].parent)


@pytest.mark.parametrize("seed", range(30))
def test_the_cost_is_kept_exactly_at_any_temperature(seed):
    matrix = random_matrix(seed, 3 + 4 * seed, WEIGHT_KINDS[seed % 5], 0.9 ** (seed % 7 * 5))
    matrix[0, 1] = matrix[1, 0] = 1
    pi = random_vertex_weights(seed, len(matrix), VERTEX_WEIGHT_KINDS[seed // 2 % 4])
    run = run_on(instance_of(matrix, pi), "maximize" if seed % 2 else "minimize")
    annealer = Annealer(run, seed)
    for hot in (1000.0, 3.0, 0.0):
        before = annealer.cost
        annealer.cool(hot, hot / 2, 0.5, 100_000)
        assert annealer.cost == run.problem.cost(annealer.parent())
        assert hot or annealer.cost <= before


def test_a_stopped_run_is_left_at_once():
    run = run_on(builtin("gnp:60:0.2:1"))
    before = run.cost
    run.stop("interrupted")
    keep_improving(run, math.inf, 0)
    improve_once(run, 0)
    assert run.cost == before


@pytest.mark.parametrize("seed", range(40))
def test_fusing_takes_the_cheaper_tree_between_common_clusters(seed):
    rng, n = np.random.default_rng(seed), 4 + seed % 6
    matrix = random_matrix(seed, n, "negative", 0.8)
    tails, heads = np.nonzero(np.triu(matrix))
    graph = adjacency(n, tails, heads, matrix[tails, heads].astype(int))
    trees = [random_parents(rng, n) for _ in range(2)]
    parent, cost = fused(*(linked(graph, np.ones(n, int), tree)[0] for tree in trees))
    assert verified_cost(instance_of(matrix), Tree(instance_of(matrix).names, parent)) == cost
    assert cost <= min(plain_cost(matrix, tree) for tree in trees)
    known = clusters_of(trees[0], n) + clusters_of(trees[1], n)
    assert all(cluster in known for cluster in clusters_of(parent, n))


def test_fusing_beats_two_trees_that_are_each_right_on_one_half():
    graph = adjacency(6, np.array([0, 3]), np.array([1, 4]), np.array([1, 1]))
    trees = [
        parents_of(np.array([[0, 1], [6, 2], [3, 5], [8, 4], [7, 9]])),
        parents_of(np.array([[0, 2], [6, 1], [3, 4], [8, 5], [7, 9]])),
    ]
    nodes, costs = zip(*(linked(graph, np.ones(6, int), tree) for tree in trees), strict=True)
    assert costs == (5, 5) and fused(*nodes)[1] == 4


def test_contraction_sums_weights_between_groups_and_drops_the_rest():
    matrix = random_matrix(1, 20, "integer", 0.4)
    tails, heads = np.nonzero(np.triu(matrix))
    group = np.arange(20) % 5 - 1
    small = contract(adjacency(20, tails, heads, matrix[tails, heads].astype(int)), group)
    found = np.zeros((4, 4))
    found[np.repeat(np.arange(4), np.diff(small.start)), small.head] = small.weight
    member = group[:, None] == np.arange(4)
    assert np.array_equal(found, member.T @ matrix @ member * (1 - np.eye(4)))


@pytest.mark.parametrize("start", [offer_linkage, offer_cuts])
@pytest.mark.parametrize("seed", range(10))
def test_starts_are_trees_for_any_weights(start, seed):
    instance = instance_of(random_matrix(seed, 30, WEIGHT_KINDS[seed % 5], 0.03 + seed % 3 / 4))
    run = run_on(instance, "maximize" if seed % 2 else "minimize")
    run.cost = 2**62
    start(run, graph_of(run))
    assert run.units.to_user(run.cost) == pytest.approx(checked_cost(instance, run))


def test_cuts_find_planted_communities():
    run = run_on(builtin("planted:2000:8:1"))
    before = run.cost
    offer_cuts(run, graph_of(run))
    assert run.cost < before / 2


def test_a_bipartite_mesh_is_maximized_at_once():
    result = milp.solve("grid:60:60", maximize=True, method="heuristic")
    assert (result.status, result.cost) == ("optimal", 3600 * result.instance.m)


def test_many_components_do_not_grow_a_chain():
    instance = builtin("copies:500:path:5")
    run = run_on(instance)
    offer_linkage(run, graph_of(run))
    annealer = Annealer(run, 0)
    annealer.cool(1.0, 0.1, 0.5, 3_000_000)
    assert sum(map(len, clusters_of(annealer.parent(), 2500))) < 40 * 2500


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("maximize", [False, True])
def test_the_method_runs_until_the_gap_is_met(threads, maximize):
    gap = 0.18 if maximize else 0.6
    result = milp.solve(
        "planted:600:6:1", method="heuristic", maximize=maximize, threads=threads, gap=gap
    )
    assert (result.method, result.stop_reason) == ("heuristic", "gap")
    assert 0 < result.gap <= gap


def test_the_method_uses_its_time_limit():
    result = milp.solve("gnp:300:0.03:1", method="heuristic", time_limit=0.5)
    assert (result.status, result.stop_reason) == ("feasible", "time_limit")
