"""Columns that are no weights or features, and tables that are no edge lists."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances, rbf_kernel
from sklearn.preprocessing import scale

import milp
from milp import InputError
from milp.io import AmbiguousInput, load_text

RNG = np.random.default_rng(0)
NAMES = [f"tree {letter}" for letter in "abcdefghijkl"]
FEATURES = pd.DataFrame(RNG.normal(size=(12, 3)).round(3), columns=["x", "y", "z"])
EXPECTED = milp.load(FEATURES.to_numpy(), features="cosine").weights
IDS = RNG.choice(90_000, 12, replace=False)


def answered(load, data, **options):
    """The graph after the first answer to each question, and the questions."""
    asked = []
    while len(asked) < 3:
        try:
            return load(data, **options), asked
        except AmbiguousInput as error:
            assert "--" not in error.question
            asked.append(error.question)
            options |= error.answers[0].options
    raise AssertionError(asked)


@pytest.mark.parametrize(
    "cells",
    [
        range(1, 13),
        np.sort(IDS),
        1_700_000_000 + IDS,
        [2019, 2020, 2021] * 4,
        [0, 1, 1] * 4,
        [True, False] * 6,
        [1, 2, 5] * 4,
        ["north", "south"] * 6,
        pd.date_range("2024-01-01", periods=12),
    ],
)
def test_what_is_no_measurement_never_silently_becomes_a_feature(cells):
    frame = FEATURES.assign(other=list(cells))
    frame.insert(0, "what", NAMES)
    for load, data in ((milp.load, frame), (load_text, frame.to_csv(index=False))):
        graph, _ = answered(load, data, features="cosine")
        assert graph.names == tuple(NAMES)
        assert np.array_equal(graph.weights, EXPECTED)
        assert "other left out" in graph.notes


@pytest.mark.parametrize(
    "top", ["probe\tx\ty\tz\n", "# Made by a tool\n#OTU ID\tx\ty\tz\n", "", "12 3\n"]
)
def test_numeric_ids_become_names(top):
    text = top + FEATURES.set_index(IDS).to_csv(sep=" " if top[:1] == "1" else "\t", header=False)
    graph, _ = answered(load_text, text, features="cosine")
    assert graph.names == tuple(map(str, IDS))
    assert np.array_equal(graph.weights, EXPECTED)


def test_row_numbers_in_front_and_a_class_behind_without_a_header():
    text = FEATURES.assign(kind=[1, 2, 3] * 4).set_axis(range(1, 13)).to_csv(header=False)
    graph, asked = answered(load_text, text, features="cosine")
    assert asked == ["input: column 5 may hold classes, and not a feature"]
    assert (graph.names[0], graph.weights.tolist()) == ("1", EXPECTED.tolist())


def test_every_answer_about_a_column_reads():
    text = FEATURES.assign(target=RNG.random(12)).set_index(IDS).to_csv(index_label="probe")
    with pytest.raises(AmbiguousInput, match=r"probe may hold ids.*target may hold") as caught:
        load_text(text, features="rbf")
    graphs = [load_text(text, features="rbf", **options) for _, options in caught.value.answers]
    assert [graph.points.shape[1] for graph in graphs] == [3, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,p,q\nAb,1,2.5\nCd,3,1.5\nAb,2,2.5\nEf,1,1.5", "two rows are called Ab"),
        ("name,p,cost\na,1.5,$4\nb,2.5,$7.5\nc,1.5,$2", r"column cost holds \$4"),
        ("name,p,mass\na,1.5,4 kg\nb,2.5,7.5 kg\nc,1.5,2 kg", "column mass holds 4 kg"),
        ("name,p,q\n,-,kg\na,1.5,2\nb,2.5,1\nc,3.5,3", "line 2"),
        ("name,p,q\na,1.5,2\nb,2.5,\nc,3.5,3", "line 3: column q .*--drop-columns q"),
        ("land,2019,2020,2021\na,1.5,2,3\nb,2,1,4\nc,5,5,1", "line 1: .*--header"),
        ("name,p,q\na,1.5,2\nb,2.5,1\nc,3,3\nSumme,7,6", "line 5: remove this row of totals"),
    ],
)
def test_faults_of_feature_tables_are_named(text, message):
    with pytest.raises(InputError, match=message):
        load_text(text, features="rbf")


@pytest.mark.parametrize(
    "text",
    [
        "name,age,wage\nann,23,40\nbob,45,80\ncy,31,55\ndan,52,95",
        "ann,23,40\nbob,45,80\ncy,31,55\ndan,52,95",
        "gene,s1,s2\nAb,23,40\nCd,45,80\nEf,31,55\nGh,52,95",
        "patient,age,wage\n11,23,40\n17,45,80\n19,31,55\n14,52,95",
        "name,p,q,r\nFig,150,7.1,10.4\nYam,170,9.5,9.8\nNut 2,8,2.2,12.8\nPea,60,5.0,9.9",
        "x,y\n0.5,1.5\n2.5,0.25\n1.5,3.5",
    ],
)
def test_features_do_not_pass_for_edges(text):
    with pytest.raises(AmbiguousInput, match="--features"):
        load_text(text)


def test_numbered_edges_without_a_header():
    ends = RNG.integers(1, 7, (12, 2))
    text = "".join(f"{row},{u},{v}\n" for row, (u, v) in enumerate(ends, 1))
    with pytest.raises(AmbiguousInput, match="--drop-columns 1"):
        load_text(text)
    assert load_text(text, drop_columns="1").n == len(np.unique(ends))


def test_a_long_list_with_an_unknown_header_is_edges():
    ends = RNG.integers(0, 3000, (4000, 2))
    text = "hero,villain,fights\n" + "".join(f"p{u},p{v},2\n" for u, v in ends)
    assert load_text(text).n == len(np.unique(ends))


GML = "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] {} ]".format(
    "edge [ source 1 target 2 mark {} ] edge [ source 2 target 3 mark {} ]"
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (GML.format(-1, -2), "ids"),
        (GML.format(74, 78), "ids"),
        (GML.format(1, 0), "flags"),
        ("from,to,seen\na,b,1\nb,c,0\nc,d,1", "flags"),
        ("from,to,record\na,b,1\nb,c,2\nc,d,3", "ids"),
        ("from,to,when\na,b,20240105\nb,c,20240211", "times"),
        ("from,to\na,b,1700000000\nb,c,1700000500", "times"),
        ("a b 1700000000000\nb c 1700000500000", "times"),
    ],
)
def test_what_is_no_measurement_never_silently_becomes_a_weight(text, kind):
    with pytest.raises(AmbiguousInput, match=f"may hold {kind}") as caught:
        load_text(text)
    weighted, plain = (load_text(text, **options) for _, options in caught.value.answers)
    assert weighted.total_weight != plain.total_weight == plain.m


POINTS = FEATURES.to_numpy() * [1, 5, 0.1] + 3


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"features": "cosine", "standardize": False}, (1 + cosine_similarity(POINTS)) / 2),
        ({"features": "rbf", "kernel_width": 2}, rbf_kernel(scale(POINTS), gamma=1 / 8)),
        (
            {"features": "rbf", "standardize": False},
            rbf_kernel(POINTS, gamma=1 / POINTS.var(0).sum()),
        ),
        ({"features": "euclidean", "columns": "1,3"}, euclidean_distances(scale(POINTS[:, ::2]))),
        ({"features": "rbf", "drop_columns": [1]}, rbf_kernel(scale(POINTS[:, 1:]))),
        ({"features": "rbf", "columns": "2-3"}, rbf_kernel(scale(POINTS[:, 1:]))),
    ],
)
def test_options_of_features(options, expected):
    frame = pd.DataFrame(POINTS, columns=["x", "y", "z"])
    text = frame.to_csv(index=False)
    for graph in (
        milp.load(POINTS, **options),
        milp.load(frame, **options),
        load_text(text, **options),
    ):
        assert graph.m == 66
        assert np.allclose(graph.weights, expected[graph.tails, graph.heads])
        assert graph.sense == ("maximize" if "euclidean" in options.values() else "minimize")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "rbf", "columns": "x,w"}, "no column w: choose from x, y, z"),
        ({"features": "cosine", "kernel_width": 1}, "goes with --features rbf"),
        ({"features": "rbf", "kernel_width": 0}, "positive number"),
        ({"standardize": False}, "go with --features"),
        ({"sheet": "one"}, "--sheet goes with"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        load_text(FEATURES.to_csv(index=False), **options)


def test_a_column_of_remarks_beside_a_matrix():
    text = "name,a,b,c,Notes\na,1,2,0,ok\nb,2,1,3,ok\nc,0,3,1,ok"
    graph, asked = answered(load_text, text)
    assert (graph.total_weight, len(asked)) == (5, 1)
    with pytest.raises(InputError, match="column Notes"):
        milp.load(pd.read_csv(io.StringIO(text)))
