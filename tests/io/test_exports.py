"""Logs, pivots and tables as other programs export them are read rightly or questioned."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import milp
from milp.io import AmbiguousInput, load_text

EDGES = nx.to_pandas_edgelist(nx.les_miserables_graph())
PAIRS = EDGES[["source", "target"]]
SMALL = np.random.default_rng(0).integers(1, 13, len(EDGES))
ITEMS = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
NAMES = [f"s{row}" for row in range(30)]


def answered(text, answer=0, **options):
    with pytest.raises(AmbiguousInput) as asked:
        load_text(text, **options)
    return load_text(text, **options | asked.value.answers[answer].options)


@pytest.mark.parametrize("title", ["month", "end_time", "firstYear", "layer", "RelType", "pmid"])
def test_a_title_can_show_that_small_numbers_are_no_weights(title):
    assert answered(PAIRS.assign(**{title: SMALL}).to_csv(index=False), -1).total_weight == 254


@pytest.mark.parametrize("title", ["times_met", "hours", "count", "words"])
def test_amounts_stay_weights(title):
    assert load_text(PAIRS.assign(**{title: SMALL}).to_csv()).total_weight == SMALL.sum()


@pytest.mark.parametrize("times", [20 * np.cumsum(SMALL // 6), 202000 + SMALL])
def test_untitled_times_are_questioned(times):
    assert answered(PAIRS.assign(t=times).to_csv(index=False, header=False), -1).total_weight == 254


@pytest.mark.parametrize(
    ("place", "cells"), [(0, 2000 + SMALL), (0, "2020-01-01"), (1, "interacts")]
)
def test_a_column_before_or_between_the_ends_is_no_vertex(place, cells):
    table = EDGES.copy()
    table.insert(place, "other", cells)
    graph = answered(table.to_csv(index=False, header=False), header=False)
    assert (graph.n, graph.total_weight) == (77, 820)


def test_a_bipartite_list_of_ratings_is_not_questioned():
    rows = [f"u{user},{film},{1 + user * film % 5}" for user in range(9) for film in range(1, 30)]
    assert load_text("\n".join(rows)).n == 38


def test_the_margins_of_a_crosstab_are_refused():
    both = pd.concat([PAIRS, PAIRS.set_axis(["target", "source"], axis=1)], ignore_index=True)
    table = pd.crosstab(both.source, both.target, margins=True)
    for read in (lambda: milp.load(table), lambda: load_text(table.to_csv())):
        with pytest.raises(milp.InputError, match="totals"):
            read()
    assert milp.load(table.iloc[:-1, :-1]).m == 254


def test_small_counts_of_named_rows_are_no_edges():
    table = pd.DataFrame([[0, 1, 2], [1, 2, 2], [2, 3, 1], [0, 3, 4]], NAMES[:4], ["p", "q", "r"])
    assert answered(table.to_csv()).names == tuple(NAMES[:4])
    with pytest.raises(AmbiguousInput, match="--features"):
        milp.load(table)


def test_pairs_in_an_index_are_edges():
    series = EDGES.set_index(["source", "target"]).weight
    for data in (series, series.to_frame(), series.rename(None).rename_axis([None, None])):
        assert (milp.load(data).n, milp.load(data).total_weight) == (77, 820)


def test_a_matrix_printed_by_r_is_refused():
    with pytest.raises(milp.InputError, match="as R prints"):
        load_text("     [,1] [,2] [,3]\n[1,] 0 1 0\n[2,] 1 0 3\n[3,] 0 3 0\n")


def test_a_pivot_of_one_triangle_leaves_nothing_out():
    graph = load_text("j,0,1,2\n1,5,,\n2,1,2,\n3,1,1,7\n")
    assert (graph.m, graph.notes) == (6, ("matrix", "one triangle filled"))


def test_dates_with_points_are_left_out_of_features():
    table = ITEMS.assign(seen=[f"{day:02}.01.2020" for day in range(1, 31)]).set_axis(NAMES)
    assert "seen left out" in load_text(table.to_csv(), features="rbf").notes


def test_names_that_all_repeat_are_refused():
    with pytest.raises(AmbiguousInput, match="two rows are called s0"):
        load_text(ITEMS.set_axis(NAMES[:15] * 2).to_csv(), features="rbf")


@pytest.mark.parametrize("title", ["labels", "true_class"])
def test_many_classes_are_known_by_their_title(title):
    table = ITEMS.assign(**{title: np.arange(30) * 7 % 23})
    assert f"{title} left out" in answered(table.to_csv(index=False), features="rbf").notes
