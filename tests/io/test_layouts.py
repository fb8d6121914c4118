"""Triangles, workbooks and the other shapes that the same weights come in."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.distance import squareform

import milp
from milp import InputError
from milp.io import AmbiguousInput, load_text

CONDENSED = np.random.default_rng(0).integers(2, 50, 10).astype(float)
MATRIX = squareform(CONDENSED)
CELLS = MATRIX.astype(int).astype(str).tolist()
NAMES = list("pqrst")
FRAME = pd.DataFrame(MATRIX, NAMES, NAMES)


def same(graph):
    return graph.n == 5 and graph.weights.tolist() == CONDENSED.tolist()


@pytest.mark.parametrize("names", [NAMES, list("12345")])
@pytest.mark.parametrize("separator", " \t,")
def test_triangles(names, separator):
    lower = [[names[v], *CELLS[v][:v]] for v in range(5)]
    for rows in (
        [["5"], *lower],
        [["5"], *([names[v], *CELLS[v][: v + 1]] for v in range(5))],
        [["5"], *([names[v], *CELLS[v][v + 1 :]] for v in range(5))],
        [["5"], *([names[v], *CELLS[v]] for v in range(5))],
        [["", *names[:-1]], *lower[1:]],
        [["", *names], *lower],
    ):
        graph = load_text("\n".join(map(separator.join, rows)))
        assert same(graph), rows
        assert graph.names == tuple(names)


def test_triangles_without_names():
    for rows in (
        [CELLS[v][:v] for v in range(5)],
        [CELLS[v][: v + 1] for v in range(5)],
        [CELLS[v][v:] for v in range(5)],
        CONDENSED.astype(str)[:, None],
        [CONDENSED.astype(str)],
    ):
        assert same(load_text("\n".join(map(" ".join, rows)))), rows


def test_a_missing_cell_of_a_triangle():
    graph = load_text("4\np\nq 99\nr NA 80\ns 79 81 98")
    assert (graph.m, graph.notes[2]) == (5, "1 missing cell taken as no edge")


def test_a_pivot_lacks_its_first_row_and_last_column():
    low, high = np.triu_indices(5, 1)
    pairs = pd.DataFrame({"a": high, "b": low, "w": CONDENSED})
    pivot = pairs.pivot(index="a", columns="b", values="w")
    for frame in (pivot, pivot.T, pd.read_csv(io.StringIO(pivot.to_csv()))):
        assert same(milp.load(frame))
    assert same(load_text(pivot.to_csv()))


def test_a_frame_of_single_precision_rounds_as_its_array_does():
    matrix = np.float32(MATRIX / 7)
    matrix[0, 1] = np.nextafter(matrix[0, 1], np.float32(9))
    assert np.array_equal(milp.load(pd.DataFrame(matrix)).weights, milp.load(matrix).weights)


def test_two_edges_are_no_matrix():
    rows = [(0, 1), (1, 2)]
    for data in (rows, list(map(list, rows)), nx.path_graph(3).edges):
        assert milp.solve(data).cost == 5
    assert load_text("0 1\n1 2").n == 3


def test_a_header_behind_a_comment_mark():
    text = "#gene1\tgene2\tscore\nA\tB\t9\nB\tC\t2\nC\tD\t5"
    for options in ({}, {"header": True}, {"weight": "score"}):
        assert load_text(text, **options).total_weight == 16


def test_a_lone_vertex_is_refused_on_any_line():
    for text, line in (("d\na b\nb c", 1), ("a b\nd\nb c", 2)):
        with pytest.raises(InputError, match=f"line {line}: an edge needs two vertices"):
            load_text(text)


def test_a_huge_weight_excuses_no_clash():
    with pytest.raises(AmbiguousInput, match="different weights, 2 and 7"):
        load_text("a,b,2\nb,a,7\nb,c,1e14\nc,d,1e14\nd,e,1e14")
    assert load_text("a,b,1e-17\nb,a,3e-17\nb,c,0.5\nc,d,1").m == 3


def test_a_named_weight_makes_a_wide_table_an_edge_list():
    rows = [f"{u} {v} 98 300 2 0 1 300 1 300 1e-50 {w}" for u, v, w in ("ab5", "bc7", "ba5")]
    assert load_text("\n".join(rows), weight=12).total_weight == 12


def test_every_ordered_pair_with_0_or_1_is_a_matrix():
    arcs = {(1, 2), (2, 3), (3, 2)}
    rows = [f"{u},{v},{int((u, v) in arcs)}" for u in (1, 2, 3) for v in (1, 2, 3)]
    assert milp.solve(load_text("\n".join(["ego,alter,knows", *rows]))).cost == 5


def test_a_point_that_groups_thousands_is_questioned():
    with pytest.raises(AmbiguousInput, match=r"point in 1\.500"):
        load_text("a\tb\t5\nb\tc\t1.500")


def test_xml_is_read_in_its_declared_encoding():
    text = (
        '<?xml version="1.0" encoding="koi8-r"?><graphml><graph><node id="Ель"/></graph></graphml>'
    )
    assert load_text(text.encode("koi8-r")).names == ("Ель",)


def test_weights_that_change_over_time_are_combined():
    values = "".join(f'<attvalue for="weight" value="{w}" timestamp="{w}"/>' for w in (3, 8))
    edge = f'<edge source="a" target="b"><attvalues>{values}</attvalues></edge>'
    nodes = '<nodes><node id="a"/><node id="b"/></nodes>'
    text = f"<gexf><graph>{nodes}<edges>{edge}</edges></graph></gexf>"
    with pytest.raises(AmbiguousInput, match="--combine"):
        load_text(text)
    assert load_text(text, combine="sum").total_weight == 11


def test_matrix_market_adds_entries_as_scipy_does():
    text = "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 4\n1 2 4\n2 3 1\n"
    assert load_text(text).total_weight == scipy.io.mmread(io.StringIO(text)).sum()


def test_konect_says_its_size_and_its_kind():
    with pytest.raises(InputError, match="declares 3 edges, but the file has 2"):
        load_text("% sym unweighted\n% 3 4 4\n1 2\n2 3")
    assert load_text("% sym unweighted\n% 2 6 6\n1 2\n2 4").n == 6
    assert load_text("% bip unweighted\n% 2 2 3\n1 2\n2 2").names[-1] == "R3"
    for text in ("% 3 3 3\n1 2\n1 2\n2 3", "% 2 3 3\n1 2 2\n2 3 1"):
        assert load_text("% sym positive\n" + text).weights.tolist() == [2, 1]


def test_quirks_of_pajek_and_metis():
    assert load_text("*Vertices 3\n*Arcslist\n2 -1 -3").m == 2
    assert load_text("3 2 10 0\n9 2\n9 1 3\n9 2", "a.graph").m == 2


def test_workbooks():
    content = io.BytesIO()
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 7], "weight": [0.5, 2]})
    with pd.ExcelWriter(content) as book:
        FRAME.to_excel(book, sheet_name="matrix", startrow=2, startcol=1)
        edges.to_excel(book, sheet_name="edges", index=False)
        pd.DataFrame().to_excel(book, sheet_name="empty")
    with pytest.raises(AmbiguousInput, match=r"--sheet matrix\|edges(?!\|)"):
        load_text(content.getvalue())
    assert same(load_text(content.getvalue(), sheet="matrix"))
    assert load_text(content.getvalue(), sheet="edges").names == ("1", "2", "7")


def test_parquet():
    assert same(load_text(FRAME.to_parquet()))
    assert load_text(FRAME.to_parquet(), features="rbf", columns="p,q").names == tuple(NAMES)
    with pytest.raises(InputError, match="not a readable Parquet file"):
        load_text(FRAME.to_parquet()[:-9])


def test_matlab():
    content = io.BytesIO()
    problem = {"A": scipy.sparse.csc_array(MATRIX), "name": "five"}
    scipy.io.savemat(content, {"Problem": problem, "gnd": np.arange(5), "fea": MATRIX[:, :2]})
    assert same(load_text(content.getvalue()))
    assert load_text(content.getvalue(), features="rbf").points.shape == (5, 2)
    with pytest.raises(InputError, match="not a readable MATLAB file"):
        load_text(content.getvalue()[:200])
