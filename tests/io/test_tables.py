"""Edge lists and matrices as people, spreadsheets and scripts save them."""

import gzip
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from milp import InputError
from milp.io import load_text, summary
from milp.io.tables.names import indexed


def edges(text, filename="graph.txt", **options):
    graph = load_text(text, filename, **options)
    ends = zip(graph.tails, graph.heads, graph.weights, strict=True)
    return {tuple(sorted((graph.names[u], graph.names[v]))): w for u, v, w in ends}


EDGE_ROWS = [
    ["Source", "Target", "Weight"],
    ["Zoë", "Bob", "1.5"],
    ["Bob", "New York", "2"],
    ["New York", "Zoë", "0.25"],
    ["Dan", "Bob", "1200"],
]
MATRIX_ROWS = [
    ["", "Zoë", "Bob", "New York", "Dan"],
    ["Zoë", "1", "1.5", "0.25", "0"],
    ["Bob", "1.5", "1", "2", "1200"],
    ["New York", "0.25", "2", "1", "0"],
    ["Dan", "0", "1200", "0", "1"],
]
EXPECTED = {
    ("Bob", "Zoë"): 1.5,
    ("Bob", "New York"): 2,
    ("New York", "Zoë"): 0.25,
    ("Bob", "Dan"): 1200,
}
TITLES = ["", "My data", "Exported 2024-01-05, by Ann\n", "Table 1{0}{0}\n{0}{0}", "# a, b; c"]


def saved(rows, separator, decimal=".", title=""):
    def cell(text):
        text = text.replace(".", decimal)
        return f'"{text}"' if separator in text or (separator == " " and not text) else text

    lines = [separator.join(map(cell, row)) for row in rows]
    return "\n".join([title.format(separator), *lines]).lstrip("\n") + "\n"


@pytest.mark.parametrize("rows", [EDGE_ROWS, EDGE_ROWS[1:], MATRIX_ROWS])
@pytest.mark.parametrize("separator", ",;\t| ")
def test_separators_decimal_marks_and_titles(rows, separator):
    for decimal in ".,":
        for title in TITLES:
            text = saved(rows, separator, decimal, title)
            assert edges(text) == EXPECTED, text


@pytest.mark.parametrize("rows", [EDGE_ROWS, MATRIX_ROWS])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_line_ends_blank_rows_and_gzip(rows, encoding):
    for ending in ("\r\n", "\r", "\n\n", "\n,,\n", ",,\n", "  \n"):
        content = saved(rows, ",").replace("\n", ending).encode(encoding)
        assert edges(content) == edges(gzip.compress(content), "graph.csv.gz") == EXPECTED


