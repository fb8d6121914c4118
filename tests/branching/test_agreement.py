"""The exact methods against the plain recurrence."""

import networkx as nx
import pytest
from oracles import WEIGHT_KINDS, instance_of, optimum, random_matrix
from scipy.linalg import block_diag
from shapes import SHAPES, shuffled

import milp
from milp.branching import choice, descent, memo, search, subproblems
from milp.lp import relaxation
from milp.subsets import table


def assert_solves(matrix, maximize=False, **options):
    result = milp.solve(instance_of(matrix), maximize=maximize, **options)
    true = pytest.approx(optimum(matrix, maximize), rel=1e-9)
    assert (result.status, result.cost, result.bound) == ("optimal", true, true)
    return result


@pytest.mark.parametrize("method", ["auto", "branch", "subsets"])
@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_seeded_graphs(small_tables, kind, method):
    for seed in range(48):
        matrix = random_matrix(seed, 3 + seed % 11, kind)
        assert_solves(matrix, seed % 2 == 1, method=method, warm_start=seed % 4 < 2)


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_splits_alone_find_the_optimum(weak_duals, kind):
    sets = 0
    for seed in range(24):
        matrix = random_matrix(100 + seed, 10, kind)
        result = assert_solves(matrix, seed % 2 == 1, method="branch", warm_start=False)
        sets += result.details.get("sets", 0)
    assert sets > 120


@pytest.mark.parametrize("shape", SHAPES)
def test_graphs_that_trigger_the_reductions(weak_duals, shape):
    for seed in range(40):
        assert_solves(shuffled(shape, seed), seed % 4 == 3, method="branch", warm_start=False)


@pytest.mark.parametrize("method", ["branch", "subsets"])
def test_threads_that_share_a_search(monkeypatch, weak_duals, method):
    monkeypatch.setattr(search, "THREADED_SIZE", 2)
    monkeypatch.setattr(table, "SHARED_SIZE", 10)
    monkeypatch.setattr(relaxation, "SHARED_WORK", 0)
    monkeypatch.setattr(descent, "SHARED_STEPS", 0)
    for seed in range(15):
        matrix = random_matrix(seed, 13, WEIGHT_KINDS[seed % 5], 0.5)
        assert_solves(matrix, method=method, threads=4, warm_start=False)


@pytest.mark.parametrize("seed", range(3))
def test_the_default_past_its_quick_tables(seed):
    assert_solves(random_matrix(seed, 17, WEIGHT_KINDS[seed], 0.4), seed == 1)


@pytest.mark.parametrize("factor", [1e-9, 1e9])
@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_scaling_the_weights_scales_the_answer_and_nothing_else(kind, factor):
    for seed, n in enumerate((8, 12, 18)):
        matrix = random_matrix(seed, n, kind, 0.4)
        plain, scaled = (
            milp.solve(instance_of(by * matrix), maximize=seed == 1, threads=1)
            for by in (1, factor)
        )
        assert (scaled.status, scaled.newick) == ("optimal", plain.newick)
        assert scaled.cost == pytest.approx(factor * plain.cost, rel=1e-9, abs=0)


def test_forgetting_duals_to_save_memory_loses_no_proof(monkeypatch, weak_duals):
    monkeypatch.setattr(memo, "MAX_STORED_BYTES", 100_000)
    for seed in range(6):
        assert_solves(random_matrix(seed, 11, "integer", 0.5), method="branch", warm_start=False)


def test_a_proof_that_runs_out_of_room_says_so(monkeypatch, weak_duals):
    monkeypatch.setattr(memo, "MAX_STORED_BYTES", 5000)
    matrix = random_matrix(0, 13, density=0.5)
    result = milp.certify(instance_of(matrix), method="branch")
    assert (result.status, result.stop_reason) == ("feasible", "memory_limit")
    assert result.bound <= optimum(matrix)


def test_the_default_keeps_twins_out_of_large_tables(monkeypatch):
    sizes, exact_size = [], table.exact_size
    monkeypatch.setattr(table, "exact_size", lambda n: sizes.append(n) or exact_size(n))
    assert milp.solve("bipartite:9:11", threads=1).status == "optimal"
    assert max(sizes, default=0) <= table.QUICK_SIZE


def test_real_weights_on_many_small_components_are_proved():
    blocks = [random_matrix(seed, 6, "real", 0.7) ** 8 for seed in range(60)]
    result = milp.certify(instance_of(block_diag(*blocks)))
    assert result.status == "optimal"
    assert result.cost == pytest.approx(sum(map(optimum, blocks)), rel=1e-9)


@pytest.mark.parametrize(("light", "heavy"), [(1, 10**15), (1, 10**18), (1e-6, 1e9)])
def test_exact_weights_that_had_to_be_rounded_are_not_called_optimal(light, heavy):
    graph = nx.empty_graph(8)
    nx.add_path(graph, [0, 5, 2, 7, 1, 4, 3, 6], weight=light)
    graph.add_edge(0, 5, weight=heavy)
    result = milp.certify(graph, threads=1)
    assert (result.status, result.stop_reason) == ("feasible", "precision")


def test_huge_integers_with_a_common_unit_are_proved():
    matrix = random_matrix(0, 9, "integer", 0.6)
    result = milp.certify(instance_of(matrix * 1e15))
    assert (result.status, result.cost) == ("optimal", optimum(matrix) * 1e15)


@pytest.mark.parametrize("heavy", [10**6, 10**9])
def test_one_heavy_edge_does_not_blind_the_lp(heavy):
    graph = nx.Graph(nx.karate_club_graph().edges)
    nx.set_edge_attributes(graph, 1, "weight")
    graph.add_edge(1, 17, weight=heavy)
    assert milp.certify(graph, threads=1).status == "optimal"


def test_a_set_with_too_many_splits_to_list_gets_a_table(monkeypatch):
    monkeypatch.setattr(choice, "TABLE_SHARE", 10**6)
    monkeypatch.setattr(subproblems, "list_splits", lambda *_: (None, 1))
    result = assert_solves(random_matrix(0, 17, density=0.5), threads=1)
    assert result.method == "auto" and result.details["root_bound"] < result.cost


def test_a_listing_that_is_too_long_does_not_end_the_search(monkeypatch, weak_duals):
    monkeypatch.setattr(descent, "QUICK_STEPS", 1)
    monkeypatch.setattr(descent, "LONG_STEPS", 8)
    for seed in range(4):
        assert_solves(random_matrix(seed, 9, "integer", 0.6), method="branch", warm_start=False)


def test_an_lp_proof_of_more_than_a_hundred_vertices():
    """A path's best tree halves it again and again: f(n) = n + 2 f(n / 2), and f(1) = 0."""
    result = milp.certify("path:128", method="branch", threads=1)
    assert (result.status, result.cost) == ("optimal", 128 * 7)
    assert result.evidence == "checked certificate"


def test_a_failure_on_a_shared_thread_is_raised(monkeypatch):
    def failing(*_):
        raise ZeroDivisionError

    monkeypatch.setattr(table, "search_table", failing)
    with pytest.raises(ZeroDivisionError):
        milp.solve("gnp:19:0.5:1", method="subsets", threads=2)
