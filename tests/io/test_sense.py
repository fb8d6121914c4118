"""Distances are never minimized unasked, and evident similarities are not questioned."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import kneighbors_graph

import milp
from milp.io import AmbiguousInput, load_text
from milp.io.sense import chosen_sense

LINE = np.array([[0.0], [1], [2], [100], [101], [102]])


def blobs(seed, n):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 4)) + 4 * np.eye(4)[np.arange(n) % 2]


def forms(matrix):
    """The same weights, as people hold them."""
    n = len(matrix)
    names = [f"s{at}" for at in range(n)]
    frame = pd.DataFrame(matrix, names, names)
    pairs = [(names[u], names[v], matrix[u, v]) for u, v in itertools.combinations(range(n), 2)]
    molten = frame.stack().to_csv(sep="\t", header=False)
    lower = f"{n}\n" + "\n".join(" ".join([names[v], *map(str, matrix[v, :v])]) for v in range(n))
    objects = [matrix, matrix.tolist(), frame, pairs, squareform(matrix, checks=False)]
    texts = [frame.to_csv(), molten, molten.replace("\n", "\t0\t9/10\n"), lower]
    texts.append(pd.DataFrame(pairs, columns=["from", "to", "x"]).to_csv(index=False))
    return [*map(milp.load, [*objects, nx.from_numpy_array(matrix)]), *map(load_text, texts)]


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine"])
@pytest.mark.parametrize("n", [4, 7, 60])
def test_distances_are_questioned_in_every_form(metric, n):
    points = blobs(n, n)
    points[1] = points[0]
    assert {graph.sense for graph in forms(squareform(pdist(points, metric)))} == {None}


@pytest.mark.parametrize("cell", [np.nan, 0, -2e-16, -1, 9999])
@pytest.mark.parametrize("diagonal", [0, 2e-16, np.nan, np.inf])
def test_a_few_cells_do_not_hide_distances(cell, diagonal):
    for n in (4, 6, 12):
        matrix = squareform(pdist(blobs(n, n)))
        matrix[0, 3] = matrix[3, 0] = cell
        np.fill_diagonal(matrix, diagonal)
        assert milp.load(pd.DataFrame(matrix)).sense is None


@pytest.mark.parametrize("cell", [np.nan, 0, -1])
@pytest.mark.parametrize(("n", "spoiled"), [(5, 2), (6, 2), (6, 3), (7, 3)])
def test_several_cells_do_not_hide_a_small_table_of_distances(n, spoiled, cell):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        distances = pdist(rng.normal(size=(n, 20)))
        distances[rng.choice(len(distances), spoiled, replace=False)] = cell
        assert milp.load(pd.DataFrame(squareform(distances))).sense is None


def test_many_identical_items_do_not_hide_distances():
    points = blobs(0, 4)[[0] * 20 + [1, 1, 2, 3]]
    assert milp.load(squareform(pdist(points))).sense is None


def test_near_pairs_with_zeros_to_themselves_are_questioned():
    rows = [f"s{v} s{v} 0\ns{v} s{(v + 1) % 9} 0.0{v + 1}" for v in range(9)]
    assert load_text("\n".join(rows)).sense is None


def test_a_corner_that_says_distance_is_believed():
    assert load_text("distance,a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0").sense is None


@pytest.mark.parametrize("n", [6, 9, 60])
@pytest.mark.parametrize("diagonal", [0, 1])
def test_similarities_show_themselves_in_every_form(n, diagonal):
    matrix = squareform(np.exp(-pdist(blobs(n, n) + 6 * np.eye(4)[np.arange(n) % 2]) / 9))
    np.fill_diagonal(matrix, diagonal)
    assert {graph.sense for graph in forms(matrix)} == {"minimize"}


def test_a_diagonal_shows_similarities_without_any_pattern():
    noise = squareform(np.random.default_rng(0).random(45))
    assert (milp.load(noise).sense, milp.load(noise + np.eye(10)).sense) == (None, "minimize")


@pytest.mark.parametrize("n", [8, 40, 300])
def test_sparse_weighted_graphs_are_not_questioned(n):
    for seed in range(5):
        matrix = nx.to_numpy_array(nx.gnm_random_graph(n, 3 * n // 2, seed))
        matrix *= squareform(np.random.default_rng(seed).integers(1, 9, n * (n - 1) // 2))
        assert milp.load(matrix).sense == "minimize"


def test_the_answer_gives_the_tree_of_the_near_points():
    with pytest.raises(AmbiguousInput, match=r"--maximize.*--minimize"):
        milp.solve(pdist(LINE))
    assert milp.solve(pdist(LINE), maximize=True).cut(2).tolist() in (
        [0] * 3 + [1] * 3,
        [1] * 3 + [0] * 3,
    )


@pytest.mark.parametrize("option", [{"neighbors": 2}, {"threshold": 5}])
def test_sparsifying_distances_keeps_the_nearest(option):
    points = np.vstack([LINE[:2], LINE[1], LINE[3:]])
    distances = squareform(pdist(points))
    with pytest.raises(AmbiguousInput):
        milp.load(distances, **option)
    for graph in (
        milp.load(distances, maximize=True, **option),
        milp.load(milp.load(distances), maximize=True, **option),
        milp.load(points, features="euclidean", standardize=False, **option),
    ):
        assert graph.tails.tolist() == [0, 0, 1, 3, 3, 4]
        assert graph.heads.tolist() == [1, 2, 2, 4, 5, 5]
        assert (graph.farthest - graph.weights == distances[graph.tails, graph.heads]).all()
        assert chosen_sense(graph, True) == "minimize"


def test_keeping_every_neighbour_keeps_the_best_tree():
    distances = pdist(blobs(1, 8))
    tree = milp.solve(milp.load(distances, neighbors=7, maximize=True))
    assert milp.score(distances, tree) == pytest.approx(milp.solve(distances, maximize=True).cost)


@pytest.mark.parametrize("n", [12, 40, 300])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_lists_of_nearest_neighbours_show_their_sense(n, metric):
    graph = kneighbors_graph(blobs(n, n), 3, mode="distance", metric=metric)
    arcs = graph.tocoo()
    rows = list(zip(arcs.row.tolist(), arcs.col.tolist(), arcs.data.tolist(), strict=True))
    for data in (graph, rows, nx.DiGraph(graph)):
        assert milp.load(data).sense is None
    graph.data = np.exp(-graph.data)
    assert milp.load(graph).sense == "minimize"


def test_the_pairs_within_a_radius_show_their_sense():
    distances = squareform(pdist(blobs(0, 200)))
    near = (distances > 0) & (distances < 1.6)
    assert milp.load(nx.from_numpy_array(distances * near)).sense is None
    assert milp.load(nx.from_numpy_array(np.exp(-distances) * near)).sense == "minimize"


def test_counts_of_joint_papers_are_not_questioned():
    rng = np.random.default_rng(0)
    activity = 1 / np.arange(5, 405)
    papers = np.zeros((150, 400))
    for paper in papers:
        paper[rng.choice(400, rng.integers(2, 9), False, activity / activity.sum())] = 1
    assert milp.load(papers.T @ papers * (1 - np.eye(400))).sense == "minimize"


@pytest.mark.parametrize("title", ["length", "road_km", "Miles"])
def test_a_sparse_graph_of_lengths_is_questioned(title):
    roads = nx.Graph([(v, v + 1, {title: 1.5 * v + 0.25}) for v in range(6)])
    assert milp.load(roads).sense is None


def test_a_diagonal_of_uneven_sizes_shows_similarities():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        vectors = rng.random((12, 5)) * rng.lognormal(size=(12, 1))
        assert milp.load(vectors @ vectors.T).sense == "minimize"


def test_weights_that_break_many_triangles_are_no_distances():
    rng = np.random.default_rng(0)
    assert milp.load(squareform(rng.lognormal(0, 2, 190))).sense == "minimize"
    assert milp.load(nx.from_numpy_array(squareform(rng.random(190)))).sense == "minimize"
    distances = pdist(rng.normal(size=(20, 200)))
    distances[rng.choice(190, 12)], distances[:2] = 9999, (500, 700)
    assert milp.load(nx.from_numpy_array(squareform(distances))).sense is None
