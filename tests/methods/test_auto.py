"""The default method's choice for each component."""

import networkx as nx
import pytest
from oracles import optimum, random_matrix

import milp
from milp.branching import exact
from milp.packing import bound


def test_it_hands_over_to_the_heuristic_where_the_search_gives_up(monkeypatch):
    monkeypatch.setattr(exact, "search", lambda *_: None)
    result = milp.solve("karate", gap=0.1, time_limit=120)
    assert (result.method, result.stop_reason) == ("heuristic", "gap")
    assert result.bound <= 853 <= result.cost


@pytest.mark.parametrize("n", [400, 499])
def test_a_perfect_cut_is_found_before_any_search(n):
    result = milp.solve(f"path:{n}", maximize=True)
    assert (result.status, result.cost) == ("optimal", n * (n - 1))
    assert "sets" not in result.details


def test_small_components_are_proved_beside_a_large_one():
    karate = nx.Graph(nx.karate_club_graph().edges)
    result = milp.certify(nx.disjoint_union_all([karate] * 20 + [nx.star_graph(1500)]))
    assert (result.status, result.cost) == ("optimal", 20 * 853 + sum(range(2, 1502)))


@pytest.mark.parametrize("weights", [None, "degree"])
def test_pooled_witnesses_certify_more_than_flows_can(monkeypatch, weights):
    monkeypatch.setattr(bound, "MOST_VARIABLES", 150_000)
    monkeypatch.setattr("milp.methods.heuristic.RESTART_SHARE", 0)
    monkeypatch.setattr("milp.methods.heuristic.STAGES", [(0.003, 0)])
    graph = nx.random_labeled_tree(600, seed=1)
    options = {"method": "heuristic", "gap": 0.13, "time_limit": 120, "vertex_weights": weights}
    result = milp.certify(graph, **options)
    assert (result.stop_reason, result.evidence) == ("gap", "checked certificate")
    assert result.details["groups"] < 600


@pytest.mark.parametrize(("seconds", "searched"), [(1e-3, True), (1e6, False)])
def test_a_large_component_is_searched_only_if_there_is_time(monkeypatch, seconds, searched):
    monkeypatch.setattr("milp.methods.auto.LARGE_SIZE", 30)
    monkeypatch.setattr("milp.methods.auto._lp_seconds", lambda *_: seconds)
    result = milp.solve("karate", gap=0.1, time_limit=120)
    assert ("sets" in result.details) == searched
    assert result.bound <= 853 <= result.cost


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("density", [0.15, 0.6])
def test_a_tiny_graph_is_solved_by_one_table(monkeypatch, maximize, density):
    monkeypatch.setattr(exact, "search", lambda *_: pytest.fail("the search was set up"))
    for n in range(3, 10):
        matrix = random_matrix(n, n, density=density)
        weights = [1 + vertex * n % 4 for vertex in range(n)]
        result = milp.solve(matrix, maximize=maximize, vertex_weights=weights)
        assert (result.status, result.cost) == ("optimal", optimum(matrix, maximize, weights))
