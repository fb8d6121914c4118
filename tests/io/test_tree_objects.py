"""Parent arrays, and the trees of higra and networkx."""

import json

import higra
import networkx as nx
import numpy as np
import pytest

import milp
from milp.io import load_tree, tree_from_text
from milp.io.trees import load_saved

PATH = milp.load("path:4")
ARCS = [("r", "x"), ("r", 3), ("x", 0), ("x", "y"), ("y", 1), ("y", 2)]


def clusters(tree):
    leaves = [frozenset([name]) for name in tree.names] + [frozenset()] * len(tree.parent)
    for node, above in enumerate(tree.parent[:-1]):
        leaves[above] |= leaves[node]
    return {"".join(sorted(names)) for names in leaves if len(names) > 1}


@pytest.mark.parametrize(
    "source",
    [
        [5, 4, 4, 6, 5, 6, -1],
        np.array([5, 6, 6, 4, -1, 4, 5]),
        higra.Tree([5, 4, 4, 6, 5, 6, 6]),
        (higra.Tree([5, 4, 4, 6, 5, 6, 6]), np.arange(7)),
        nx.DiGraph(ARCS),
        nx.DiGraph(ARCS).reverse(),
        nx.Graph(ARCS[::-1]),
    ],
)
def test_every_form_gives_the_same_clusters(source):
    assert clusters(load_tree(source, PATH)) == {"12", "012", "0123"}


@pytest.mark.parametrize(
    "text",
    [
        "[5, 4, 4, 6, 5, 6, -1]",
        "5 4 4 6 5 6 6\n",
        "5,4,4,6,5,6,-1",
        "parent\r\n5\r\n4\r\n4\r\n6\r\n5\r\n6\r\n-1\r\n",
        "".join(f"{entry:.18e}\n" for entry in (5, 4, 4, 6, 5, 6, 6)),
    ],
)
def test_parent_arrays_as_people_save_them(text):
    assert clusters(tree_from_text(text, PATH)) == {"12", "012", "0123"}


@pytest.mark.parametrize("text", ["0 1 0.5 2", "0.0,1.0,1.0,2.0", "2 2 -1"])
def test_one_row_is_a_linkage_or_a_parent_array(text):
    assert clusters(tree_from_text(text)) == {"01"}


def test_an_undirected_tree_may_name_its_root():
    tree = nx.Graph([("r", 0), ("r", 1), ("r", "x"), ("x", 2), ("x", 3)])
    with pytest.raises(milp.InputError, match="root"):
        load_tree(tree, PATH)
    tree.graph["root"] = "x"
    assert clusters(load_tree(tree, PATH)) == {"01", "0123"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([0, 0, 1, 1], "2 leaves, but the graph 4"),
        ([4, 4, 5, 5, -1, -1], "one root"),
        ([4, 4, 5, 6, -1, 6, 5], "cycle"),
        ([4, 4, 4, 4.5, -1], "entry 3"),
        ([-1, 0, 0, 0, 0], "leaves come first"),
        (nx.cycle_graph(4), "no tree"),
        (nx.DiGraph([("r", 0), ("r", 9)]), "leaf 9 is not in the graph"),
        ({"a": 1}, "a tree is"),
    ],
)
def test_what_is_no_tree_is_refused_with_the_cause(source, cause):
    with pytest.raises(milp.InputError, match=cause):
        load_tree(source, PATH)


@pytest.mark.parametrize(("total_weight", "sense"), [(3, "maximize"), (7, None)])
def test_a_saved_result_tells_its_sense_for_its_own_weights(tmp_path, total_weight, sense):
    saved = {"newick": "((0,2),(1,3));", "sense": "maximize", "m": 3, "total_weight": total_weight}
    (tmp_path / "tree").write_text(json.dumps(saved))
    tree, found = load_saved(tmp_path / "tree", PATH)
    assert (clusters(tree), found) == ({"02", "13", "0123"}, sense)
    assert load_saved(saved["newick"], PATH)[1] is None
