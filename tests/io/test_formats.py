"""Every format against the ecosystem's own writers, and files that are damaged or too large."""

import gzip
import io
import tracemalloc
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import WEIGHT_KINDS, random_matrix

import milp
from milp import InputError
from milp.io import load_text


def dense(graph):
    matrix = np.zeros((graph.n, graph.n))
    matrix[graph.tails, graph.heads] = graph.weights
    return matrix + matrix.T


def write_metis(matrix, path):
    rows = [" ".join(f"{v + 1} {row[v]}" for v in np.flatnonzero(row)) for row in matrix]
    header = f"% made here\n{len(matrix)} {np.count_nonzero(matrix) // 2} 011\n"
    path.write_text(header + "".join(f"7 {row}\n" for row in rows))


def write_dimacs(matrix, path):
    arcs = [f"a {u + 1} {v + 1} {matrix[u, v]}\n" for u, v in np.argwhere(matrix)]
    path.write_text(f"c made here\np sp {len(matrix)} {len(arcs)}\n" + "".join(arcs))


def by_networkx(write):
    return lambda matrix, path: write(nx.from_numpy_array(matrix), path)


WRITERS = {
    "a.gml": by_networkx(nx.write_gml),
    "a.gml.gz": by_networkx(nx.write_gml),
    "a.graphml": by_networkx(nx.write_graphml),
    "a.gexf": by_networkx(nx.write_gexf),
    "a.net": by_networkx(nx.write_pajek),
    "sparse.mtx": lambda m, path: scipy.io.mmwrite(path, scipy.sparse.coo_array(m)),
    "general.mtx": lambda m, path: scipy.io.mmwrite(path, m, symmetry="general"),
    "dense.mtx": lambda m, path: scipy.io.mmwrite(path, m),
    "a.npy": lambda m, path: np.save(path, m),
    "dense.npz": lambda m, path: np.savez_compressed(path, similarities=m),
    "sparse.npz": lambda m, path: scipy.sparse.save_npz(path, scipy.sparse.csr_array(m)),
    "a.txt": lambda m, path: np.savetxt(path, m, header="made here"),
    "a.graph": write_metis,
    "a.gr": write_dimacs,
}


@pytest.mark.parametrize("filename", WRITERS)
def test_round_trip(filename, tmp_path):
    for seed, kind in enumerate(WEIGHT_KINDS):
        matrix = random_matrix(seed, 5 + seed, kind)
        WRITERS[filename](matrix, tmp_path / filename)
        assert np.array_equal(dense(milp.load(tmp_path / filename)), matrix)
        # Standard input has no extension to go by.
        named = "metis" if filename == "a.graph" else None
        content = (tmp_path / filename).read_bytes()
        assert np.array_equal(dense(load_text(content, format=named)), matrix)


