"""Inputs that other tools refuse or misread, each with its right result."""

import csv
import io
import itertools
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import skbio

import milp
from milp import InputError
from milp.io import load_text, summary
from milp.io.outputs import clusters_csv
from milp.io.pictures import picture


def solved(text, filename="input", **options):
    result = milp.solve(load_text(text, filename, **options), time_limit=30)
    assert result.status == "optimal"
    return result


def test_disconnected():
    result = solved("0 1\n2 3\n4 5")
    assert result.cost == 6
    assert np.isfinite(result.linkage).all()
    labels = result.cut(2)
    assert len(set(labels)) == 2
    assert (labels[::2] == labels[1::2]).all()


@pytest.mark.parametrize(
    ("text", "filename"),
    [
        ("p tdp 4 2\n1 2\n2 3", "a.gr"),
        ("4 2\n2\n1 3\n2\n\n", "a.graph"),
        ("*Vertices 4\n*Edges\n1 2\n2 3", "a.net"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2", "a.mtx"),
    ],
)
def test_declared_isolated_vertex(text, filename):
    result = solved(text, filename)
    assert (result.names, result.cost) == (("1", "2", "3", "4"), 5)


@pytest.mark.parametrize(("text", "n"), [("0,0,0\n" * 3, 3), ("0", 1), ("p tdp 1 0", 1)])
def test_no_edges_or_one_vertex(text, n, tmp_path):
    result = solved(text)
    assert (result.n, result.cost, result.gap) == (n, 0, 0)
    assert result.cut(1).tolist() == [0] * n
    milp.save(result, tmp_path / "tree.svg")
    for name in ("tree.nwk", "tree.csv", "tree.json"):
        milp.save(result, tmp_path / name)
        assert milp.score(result.instance, tmp_path / name) == 0


def test_tied_heights():
    pairs = "01 12 02 34 45 35 67 78 68 23 56 80"
    result = solved("\n".join(" ".join(pair) for pair in pairs.split()))
    assert result.cost == 48
    assert [len(set(result.cut(k))) for k in range(1, 10)] == list(range(1, 10))


def test_zero_weight():
    result = solved("0 1 10\n1 2 1\n0 2 0")
    assert (result.m, result.cost) == (2, 23)


def test_rounding_asymmetry():
    assert solved(f"1,0.3,0.1\n{0.1 + 0.2},1,0.1\n0.1,0.1,1").cost == 1.2


def test_real_asymmetry_in_any_order():
    for lines in itertools.permutations(["a b 2", "b a 11", "b c 5"]):
        with pytest.raises(InputError, match=r"pair (a-b|b-a) .* --combine sum\|mean\|max"):
            load_text("\n".join(lines))
        assert solved("\n".join(lines), combine="sum").cost == 41


def test_sums_do_not_depend_on_the_order_of_lines():
    lines = [f"a b {weight}" for weight in (0.1234567891, 1e8 / 3, 0.7777777771, 2 / 3)]
    orders = itertools.permutations(lines)
    assert len({load_text("\n".join(o), combine="sum").weights[0] for o in orders}) == 1


def test_a_pair_listed_again():
    assert "2 repeats" in summary(load_text("a b\nb a\na b"))
    text = "a b 2\nb a 2\na b 2"
    totals = [load_text(text, combine=how).total_weight for how in (None, "sum", "mean", "max")]
    assert totals == [2, 6, 2, 2]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("1 2 3\n2 1 4\n3 4 1", "matrix"),
        ("1 2 3\n2 3 4\n3 1 5", "edge list"),
        ("0 1\n1 0", "matrix"),
        ("1 2\n3 4", "edge list"),
    ],
)
def test_edge_list_or_matrix(text, kind):
    assert f"({kind}" in summary(load_text(text))
    assert "(edge list" in summary(load_text(text, format="edges", combine="max"))
    assert "(matrix" in summary(load_text(text, format="matrix", combine="max"))


@pytest.mark.parametrize(
    "text", ["*Vertices 4\n*Arcs\n1 2\n2 1\n3 2\n1 4", "0 1 0 1\n1 0 0 0\n0 1 0 0\n0 0 0 0"]
)
def test_unweighted_arcs(text):
    graph = load_text(text)
    assert (graph.m, graph.total_weight) == (3, 3)
    assert "either direction" in summary(graph)


def test_negative_weight():
    result = solved("0 1 2\n1 2 1\n0 2 -1")
    assert (result.cost, result.cut(2).tolist()) == (4, [0, 0, 1])


def test_unit_diagonal():
    matrix = nx.to_numpy_array(nx.karate_club_graph(), weight=None) + np.eye(34)
    assert solved("\n".join(" ".join(map(str, row)) for row in matrix)).cost == 853


@pytest.mark.parametrize("title", ["Weight", "value", "attr1"])
def test_weight_column(title):
    gml = f"graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 id 9 {title} 7 ] ]"
    for text in (gml, f"Source,Target,Id,{title}\n1,2,9,7"):
        assert load_text(text).total_weight == 7
        assert f"weights from {title.lower()}" in summary(load_text(text)).lower()
        assert load_text(text, weight="id").total_weight == 9
        assert load_text(text, unweighted=True).total_weight == 1
        with pytest.raises(InputError, match="no weight called size"):
            load_text(text, weight="size")


