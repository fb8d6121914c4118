"""Winners, heuristics and the tables for print, from runs with made-up figures."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from milp.bench.crosstabs import crosstabs
from milp.bench.known import KnownValues
from milp.bench.report import Report
from milp.bench.run_tables import run_tables
from milp.bench.summaries import ranked
from milp.bench.typesetting import as_latex, as_markdown

NAMES = [r"a_b & 5% #1 $x^2$ {~} \input{x}", "[1]|*b* <i>c</i> `d` &amp;", "*--é"]


def section_of(records):
    return Report(records, KnownValues()).sections[0]


def opening(records):
    return " ".join(Report(records, KnownValues()).opening()[0][1])


@pytest.fixture
def mixed(record):
    return [
        record("a", "slow", 8, 100, 100),
        record("a", "fast", 1, 100, 100),
        record("a", "rough", 0.001, 130, None),
        record("a", "fine", 0.5, 110, None),
        record("b", "slow", 60, 180, 250, "maximize"),
        record("b", "fast", 60, 190, 200, "maximize"),
        record("b", "rough", 0.003, 100, None, "maximize"),
        record("b", "fine", 0.5, 190, None, "maximize"),
    ]


def test_the_opening_names_each_winner_and_its_margin(mixed):
    text = opening(mixed)
    assert "Provers: fast wins. It solved 1 of 2 runs" in text and "8.00 times as fast" in text
    assert "Heuristics: fine wins. Its trees are 7.5% worse than the optimum or best bound" in text
    assert "rough, are 40% worse, in 0.00200 s" in text


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        ([("a", "x", 1, 9, 9), ("a", "y", 1.05, 9, 9)], "x and y tie"),
        ([("a", "x", 60, 10, 5), ("a", "y", 60, 10, 9)], "gap is 10%, by y, against 50% by x"),
        ([("a", "x", 1, 9, 9), ("b", "y", 1, 9, 9)], "no winner"),
        ([("a", "x", 5, 9, 9), ("b", "x", 1, 9, 9), ("a", "y", 2, 9, 9)], "all made: y wins"),
        ([("a", "x", 1, 8, None), ("a", "y", 1, 10, None)], "as good as the best tree"),
        ([("a", "x", 1, 9, 9), ("a", "y", 5, 8, 8)], "its bound 9 is past a tree of 8"),
    ],
)
def test_no_more_is_claimed_than_the_runs_show(record, runs, words):
    assert words in opening([record(*run) for run in runs])


def test_a_heuristic_has_its_real_time_and_its_excess_over_the_best_bound(mixed):
    section = section_of(mixed)
    fine, rough = ranked(section, section.heuristics)
    assert (rough["mean seconds"], rough["mean excess"]) == pytest.approx((0.002, 0.4))
    assert (fine["best trees"], fine["excess over"]) == (1, "1 optimum, 1 best bound")
    assert list(section.provers) == ["slow", "fast"]


def test_each_unsolved_run_says_why(record):
    def ended(name, outcome, message):
        run = record("a", name, 1, 9 if outcome == "feasible" else None, 5)
        return replace(run, answer=replace(run.answer, outcome=outcome, message=message))

    records = [
        ended("time", "feasible", ""),
        ended("memory", "feasible", "memory_limit"),
        ended("large", "refused", "too many rows"),
        record("a", "late", 61, 9, 9),
        record("a", "solved", 1, 9, 9),
        record("a", "heuristic", 1, 9, None),
    ]
    assert [row[-1] for row in run_tables(section_of(records))[0].cells] == [
        "stopped at the time limit",
        "stopped for lack of memory",
        "refused: too many rows",
        "the proof came after the time limit",
    ]


def test_the_best_of_each_row_is_bold_in_either_sense(mixed):
    costs, times = (
        as_markdown(table, "").splitlines()[4:6] for table in crosstabs(section_of(mixed))
    )
    assert costs == [
        "| a | 24 | 30 | 100 | **100** | **100** | 130 | 110 |",
        "| b (max) | 24 | 30 | (200) | 180 | **190** | 100 | **190** |",
    ]
    assert times == [
        "| a | 24 | 30 | 8.00 | **1.00** |",
        "| b (max) | 24 | 30 | (38.9%) | (5.26%) |",
    ]


@pytest.fixture
def odd_names(record):
    return Report([record(name, NAMES[0], 1, 9, 9) for name in NAMES], KnownValues())


def test_names_stay_text_in_markdown(odd_names):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(odd_names.typeset(as_markdown))
    table = BeautifulSoup(html, "html.parser").table
    assert [cell.text for cell in table.select("td:first-child")][:3] == NAMES
    assert table.select("th")[-1].text == NAMES[0]


def test_names_stay_text_in_latex(odd_names, tmp_path):
    text = odd_names.typeset(as_latex)
    assert (
        r"a\_b \& 5\% \#1 \$x\textasciicircum{}2\$ \{\textasciitilde{}\} \textbackslash{}" in text
    )
    assert "\n{[}1]" in text and "\n{*}-{}-é" in text
    if shutil.which("pdflatex"):
        head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        (tmp_path / "paper.tex").write_text(head + text + r"\end{document}")
        subprocess.run(
            ["pdflatex", "-halt-on-error", "paper"], stdin=subprocess.DEVNULL, check=True
        )