@pytest.mark.parametrize("write", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
def test_graph6(write):
    graph = nx.gnp_random_graph(70, 0.1, 1)
    for content, name in ((write(graph), "-"), (write(graph, header=False), "a.g6")):
        assert np.array_equal(dense(load_text(content, name)), nx.to_numpy_array(graph))


def test_labels_name_the_vertices_unless_they_repeat():
    gml = 'graph [ node [ id 1 label "Zo&#235; &amp; R&D" ] node [ id 2 label "{}" ] ]'
    assert load_text(gml.format("Ève")).names == ("Zoë & R&D", "Ève")
    assert load_text(gml.format("Zoë & R&D")).names == ("1", "2")


def test_graphml_defaults_and_edges_that_share_an_id():
    graph = load_text(
        '<?xml version="1.0" encoding="UTF-8"?><graphml><key id="w" for="edge" attr.name="weight">'
        '<default>3</default></key><graph><node id="a"/><node id="b"/><edge id="0" source="a" '
        'target="b"/><edge id="0" source="a" target="b"><data key="w">2</data></edge></graph>'
        "</graphml>".encode("utf-16"),
        combine="sum",
    )
    assert graph.total_weight == 5


def test_pajek_two_mode_matrix():
    graph = load_text("*Vertices 5 2\n*Matrix\n1 0 2\n0 3 0")
    assert (graph.tails.tolist(), graph.heads.tolist()) == ([0, 0, 1], [2, 4, 3])


MTX = "%%MatrixMarket matrix coordinate real general\n"
DAMAGED = [
    ("a.gml", "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: node 2 is not"),
    ("a.gml", "graph [ node [ id 1 ]\nnode [ id 1 ] ]", "line 2: node 1 is declared twice"),
    ("a.gml", "graph [\nnode [ id 1 ", r"line 2: this \[ is never closed"),
    ("a.gml", "graph [ " + "a [ " * 50_000, "never closed"),
    ("a.gexf", "<gexf>\n<graph></gexf>", "line 2: not valid XML"),
    ("a.graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
    ("a.net", "*Vertices 2\n*Edges\n1 3", "line 3: vertex 3 is not among"),
    ("a.paj", "*Vertices 2\n*Network b\n*Vertices 2", "line 3: a second network"),
    ("a.mtx", MTX.replace("general", "a\x16"), r"real a\\x16"),
    ("a.mtx", MTX + "2 3 0", "not square"),
    ("a.mtx", MTX + "2 2 2\n1 2 1", "declares 2 entries, but the file has 1"),
    ("a.mtx", MTX + "2 2 1\n1 2 x", "line 3: x is not a number"),
    ("a.gr", "p tdp 2 1\n0 1", "line 2: vertex 0 is not among"),
    ("a.gr", "p tdp 3 1\n1 2\n2 3", "declares 1 edges, but the file has 2"),
    ("a.graph", "3 5\n2\n1 3\n2", "declares 5 edges, but the file has 2"),
    ("a.graph", "1 2\n2 3\n3 4", "--format edges"),
    ("a.cnf", "p cnf 3 2\n1 2 0\n2 3 0", "this is a formula"),
    ("a.net", '*Vertices 2\n1 "a"\n1 "b"', "line 3: vertex 1 is declared twice"),
    ("a.g6", "D??\nD?_", "holds 2 graphs"),
    ("a.g6", "D?", "not valid graph6"),
    ("a.gz", gzip.compress(b"1 2\n" * 50)[:-9], "gzip data is damaged"),
    ("a.npy", b"\x93NUMPY\x01", "not a readable numpy file"),
]


@pytest.mark.parametrize(("filename", "content", "message"), DAMAGED, ids=range(len(DAMAGED)))
def test_damage_is_named(filename, content, message):
    with pytest.raises(InputError, match=message):
        load_text(content, filename)


def test_pickles_and_damaged_workbooks_are_refused():
    pickled, workbook = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([[{}]]))
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    with pytest.raises(InputError, match="Object arrays"):
        load_text(pickled.getvalue())
    with pytest.raises(InputError, match="not a readable workbook"):
        load_text(workbook.getvalue())


def saved_arrays(**arrays):
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


HUGE = 10**12
OVERSIZED = {
    "a.gr": lambda: f"p tdp {HUGE} 1\n1 2",
    "a.col": lambda: f"p edge 5 {HUGE}\ne 1 2",
    "a.graph": lambda: f"{HUGE} 1\n2\n1",
    "a.net": lambda: f"*Vertices {HUGE}\n*Edges\n1 2",
    "a.mtx": lambda: MTX + f"{HUGE} {HUGE} 1\n1 2 1",
    "b.mtx": lambda: f"%%MatrixMarket matrix array real general\n{HUGE} {HUGE}\n1",
    "a.s6": lambda: ":~~~~~~~~",
    "a.g6": lambda: "~~~~~~~~",
    "a.npz": lambda: saved_arrays(format="coo", shape=[HUGE, HUGE], row=[0], col=[1], data=[1]),
    "b.npz": lambda: saved_arrays(a=np.zeros((4200, 4200))),
    "a.txt": lambda: "\n" * 30_000_001 + "1 2",
    "a.gz": lambda: gzip.compress(b"0" * 2**22) * 2500,
}


@pytest.mark.parametrize("filename", OVERSIZED)
def test_what_is_too_large_is_refused_in_little_memory(filename):
    content = OVERSIZED[filename]()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="past the limit"):
            load_text(content, filename)
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()


SEEDS = [(name, text) for name, text, _ in DAMAGED if isinstance(text, str) and len(text) < 200]
SEEDS += [("a.csv", ",a,b,c\na,0,1,2\nb,1,0,\nc,2,,0"), ("a.csv", 'from;to;w\n"a";b;1,5\nb;c;2')]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(SEEDS),
    st.integers(0, 60),
    st.integers(0, 4),
    st.text('01 ,;"\n\t[]*#a.-²', max_size=5),
)
def test_any_edit_gives_a_graph_or_a_message(seed, at, removed, inserted):
    filename, text = seed
    try:
        graph = load_text(text[:at] + inserted + text[at + removed :], filename)
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert ((graph.tails < graph.heads) & (graph.heads < graph.n)).all()
        assert np.isfinite(graph.weights).all()
