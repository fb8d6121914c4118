"""Files, pictures and the words of an answer, from `solve` and from `cut`."""

import csv
import json
import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import milp
from milp.cli.main import main
from milp.cli.shared.tables import print_table
from milp.results.result import percentage

EDGES = "Zoë,b,5\nb,c,4\nZoë,c,4\nc,=d,1\n=d,e,6\n"
# What release 0.1.0 printed for path:4 with --maximize --json.
RELEASED = (
    '{"format_version": 1, "n": 4, "m": 3, "total_weight": 3, "sense": "maximize", "cost": 12, '
    '"bound": 12, "gap": 0.0, "status": "optimal", "stop_reason": "proved", "evidence": '
    '"exact arithmetic", "method": "auto", "seconds": 0.026, "newick": "((1,3),(0,2));", '
    '"details": {"root_bound": 12, "sets": 1}}'
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(EDGES, "utf-8")


def run(command, status=0):
    assert main(command.split()) == status


def words_in(svg):
    return [text.strip() for text in ElementTree.parse(svg).getroot().itertext()]


@pytest.mark.parametrize(("flag", "word"), [("", "similarities"), ("--maximize", "distances")])
def test_every_answer_says_how_the_weights_were_taken(flag, word, capsys):
    run(f"solve in.csv {flag} -o tree.json -o tree.svg")
    assert f"taken as {word}" in capsys.readouterr().out
    assert json.loads(Path("tree.json").read_text())["weights"] == word
    assert any(f"taken as {word}" in text for text in words_in("tree.svg"))
    assert f"taken as {word}" in milp.hierarchy("in.csv", "tree.json")._repr_html_()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_an_output_that_fails_stops_nothing_else(capsys):
    Path("full.nwk").symlink_to("/dev/full")
    run("solve in.csv --clusters 2 -o full.nwk -o clusters.csv", status=2)
    out, err = capsys.readouterr()
    assert "cannot write full.nwk" in err and Path("clusters.csv").exists()
    assert "optimal" in out
    assert milp.score("in.csv", out.partition("newick")[2]) == milp.solve("in.csv").cost


def test_a_saved_tree_is_cut_and_numbered_alike_everywhere(monkeypatch):
    run("solve in.csv -o tree.nwk")
    monkeypatch.setattr("milp.api.solving.solve", lambda *_, **__: pytest.fail("solved"))
    run("cut in.csv tree.nwk --clusters 2 --heights mean -o c.csv -o c.json -o c.svg -o c.nwk")
    expected = {"Zoë": 0, "b": 0, "c": 0, "=d": 1, "e": 1}
    assert json.loads(Path("c.json").read_text())["clusters"] == expected
    text = Path("c.csv").read_text("utf-8")
    assert text.startswith("\N{BYTE ORDER MARK}")
    assert {name.lstrip("'"): int(k) for name, k in csv.reader(text.split()[1:])} == expected
    assert {"0 (3)", "1 (2)", "mean similarity between the two sides"} <= set(words_in("c.svg"))
    assert ",c:2.0" in Path("c.nwk").read_text("utf-8").replace("(", ",")


def test_a_released_result_is_cut_in_the_sense_that_it_was_solved_in(capsys):
    Path("old.json").write_text(RELEASED)
    assert milp.score("path:4", "old.json") == 12
    run("cut path:4 old.json --clusters 2 --json")
    printed = json.loads(capsys.readouterr().out)
    assert (printed["weights"], list(printed["clusters"].values())) == ("distances", [0, 1, 0, 1])


def test_a_tree_that_is_not_binary_is_cut():
    assert milp.cut("in.csv", "((Zoë,b,c),((=d,e)));", 2).tolist() == [1, 0, 0, 0, 1]


def test_a_linkage_file_names_its_leaves_and_still_loads():
    result = milp.solve("in.csv")
    milp.save(result, "tree.csv")
    assert np.array_equal(np.loadtxt("tree.csv", delimiter=",", encoding="utf-8"), result.linkage)
    assert "# 0,'=d\n# 1,Zoë\n# 2,b\n# 3,c\n" in Path("tree.csv").read_text("utf-8")
    assert milp.score("in.csv", "tree.csv") == result.cost


def test_wrong_arguments_to_plot_name_the_way_out():
    result = milp.solve("in.csv")
    with pytest.raises(milp.InputError, match=r"milp\.hierarchy\(data, tree\)"):
        milp.plot(result.linkage)
    with pytest.raises(milp.InputError, match="one label for each of 5"):
        milp.plot(result, result.linkage)
    with pytest.raises(milp.InputError, match="choose from size, mean"):
        milp.plot(result, heights="max")


def test_a_name_is_drawn_in_a_font_that_has_it(tmp_path, monkeypatch, caplog):
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "east"])
    font.setupCharacterMap({ord("東"): "east"})
    font.setupGlyf(dict.fromkeys([".notdef", "east"], TTGlyphPen(None).glyph()))
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "east"], (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One Glyph", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "one.ttf")
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: [f"{tmp_path}/one.ttf"])
    figure = milp.plot(milp.solve(milp.io.load_text("東 b\nb c")))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        figure.savefig("tree.png")
    assert "no font" not in caplog.text
    milp.plot(milp.solve(milp.io.load_text("京 b\nb c")))
    assert "no font on this machine has 京" in caplog.text


@pytest.mark.parametrize(
    ("gap", "text"), [(3.88e-15, "<0.0001%"), (0, "0%"), (0.01234, "1.23%"), (25, "2,500%")]
)
def test_gaps(gap, text):
    assert percentage(gap) == text


def test_a_table_keeps_text_as_text_and_is_never_folded(capsys):
    print_table(["name", "n"], [["[red]" + "x" * 200, 5], ["y", 100]], left=["name"])
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:] == ["[red]" + "x" * 200 + "    5", "y" + " " * 206 + "100"]


def test_a_saved_sense_is_not_applied_to_other_weights():
    points = np.random.default_rng(0).random((6, 2))
    result = milp.solve(points, features="euclidean")
    milp.save(result, "tree.json")
    for tree in (result, "tree.json"):
        assert milp.hierarchy(points, tree, features="rbf").taken_as == "similarities"
