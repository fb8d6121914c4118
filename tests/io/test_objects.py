"""Graphs, arrays and frames held in Python, and tables of features."""

import io
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from oracles import random_matrix
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

import milp
from milp import InputError
from milp.io import load_text

MATRIX = random_matrix(1, 7, "negative", 0.8)
NAMES = list("abcdefg")
GRAPH = nx.relabel_nodes(nx.from_numpy_array(MATRIX), dict(enumerate(NAMES)))
FRAME = pd.DataFrame(MATRIX, NAMES, NAMES)


def dense(graph):
    matrix = np.zeros((graph.n, graph.n))
    matrix[graph.tails, graph.heads] = graph.weights
    return matrix + matrix.T


@pytest.mark.parametrize(
    "data",
    [
        MATRIX,
        MATRIX.tolist(),
        MATRIX.astype(np.int8),
        np.triu(MATRIX),
        scipy.sparse.csr_matrix(MATRIX),
        scipy.sparse.dok_array(MATRIX),
        scipy.sparse.coo_array(np.tril(MATRIX)),
        GRAPH,
        nx.MultiDiGraph(GRAPH),
        FRAME,
        FRAME[NAMES[::-1]],
        FRAME.replace(0, np.nan),
        FRAME.reset_index(),
        FRAME.reset_index(drop=True),
        pd.DataFrame(MATRIX),
        nx.to_pandas_edgelist(GRAPH),
        nx.to_pandas_edgelist(GRAPH, source="u", target="v"),
    ],
)
def test_every_kind_of_object_gives_the_same_graph(data):
    graph = milp.load(data)
    assert np.array_equal(dense(graph), MATRIX)
    assert graph.names in (tuple(NAMES), tuple("0123456"))


def test_rows_of_edges():
    assert milp.load([("a", "b", 2), ("b", "c", 0.5)], format="edges").total_weight == 2.5
    assert milp.load(np.array([[1, 2, 0.5], [2, 7, 1]]), format="edges").names == ("1", "2", "7")


def test_single_precision_may_round_asymmetrically():
    matrix = np.float32([[0, 0.3], [0.3, 0]])
    matrix[0, 1] = np.nextafter(matrix[0, 1], 1)
    assert milp.load(matrix).m == 1


def test_options_apply_to_built_in_graphs():
    assert milp.load("karate-weighted", unweighted=True).total_weight == 78
    assert milp.load("prisms:1", unweighted=True).sense == "maximize"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.ones((2, 3)), {}, "not square"),
        (np.ones((3, 3, 3)), {}, "2 dimensions"),
        (np.eye(2) * 1j, {}, "real numbers"),
        ([[0, np.nan], [np.nan, 0]], {}, "0-1 is nan"),
        ([[0, 2, 0], [0, 0, 3], [1, 0, 0]], {}, "--combine"),
        (nx.Graph([(1, "1")]), {}, "two vertices are called 1"),
        (nx.Graph([(1, 2, {"weight": "heavy"})]), {}, "heavy is not a number"),
        (nx.Graph(), {}, "no vertices"),
        (pd.DataFrame(), {}, "two columns"),
        ({1: 2}, {}, "cannot read a dict"),
        ("no-such-file.csv", {}, "no such file"),
        (MATRIX, {"weight": "size"}, "no weight called size"),
        (MATRIX, {"combine": "min"}, "unknown combine"),
        (MATRIX, {"timelimit": 1}, "unknown option 'timelimit'"),
        (MATRIX, {"neighbors": 0}, "1 or more"),
    ],
)
def test_bad_objects(data, options, message):
    with pytest.raises(InputError, match=message):
        milp.load(data, **options)


def test_small_objects_load_no_heavy_library():
    code = (
        "import sys, milp, networkx, numpy; milp.load(networkx.path_graph(9)); "
        "milp.load(numpy.ones((9, 9))); print({'pandas', 'scipy', 'numba', 'bs4'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


POINTS = np.random.default_rng(0).normal(size=(20, 3)) * [1, 100, 0.01]


@pytest.mark.parametrize(
    ("features", "oracle"),
    [("cosine", lambda points: (1 + cosine_similarity(points)) / 2), ("rbf", rbf_kernel)],
)
def test_features(features, oracle):
    expected = oracle(scale(POINTS)) * (1 - np.eye(20))
    frame = pd.DataFrame(POINTS, [f"p{row}" for row in range(20)], list("xyz")).assign(kind="a")
    bare = io.StringIO()
    np.savetxt(bare, POINTS)
    for graph in (milp.load(data, features=features) for data in (POINTS, frame)):
        assert np.allclose(dense(graph), expected)
    for text in (
        frame.to_csv(sep=";", decimal=","),
        pd.DataFrame(POINTS).to_csv(),
        bare.getvalue(),
    ):
        assert np.allclose(dense(load_text(text, features=features)), expected)
    assert load_text(frame.to_csv(), features=features).names == tuple(frame.index)


def test_sparsifying():
    full = dense(milp.load(POINTS, features="rbf"))
    nearest = kneighbors_graph(scale(POINTS), 3).toarray()
    for data, options in ((POINTS, {"features": "rbf"}), (full, {})):
        graph = milp.load(data, neighbors=3, **options)
        assert np.allclose(dense(graph), full * (nearest + nearest.T > 0))
        assert np.allclose(dense(milp.load(data, threshold=0.4, **options)), full * (full >= 0.4))


def test_a_missing_feature_is_named():
    with pytest.raises(InputError, match="line 3: column y has no number: fill it in"):
        load_text("x,y\n1.5,2\n3,NA\n4,5", features="rbf")


@pytest.mark.parametrize("title", ["id", "sample_id", "CustomerID"])
def test_ids_are_names_and_no_feature(title):
    text = f"{title},lipid,grid\n10,2,3\n20,3,4\n90,1,1"
    expected = dense(milp.load([[2, 3], [3, 4], [1, 1]], features="rbf"))
    frame = pd.read_csv(io.StringIO(text))
    for graph in (load_text(text, features="rbf"), milp.load(frame, features="rbf")):
        assert graph.names == ("10", "20", "90")
        assert np.array_equal(dense(graph), expected)


def test_what_has_no_rows_is_no_edge_list():
    with pytest.raises(InputError, match="holds no rows of edges"):
        milp.load(3, format="edges")
