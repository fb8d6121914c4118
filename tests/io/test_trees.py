"""Newick, linkages and cuts, against the tools that users have."""

import higra
import numpy as np
import pytest
import scipy.sparse
import skbio
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import clusters_of, instance_of, plain_cost, random_matrix
from scipy.cluster import hierarchy
from sknetwork.hierarchy import dasgupta_cost

import milp
from milp import InputError, Tree
from milp.core import newick
from milp.core.tree import balanced_parents, parents_of
from milp.io import load_tree, tree_from_text
from milp.results.drawing import sketch
from milp.results.hierarchy import Hierarchy


def random_tree(seed, names):
    rng, n = np.random.default_rng(seed), len(names)
    roots, merges = list(range(n)), []
    for node in range(n, 2 * n - 1):
        merges.append([roots.pop(rng.integers(len(roots))) for _ in range(2)])
        roots.append(node)
    return Tree(tuple(names), parents_of(np.array(merges, np.int64).reshape(-1, 2)))


def named_clusters(tree):
    return {frozenset(tree.names[v] for v in part) for part in clusters_of(tree.parent, tree.n)}


@pytest.mark.parametrize("seed", range(25))
def test_linkages_suit_scipy_and_score_alike_everywhere(seed):
    n = 2 + seed
    matrix = random_matrix(seed, n, "integer")
    matrix[0, 1] = matrix[1, 0] = 1
    graph = instance_of(matrix)
    tree = random_tree(seed, graph.names)
    linkage, cost = Hierarchy(graph, tree, "minimize").linkage, plain_cost(matrix, tree.parent)
    assert hierarchy.is_valid_linkage(linkage, throw=True)
    assert hierarchy.is_monotonic(linkage)
    assert sorted(hierarchy.dendrogram(linkage, no_plot=True)["leaves"]) == list(range(n))
    for k in range(1, n + 1):
        assert len(set(hierarchy.fcluster(linkage, k, "maxclust"))) == k
    assert milp.score(graph, linkage) == milp.score(graph, tree.newick) == cost
    by_sknetwork = dasgupta_cost(scipy.sparse.csr_matrix(matrix), linkage)
    assert by_sknetwork * graph.total_weight == pytest.approx(cost, rel=1e-5)
    leaves = higra.UndirectedGraph(n)
    leaves.add_edges(graph.tails, graph.heads)
    theirs = higra.scipy_linkage_matrix_to_binary_hierarchy(linkage)[0]
    assert higra.dasgupta_cost(theirs, graph.weights, leaves, mode="similarity") == cost


@pytest.mark.parametrize("max_size", [1, 3, 8, 30, 99])
def test_a_cut_by_size_keeps_the_largest_clusters_that_fit(max_size):
    graph = instance_of(random_matrix(3, 30, density=0.05))
    tree = random_tree(3, graph.names)
    labels = Hierarchy(graph, tree, "minimize").cut(max_size=max_size)
    fitting = [part for part in clusters_of(tree.parent, 30) if len(part) <= max_size]
    largest = {frozenset(part) for part in fitting if not any(part < other for other in fitting)}
    assert {frozenset(np.flatnonzero(labels == label)) for label in set(labels)} == largest


def test_components_come_apart_before_any_is_split():
    graph = milp.io.load_text("a b\nb c\nc d\nd e\nv w\nx y")
    tree = load_tree("(((a,b),(c,(d,e))),((v,w),(x,y)));", graph)
    assert Hierarchy(graph, tree, "minimize").cut(3).tolist() == [0, 0, 0, 0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("options", [{}, {"clusters": 0}, {"clusters": 3}, {"max_size": 0}])
def test_impossible_cuts(options):
    with pytest.raises(InputError):
        milp.solve("path:2").cut(**options)


# scikit-bio cannot read a name that is nothing but punctuation.
NAMES = st.text("ab_ '\"():;,[]é1.#{", min_size=2, max_size=4).filter(
    lambda name: name.strip("'(),;:")
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(NAMES, min_size=1, unique=True))
def test_newick_keeps_names(names):
    tree = random_tree(0, names)
    assert named_clusters(tree_from_text(tree.newick)) == named_clusters(tree)
    theirs = skbio.TreeNode.read([tree.newick], format="newick", verify=False)
    assert {node.name for node in theirs.traverse() if node.is_tip()} == set(names)


@pytest.mark.parametrize(
    "text",
    [
        "[&R] ((New_York:0.1,O'Neil:1e-3)95:2,c[&&NHX:a=b])root:0;",
        "(\r\n ('New York' , 'O''Neil' ) 'x y' ,\r\n c\r\n)",
        "((New_York:[&rate=1]0.1,O'Neil[&a={1,2}]: [&b] [&c] 2):[&rate=2]1,c);",
        "(('New York' ,O'Neil ),c );",
        "((New York,O'Neil),c);\n\n",
    ],
)
def test_newick_as_others_write_it(text):
    graph = milp.io.load_text("New York,O'Neil\nO'Neil,c")
    assert milp.score(graph, tree_from_text(text.encode("utf-16"), graph)) == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((a,b),c;", "closing bracket"),
        ("(a,b));", "opening bracket"),
        ("(a,,b);", "no name after leaf 'a'"),
        ("(a(b,c));", "comma is missing"),
        ("(a,'b);", "unmatched"),
        ("(a,b);(a,b);", "more than one tree"),
        ("", "no leaf"),
    ],
)
def test_broken_newick(text, cause):
    with pytest.raises(InputError, match=cause):
        newick.parse(text)


def test_linkages_as_others_save_them(tmp_path):
    import pandas as pd

    graph = instance_of(random_matrix(2, 9, density=0.5))
    linkage = hierarchy.linkage(np.random.default_rng(0).random((9, 2)))
    np.save(tmp_path / "a.npy", linkage)
    np.savetxt(tmp_path / "a.txt", linkage)
    pd.DataFrame(linkage).to_csv(tmp_path / "a.csv")
    pd.DataFrame(linkage).to_csv(tmp_path / "b.csv", index=False, sep=";", decimal=",")
    (tmp_path / "a.json").write_text(str(linkage.tolist()))
    assert {milp.score(graph, path) for path in tmp_path.iterdir()} == {milp.score(graph, linkage)}


def test_a_later_format_version_is_refused():
    with pytest.raises(InputError, match="format version 2"):
        tree_from_text('{"format_version": 2, "newick": "(a,b);"}')


def test_the_sketch_shows_control_characters_as_text():
    drawing = sketch(Tree(("a", "\x1b[2J", "c"), balanced_parents(3)))
    assert drawing == "┬─ c\n└─┬─ a\n  └─ \\x1b[2J"