@pytest.mark.parametrize("text", ["0,1,5\n1,0,4\n5,4,0", ",a,b,c\na,,1,5\nb,1,,4\nc,5,4,"])
def test_looks_like_distances(text):
    with pytest.raises(InputError, match=r"--maximize.*--minimize"):
        milp.solve(load_text(text))
    assert milp.solve(load_text(text), maximize=True).cost == 29
    assert milp.solve(load_text(text), maximize=False).cost == 25


@pytest.mark.parametrize("text", ["0,2,2\n2,0,2\n2,2,0", "9,1,5\n1,9,4\n5,4,9"])
def test_does_not_look_like_distances(text):
    assert load_text(text).sense == "minimize"


def test_missing_cells():
    graph = load_text(",a,b,c\na,1,NA,2\nb,,1,3\nc,2,3,1")
    assert graph.m == 2
    assert "2 missing cells" in summary(graph)


def test_names_that_look_like_other_things():
    for text in ("NA 007\n7 1e3", "NA,007\n007,7\n7,1e3"):
        assert set(load_text(text).names) == {"NA", "007", "7", "1e3"}


def test_names_with_punctuation():
    names = ["Doe, Jane", "a_b", "t:1", "O'Neil", "Zoë", "<b>", "=1+1", "$x^$", '5" [d]']
    text = io.StringIO()
    csv.writer(text).writerows(itertools.pairwise(names))
    result = solved(text.getvalue())
    assert {tip.name for tip in skbio.TreeNode.read([result.newick]).tips()} == set(names)
    assert milp.score(result.instance, result.newick) == result.cost
    assert set(names) <= set(ElementTree.fromstring(picture(result, "svg")).itertext())
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    cells = {row[0] for row in csv.reader(io.StringIO(clusters_csv(result, result.cut(2))))}
    assert cells == {"vertex", "'=1+1", *names} - {"=1+1"}


def test_gml_without_labels_and_with_a_repeated_edge():
    edge = "edge [ source 5 target 7 ]"
    graph = load_text(f'Creator "x"\ngraph\n[\nnode [ id 5 ] node [ id 7 ] {edge} {edge} ]')
    assert (graph.names, graph.total_weight) == (("5", "7"), 1)


def test_pajek_sections():
    graph = load_text(
        '*Network n\n*Vertices 4\n1 "a b" 0.1 0.2\n2 c\n3 "d"\n4 "e"\n*Arcs :1 "likes"\n1 2\n'
        "*Arcs :2\n2 3 1 c Red\n*Arcslist\n1 3 4\n*Matrix\n0 0 0 0\n0 0 0 1\n0 0 0 0\n0 0 0 0\n"
        "*Partition p\n*Vertices 4\n1\n1\n2\n2\n"
    )
    assert (graph.names, graph.m) == (("a b", "c", "d", "e"), 5)


def test_header_contradicts_the_body():
    with pytest.raises(InputError, match="declares 3 edges, but the file has 2"):
        load_text("p edge 3 3\ne 1 2\ne 2 3")


def test_deep_tree(tmp_path):
    star = milp.load(nx.star_graph(1999))
    caterpillar = "(" * 1999 + "0" + "".join(f",{leaf})" for leaf in range(1, 2000)) + ";"
    assert milp.score(star, caterpillar) == 2_000_999
    tree = milp.io.load_tree(caterpillar, star)
    result = milp.Result(
        star, tree, "minimize", 2_000_999, 0, "feasible", "finished", "exact arithmetic", "", 0
    )
    assert len(set(result.cut(1000))) == 1000
    milp.save(result, tmp_path / "tree.png")
    for name in ("tree.nwk", "tree.csv", "tree.json"):
        milp.save(result, tmp_path / name)
        assert milp.score(star, tmp_path / name) == 2_000_999


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("((a,b),(c,d));", "leaf d is not in the graph"),
        ("(a,b);", "no leaf c"),
        ("((a,b),(c,a));", "leaf a is in the tree more than once"),
        ([[0, 1], [0, 3]], "merges leaf a more than once"),
        ([[0, 1]], "no leaf is c"),
        ([[0, 4], [1, 2]], "row 1 of the linkage merges 4"),
    ],
)
def test_tree_does_not_match_the_graph(tree, message):
    with pytest.raises(InputError, match=message):
        milp.score(load_text("a b\nb c"), tree)


def test_trees_are_scored_by_their_shape():
    path = load_text("a b\nb c\nc d")
    assert milp.score(path, [[0, 1, 9, 2], [2, 3, 5, 2], [4, 5, 1, 4]]) == 8
    assert milp.score(path, "((a,b,c),(d));") == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b 1\nb c nan\nc d 2", "line 2: .*b-c is nan"),
        ("a b 1\n\nb c -inf", "line 3: .*b-c is -inf"),
        ("0 1 1 1\n1 0 NaN 1\n1 1 0 1\n1 1 1 0", "line 2: .* is nan"),
        ("0 1 1 1\n1 0 1\n1 1 0 1\n1 1 1 0", "line 2: expected 4 cells, found 3"),
        ("", "the file is empty"),
        (None, "this is a folder"),
    ],
)
def test_bad_files(text, message, tmp_path):
    path = tmp_path / "bad.txt"
    path.mkdir() if text is None else path.write_text(text)
    with pytest.raises(InputError, match=f"bad.txt: {message}"):
        milp.load(path)
