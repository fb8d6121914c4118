"""The vector kernels' distances, against an independent search."""

import numpy as np
import pytest
from oracles import random_matrix
from scipy.sparse.csgraph import shortest_path

from milp.graphs.subgraph import subgraph_of
from milp.lp import distances
from milp.lp.distances import FAR, UNIT
from milp.lp.relaxation import Relaxation
from milp.runtime.threads import Workers


@pytest.mark.parametrize(("n", "density"), [(5, 1.0), (16, 0.3), (37, 0.03), (37, 0.2)])
def test_distances_are_those_of_shortest_paths(n, density):
    graph = subgraph_of(random_matrix(n, n, "unweighted", density).astype(np.int64))
    z = np.random.default_rng(n).random((len(graph.weights), n), np.float32) ** 2
    metric, elimination = distances.blank_metric(graph), distances.elimination_of(graph)
    distances.set_lengths(metric, z, 3)
    for worker in range(2):
        distances.fill_distances(metric, elimination, distances.blank_table(n), worker, 2)
    assert abs(metric.length[:, :n] - 3 - UNIT * z).max() < 0.51
    for k in range(n):
        lengths = np.zeros((n, n))
        lengths[graph.tails, graph.heads] = metric.length[:, k]
        expected = np.minimum(shortest_path(lengths, directed=False), FAR)
        assert (metric.distance[k, :, :n] == expected).all()
        assert (metric.across[:, k] == expected[graph.tails, graph.heads]).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_the_lp_proves_a_star(monkeypatch, threads):
    monkeypatch.setattr("milp.lp.relaxation.SHARED_WORK", 0)
    matrix, optimum = np.zeros((41, 41), np.int64), sum(range(2, 42))
    matrix[0, 1:] = matrix[1:, 0] = 1
    relaxation = Relaxation(subgraph_of(matrix), workers=Workers(threads))
    while relaxation.can_improve(optimum):
        relaxation.improve(optimum)
    assert relaxation.lemma.bound == optimum
