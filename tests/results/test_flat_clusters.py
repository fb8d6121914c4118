"""Flat clusters, against planted classes and on trees that are not ours."""

import networkx as nx
import numpy as np
import pytest
from oracles import instance_of, random_clusters, random_matrix
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

import milp
from milp.core.tree import Tree


def average_linkage(graph, maximize=False):
    """A tree that, as an optimal one does, sheds outliers first. It takes no time limit."""
    weights = np.zeros((graph.n, graph.n))
    weights[graph.tails, graph.heads] = graph.weights
    pairs = squareform(weights, checks=False)
    tree = linkage(pairs if maximize else pairs.max() - pairs, "average")
    return milp.hierarchy(graph, tree, maximize=maximize)


def planted_with_hubs(seed, sizes):
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    degrees = 8 * np.minimum(1 + rng.pareto(2, len(classes)), 10)
    within = (classes[:, None] == classes) / np.bincount(classes, degrees)[classes]
    chances = np.outer(degrees, degrees) * (0.8 * within + 0.2 / degrees.sum())
    edges = np.triu(rng.random(chances.shape) < chances, 1)
    return instance_of(1.0 * (edges | edges.T)), classes


@pytest.mark.parametrize("neighbors", [None, 10])
@pytest.mark.parametrize("clusters", [3, "auto"])
def test_wine(neighbors, clusters):
    features, cultivars = load_wine(return_X_y=True)
    tree = average_linkage(milp.load(features, features="rbf", neighbors=neighbors))
    assert adjusted_rand_score(tree.cut(clusters), cultivars) > 0.75


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("clusters", [5, "auto"])
def test_planted_communities_with_hubs(seed, clusters):
    graph, classes = planted_with_hubs(seed, [90, 60, 60, 40, 30])
    assert adjusted_rand_score(average_linkage(graph).cut(clusters), classes) > 0.9


@pytest.mark.parametrize("clusters", [3, "auto"])
def test_outliers_among_distances_take_no_cluster(clusters):
    points, classes = make_blobs(150, centers=[[0, 0], [8, 0], [0, 8]], random_state=1)
    distances = squareform(pdist([*points, [40, 0], [0, -50], [-45, 30]]))
    labels = average_linkage(instance_of(distances), maximize=True).cut(clusters)
    assert adjusted_rand_score(labels[:150], classes) == 1


def test_auto_finds_communities_too_small_for_modularity():
    labels = average_linkage(milp.load(nx.ring_of_cliques(40, 6))).cut("auto")
    assert labels.tolist() == [vertex // 6 for vertex in range(240)]


def test_small_components_take_no_cluster_unless_the_number_is_free():
    graph = nx.disjoint_union_all([nx.barbell_graph(20, 0), nx.path_graph(2), nx.empty_graph(1)])
    tree = average_linkage(milp.load(graph))
    labels = tree.cut(2)
    assert len(set(labels[:20])) == len(set(labels[20:40])) == len(set(labels[40:42])) == 1
    assert labels[0] != labels[20]
    assert tree.cut("auto").tolist() == [0] * 20 + [1] * 20 + [2, 2, 3]


def test_a_vertex_with_only_enemies_avoids_them():
    graph = nx.barbell_graph(4, 0)
    graph.add_weighted_edges_from([(8, 0, -1), (9, 7, -1)])
    labels = average_linkage(milp.load(graph)).cut(2)
    assert labels[8] == labels[7] != labels[0] == labels[9]


@pytest.mark.parametrize("clusters", [3, "auto"])
def test_sparse_distances(clusters):
    graph = nx.complete_multipartite_graph(2, 2, 2) if clusters == 3 else nx.cycle_graph(12)
    labels = milp.solve(graph, maximize=True, threads=1).cut(clusters)
    assert labels.max() <= 2 and all(labels[u] != labels[v] for u, v in graph.edges)


@pytest.mark.parametrize("seed", range(40))
def test_any_tree_gives_every_number_of_clusters_in_order_of_size(seed):
    rng, n = np.random.default_rng(seed), 2 + seed % 20
    matrix = random_matrix(seed, n, "integer", density=rng.choice([0, 0.1, 0.3, 1]))
    signs = np.triu(rng.choice([1, 1, (-1) ** seed], (n, n)))
    graph = instance_of(matrix * (signs + signs.T))
    tree = milp.hierarchy(graph, linkage(rng.random((n, 2))), maximize=seed % 3 == 0)
    for clusters in [*range(1, n + 1), "auto"]:
        sizes = np.bincount(tree.cut(clusters)).tolist()
        assert clusters in ("auto", len(sizes))
        assert sizes == sorted(sizes, reverse=True) and sum(sizes) == n and sizes[-1] > 0


@pytest.mark.parametrize("seed", range(20))
def test_no_cluster_crosses_a_required_one(seed):
    n = 8 + seed
    required = random_clusters(seed, n)
    graph = instance_of(random_matrix(seed, n, "integer"), required=required)
    tree = milp.hierarchy(graph, Tree(graph.names, graph.required), maximize=seed % 4 == 0)
    outermost = [cluster for cluster in required if not any(cluster < other for other in required)]
    wholes = n - sum(len(cluster) - 1 for cluster in outermost)
    for clusters in [*range(1, n + 1), "auto"]:
        labels = tree.cut(clusters)
        assert clusters in ("auto", len(set(labels)))
        for flat in (set(np.flatnonzero(labels == label)) for label in set(labels)):
            assert all(not flat & other or flat <= other or other <= flat for other in required)
        if clusters != "auto" and clusters <= wholes:
            assert all(len(set(labels[list(cluster)])) == 1 for cluster in required)