PATH = {("a", "b"): 2, ("b", "c"): 3}
PLAIN = dict.fromkeys(PATH, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SOURCE,TARGET,WEIGHT\na,b,2\nb,c,3", PATH),
        ("Id,Type,Target,Label,Source,Weight\n0,Undirected,b,,a,2\n1,Undirected,c,,b,3", PATH),
        ('"","from","to","value"\n"1","a","b",2\n"2","b","c",3', PATH),
        ('"V1" "V2" "V3"\n"1" "a" "b" 2\n"2" "b" "c" 3', PATH),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"', PLAIN),
        (",0,1,2\n0,a,b,2\n1,b,c,3", PATH),
        ("0,1,2\na,b,2\nb,c,3", PATH),
        ("id,one,other\n1,a,b\n2,b,c", PLAIN),
        ("gene_a,gene_b\na,b\nb,c", PLAIN),
        ("V1,V2\na,b\nb,c", PLAIN),
        ("a,b,weight\na,b,2\nb,c,3", PATH),
        ("who,whom,calls,year\na,b,2,2001\nb,c,3,2002", PATH),
        ("sep=;\nfrom;to;n\na;b;2\nb;c;3", PATH),
        (",,\n,from,to\n,a,b\n,b,c", PLAIN),
        ('from,to,note,w\na,b,"two\nlines; here",2\nb,c,,3', PATH),
        ("from,to\na,b\nfrom,to\nb,c", PLAIN),
        ("a, b, 2\nb , c , 3", PATH),
        ("a  b\t2 # first\n  b c 3", PATH),
        ("a b 2 1700000000\nb c 3 1700000001", PATH),
        ("a b {'weight': 2}\nb c {'weight': np.float64(3.0), 'colour': 'red'}", PATH),
        ("```\na,b\nb,c\n```", PLAIN),
        ("Zoe\u0308,a\nb,Zo\xeb", {("Zoë", "a"): 1, ("Zoë", "b"): 1}),
        ("1.000000e+00 2.000000e+00 5e-01", {("1", "2"): 0.5}),
        ("from,to\n1,2.0\n2,3.0", {("1", "2"): 1, ("2", "3"): 1}),
        ("NA,2,0,0\n2,0,0,0\n0,0,0,0\n0,0,0,0", {("0", "1"): 2}),
        ("a b {}\nb c {}", PLAIN),
        ("#from to\na b\n#c d\nb c", PLAIN),
        ("#a,#b\n#b,#c", {("#a", "#b"): 1, ("#b", "#c"): 1}),
        ("1\t2\n2\t3\n3 4\n4\t5", {(str(v), str(v + 1)): 1 for v in range(1, 5)}),
        ("u v\n1 2\n2 4\n1 4", {("1", "2"): 1, ("2", "4"): 1, ("1", "4"): 1}),
        ("u v\n1 2\n2 3", {("1", "2"): 1, ("2", "3"): 1}),
        ("a b\nc d\nd e", {("a", "b"): 1, ("c", "d"): 1, ("d", "e"): 1}),
        ("n1 n2\nn3 n4", {("n1", "n2"): 1, ("n3", "n4"): 1}),
        ("a;b;1.234,5\nb;c;−50%", {("a", "b"): 1234.5, ("b", "c"): -0.5}),
        ('a,b,"1,234.5"\nb,c,"2,000"', {("a", "b"): 1234.5, ("b", "c"): 2000}),
        ("a;b;1,234\nb;c;0,5", {("a", "b"): 1.234, ("b", "c"): 0.5}),
        ("a,b,c\n0,2,0\n2,0,3\n0,3,0", PATH),
        ("a,0,2,0\nb,2,0,3\nc,0,3,0", PATH),
        ("a b c\na 0 2 0\nb 2 0 3\nc 0 3 0", PATH),
        ("name,c,a,b\na,0,0,2\nb,3,2,0\nc,0,0,3", PATH),
        (",a,b,c\na,,,\nb,2,,\nc,0,3,", PATH),
        (",a,b,c\na,0,2,0\nb,0,0,3\nc,0,0,0", PATH),
        (",a,b,c\na,FALSE,TRUE,FALSE\nb,TRUE,FALSE,TRUE\nc,FALSE,TRUE,FALSE", PLAIN),
        (",a,b\na,0,2\nb,2,0", {("a", "b"): 2}),
        (",a,b,c,d\na,0,2,0,0\nb,2,0,3,0\nc,0,3,0,0\nd (new),0,0,0,0", PATH),
        (",X1a,b.c\n1a,0,2\nb c,2,0", {("1a", "b c"): 2}),
        ("% bip unweighted\n1 1\n2 1", {("L1", "R1"): 1, ("L2", "R1"): 1}),
    ],
)
def test_layouts(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize("n", [4, 5, 30])
@pytest.mark.parametrize("labels", ["numbers", "ids", "words"])
@pytest.mark.parametrize("diagonal", [0, 1, np.nan])
def test_matrices_as_pandas_saves_them(n, labels, diagonal):
    rng = np.random.default_rng(n)
    matrix = np.triu(rng.integers(0, 5, (n, n)), 1).astype(float)
    matrix += matrix.T
    np.fill_diagonal(matrix, diagonal)
    names = {"numbers": range(n), "ids": range(107, 107 + 3 * n, 3)}.get(labels)
    frame = pd.DataFrame(matrix, *[names or [f"v{at:02}" for at in range(n)]] * 2)
    for index, header in ((True, True), (False, False), (False, True)):
        text = frame.to_csv(index=index, header=header)
        unclear = index and labels == "ids" and np.isnan(diagonal)
        if unclear:
            with pytest.raises(InputError, match="--header"):
                load_text(text)
        graph = load_text(text, header=unclear or None)
        assert graph.names == tuple(map(str, frame.columns if header else range(n)))
        assert (graph.weights == matrix[graph.tails, graph.heads]).all()
        assert graph.total_weight == np.nansum(np.triu(matrix, 1))


@pytest.mark.parametrize("seed", range(12))
def test_random_edge_lists_as_networkx_saves_them(seed):
    graph = nx.gnm_random_graph(8 + seed, 5 + 2 * seed, seed)
    if seed % 2:
        graph = nx.relabel_nodes(graph, "v{}".format)
    for number, edge in enumerate(graph.edges):
        graph.edges[edge]["weight"] = 1 + number % 3
    expected = {tuple(sorted(map(str, (u, v)))): w for u, v, w in graph.edges(data="weight")}
    for data in (True, ["weight"]):
        for delimiter in " ,\t":
            content = io.BytesIO()
            nx.write_edgelist(graph, content, data=data, delimiter=delimiter)
            assert edges(content.getvalue()) == expected


RING = "".join(f"p{v},p{(v + 1) % 9}\n" for v in range(9))


@pytest.mark.parametrize(
    ("text", "message", "remedy", "total"),
    [
        ("a;b;1,234\nb;c;2", "line 1: the comma in 1,234", {"decimal": "point"}, 1236),
        ("a;b;1,234\nb;c;2", "--decimal", {"decimal": "comma"}, 3.234),
        (";a;b;c\na;0;1.200;0\nb;1.200;0;0,5\nc;0;0,5;0", "both", {"decimal": "comma"}, 1200.5),
        ("hero,villain\n" + RING, "line 1: hero,villain may be a header", {"header": True}, 9),
        ("hero,villain\n" + RING, "--no-header", {"header": False}, 10),
        ("Friends, 2024\nann,bob\nbob,cy", "may be a header", {"header": True}, 2),
        ("u v\na b\nb c", "may be a header", {"header": False}, 3),
        ("a,b,1,5\nb,c,2,5\nc,d,3,25", "decimal comma", {"weight": "3"}, 6),
        ("5 4\n1 2\n2 3\n3 4\n1 5", "numbers of vertices and edges", {"header": True}, 4),
        ("from,to,calls,texts\na,b,1,5", "calls, texts could be", {"weight": "Texts"}, 5),
        ("a,b,2\nb,c,\nc,d,1", "line 2: the weight is missing", {"unweighted": True}, 3),
        ("a,b\nb,c,2\nc,d,1", "line 1: the weight is missing", {"unweighted": True}, 3),
        ("a b likes\nb c hates", "line 1: likes is not a number", {"unweighted": True}, 2),
        ("1.5,2,3\n4.5,5,6\n7,8,9\n1,1,2", "--features", {"format": "edges"}, 18),
    ],
)
def test_what_is_ambiguous_names_its_remedy(text, message, remedy, total):
    with pytest.raises(InputError, match=message):
        load_text(text)
    assert load_text(text, **remedy).total_weight == total


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,x\nb,c,2\nc,a,3", "line 1: x is not a number"),
        ("a,b,1\nb,c,2\nc,a,3\nTotal,,6", "line 4: remove this row of totals"),
        ("source,weight\na,1\nb,2\nc,2", "two columns of vertices"),
        ("1 2\n2 3\n3 4 5 6\n4 1\n5 1", "line 3: expected 2 cells, found 4"),
        ("a;b;1.5\nb;c;2,5", "line 2: 2,5 is not a number with a decimal point"),
        ('a,b\n"c,d\ne,f', "line 2: a quote is never closed"),
        (",a,b,c\na,0,1,1\nb,1,0,1\nd,1,1,0", "the row d has no column"),
        ("0,1,0,1\n1,0,x,1\n0,1,0,1\n1,1,1,0", "line 2: x is not a number"),
        ("0,1,0,1,1\n1,0,1,1,1\n0,1,0,1,1\n1,1,1,0,1", "no square matrix"),
        ("from,to,weight\na,b,1,5\nb,c,2,5", "line 2: expected 3 cells, found 4"),
        ("0,1,1\n1,0\n1,1,0", "line 2: expected 3 cells, found 2"),
        ("digraph { a -> b; b -> c }", "looks like Graphviz"),
        ('{"nodes": [1, 2]}', "looks like JSON"),
        ("# only a comment", "no rows of data"),
        ("a\0,\0b\0", "not text"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        load_text(text)


def test_the_summary_tells_what_was_skipped():
    line = summary(load_text("Calls in May 2024\nwho,whom,calls\na,b,2\nb,a,2\nb,b,1\nb,c,3"))
    for part in ("3 vertices, 2 edges, total weight 5", "weights from calls", "1 loop", "1 repeat"):
        assert part in line
    assert "1 title line skipped: Calls in May 2024" in line


def test_vertices_are_sorted_whatever_the_order_of_the_lines():
    assert load_text("10 2\n2 0\n1 10").names == ("0", "1", "2", "10")
    assert load_text("b 10\n2 a\na b").names == ("2", "10", "a", "b")
    long = "9" * 30
    assert load_text(f"1 {long}\n1 {long}8\n1 2").names == ("1", "2", long, long + "8")


@pytest.mark.parametrize("letters", ["019aZ_", "01aé"])
def test_long_lists_number_their_vertices_as_short_ones_do(letters):
    rng = np.random.default_rng(0)
    pool = ["".join(rng.choice(list(letters), rng.integers(1, 30))) for _ in range(300)]
    cells = rng.choice([*pool, "7", "007", "10", "9"], 30_000).tolist()
    names, indices = indexed(cells)
    assert names == indexed(list(set(cells)))[0]
    assert [names[index] for index in indices] == cells


@pytest.mark.parametrize("separator", [",", ", ", "\t", " "])
@pytest.mark.parametrize("last", ["x y", "Zoë", "long" * 9, 'say ""hi""', "a,b"])
def test_long_lists_read_as_short_ones_do(separator, last):
    rows = [(f'"v {v}"', f"{v % 97:03}", str(v % 5 + 1)) for v in range(10_000)]
    rows = [("from", "to", "weight"), *rows, ("7", f'"{last}"', "0.5")]
    expected = {(f"{v % 97:03}", f"v {v}"): v % 5 + 1 for v in range(10_000)}
    expected["7", last.replace('""', '"')] = 0.5
    assert edges("\n".join(map(separator.join, rows))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "weight,source,target\n5,a,b\n7,b,c",
        "n,from,to\n5,a,b\n7,b,c",
        ",X,from,to,n\n0,1,a,b,5\n1,2,b,c,7",
        "score,gene1,gene2\n5,a,b\n7,b,c",
        "gene1,name1,gene2,name2,score\na,A,b,B,5\nb,B,c,C,7",
        "source_name,source_id,target_id,target_name,weight\na,1,2,b,5\nb,2,3,c,7",
    ],
)
def test_ends_and_weights_stand_in_any_column(text):
    assert edges(text) == {("a", "b"): 5, ("b", "c"): 7}


def test_a_name_with_a_point_is_one_vertex_at_both_ends():
    assert load_text("from,to\n1.0,2.0\n2.0,2.5\n1.0,3.5").names == ("1.0", "2.0", "2.5", "3.5")


def test_a_comment_among_the_rows_is_reported():
    notes = load_text("# above\nfrom,to\na,b\n#tag,c\n\nb,c").notes
    assert notes[-1] == "1 comment line skipped: #tag,c"


def test_points_between_semicolons_may_group_thousands():
    text = "a;b;1.250\nb;c;750\n"
    with pytest.raises(InputError, match=r"the point in 1\.250 may mark"):
        edges(text)
    assert edges(text, decimal="comma")["a", "b"] == edges(text + "c;d;0,5")["a", "b"] == 1250
    assert edges(text + "c;d;0.125")["a", "b"] == 1.25


@pytest.mark.parametrize("title", ["dist", "Distance (km)", "jaccard_dissimilarity"])
def test_weights_called_distances_leave_the_sense_open(title):
    text = f"from,to,{title}\na,b,1\nb,c,9"
    assert load_text(text).sense is None
    assert load_text(text, unweighted=True).sense == "minimize"


def test_letters_that_cannot_be_decoded_do_not_merge_vertices():
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_text("café,bar\ncafè,bar\ncafê,bar\n".encode("mac_roman"), "edges.csv")
