"""Paths are solved over their intervals, and the checker does the same on its own."""

import networkx as nx
import numpy as np
import pytest
from oracles import instance_of, optimum

import milp
from milp.check import paths
from milp.check.common import Arrays, Graph, Refusal
from milp.subsets import intervals


def shuffled_path(seed, n):
    rng = np.random.default_rng(seed)
    order, matrix = rng.permutation(n), np.zeros((n, n))
    matrix[order[:-1], order[1:]] = rng.integers(1, 9, n - 1)
    return matrix + matrix.T, rng.integers(1, 6, n)


@pytest.mark.parametrize("seed", range(6))
def test_weighted_paths_agree_with_the_oracle(monkeypatch, seed):
    monkeypatch.setattr(intervals, "QUICK_SIZE", 2)
    matrix, vertex_weights = shuffled_path(seed, 4 + seed)
    result = milp.certify(instance_of(matrix, vertex_weights))
    assert (result.method, result.evidence) == ("intervals", "checked certificate")
    assert result.cost == result.bound == optimum(matrix, vertex_weights=vertex_weights)


def test_a_long_path_costs_what_halving_it_does():
    def halved(n):
        return n + halved(n // 2) + halved(n - n // 2) if n > 1 else 0

    result = milp.certify("path:401")
    assert result.cost == result.bound == halved(401)


def test_a_path_beside_a_cycle_has_as_many_edges_and_is_left_to_the_search():
    result = milp.solve(nx.disjoint_union(nx.path_graph(10), nx.cycle_graph(10)))
    assert result.status == "optimal" and result.method != "intervals"


@pytest.mark.parametrize(
    ("tails", "heads", "weights", "place"),
    [
        ([0, 1, 2], [1, 2, 3], [1, 1, 1], [0, 2, 1, 3]),
        ([0, 1, 2], [1, 2, 3], [1, -1, 1], [0, 1, 2, 3]),
        ([0, 0, 0], [1, 2, 3], [1, 1, 1], [1, 0, 2, 2]),
    ],
)
def test_the_checker_refuses_what_is_not_that_path(tails, heads, weights, place):
    graph = Graph(4, *map(np.array, (tails, heads, weights)))
    with pytest.raises(Refusal):
        paths.lower_bound(graph, Arrays({"place": np.array(place)}))
