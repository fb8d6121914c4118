"""A name and a value a row, matched with a graph's vertices."""

import pickle

import numpy as np
import pandas as pd
import pytest

from milp import InputError
from milp.io import AmbiguousInput, load_text, vertex_numbers, vertex_values
from milp.io.sense import chosen_sense

NAMES = ("a", "b c", "d")
SERIES = pd.Series([3, 1, 2], ["d", "a", "b c"])


@pytest.mark.parametrize(
    "source",
    [
        b"d,3\na,1\nb c,2",
        b"Sizes\nwho;size\nd;3\na;1\nb c;2",
        b'"","who","size"\n"1","d",3\n"2","a",1\n"3","b c",2',
        SERIES.to_csv().encode(),
        SERIES,
        SERIES.to_dict(),
        pd.Series([1, 2, 3]),
        np.arange(1, 4),
        [1, 2, 3],
    ],
)
def test_values_come_in_the_order_of_the_vertices(source):
    assert vertex_values(source, NAMES) == ["1", "2", "3"]
    assert vertex_numbers(source, NAMES).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"a,1\nd,3", "vertex b c has no size"),
        (b"a,1\nb c,\nd,3", "vertex b c has no size"),
        (b"e,4\na,1\nb c,2\nd,3", "e is given a size, but is no vertex"),
        (b"a,1\nb c,2\nd,3\na,1", "a is given a size more than once"),
        (b"a,1\nb c,big\nd,3", "size of b c is big"),
        ([1, np.nan, 3], "vertex b c has no size"),
        ([1, 2], "each of 3 vertices, found 2"),
        ("absent.csv", "absent.csv: no such file"),
        (7, "a file, a dict"),
    ],
)
def test_faults_name_the_vertex(source, message):
    with pytest.raises(InputError, match=message):
        vertex_numbers(source, NAMES, "size")


def test_a_question_keeps_its_answers_between_processes():
    with pytest.raises(AmbiguousInput) as caught:
        chosen_sense(load_text("0,1,5\n1,0,4\n5,4,0"), None)
    asked = pickle.loads(pickle.dumps(caught.value))
    assert [answer.options for answer in asked.answers] == [{"maximize": True}, {"maximize": False}]
    assert "--" not in asked.question
    assert "--maximize" in str(asked)
