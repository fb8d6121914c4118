"""`hcmilp solve` and `hcmilp score`, and the files that they write."""

import contextlib
import io
import json
import os
import stat
import subprocess
import sys

import numpy as np
import pytest

from milp import InputError
from milp.cli.main import main
from milp.core.files import replacing, write_whole

EDGES = "from,to,weight\na,b,3\nb,c,1\nc,Zoë,3\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(EDGES, encoding="utf-8")
    return tmp_path


def test_json_is_all_of_standard_output(capsys):
    assert main(["solve", "in.csv", "--json", "--clusters", "2"]) == 0
    out, err = capsys.readouterr()
    answer = json.loads(out)
    assert (answer["cost"], answer["bound"], answer["status"]) == (16, 16, "optimal")
    assert answer["clusters"] == {"Zoë": 0, "a": 1, "b": 1, "c": 0}
    assert "read 4 vertices, 3 edges, total weight 7" in err


def test_every_output_and_scoring_them(folder, capsys):
    names = [f"tree.{extension}" for extension in ("nwk", "json", "csv", "svg", "png", "pdf")]
    assert main(["solve", "in.csv", *(f"-o{name}" for name in names)]) == 0
    assert "─ Zoë" in capsys.readouterr().out
    assert sorted(path.name for path in folder.iterdir()) == sorted([*names, "in.csv"])
    assert np.loadtxt("tree.csv", delimiter=",").shape == (3, 4)
    for name, start in zip(names[3:], (b"<?xml", b"\x89PNG", b"%PDF"), strict=True):
        assert (folder / name).read_bytes().startswith(start)
    for name in names[:3]:
        assert main(["score", "in.csv", name, "--json"]) == 0
        scored = json.loads(capsys.readouterr().out)
        assert [scored[key] for key in ("n", "m", "total_weight", "cost")] == [4, 3, 7, 16]


def test_clusters_from_standard_input_to_standard_output(folder, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EDGES.encode())))
    expected = "vertex,cluster\nZoë,0\na,1\nb,1\nc,0\n"
    assert main(["solve", "-", "--max-size", "3"]) == 0
    assert capsys.readouterr().out == expected
    assert main(["solve", "in.csv", "--clusters", "2", "-o", "out.csv"]) == 0
    assert (folder / "out.csv").read_text(encoding="utf-8-sig") == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o nowhere/tree.nwk", "cannot write nowhere/tree.nwk"),
        ("-o tree.doc", "end its name in .nwk"),
        ("-o in.csv", "it is the input"),
        ("--clusters 5", "from 1 to 4"),
    ],
)
def test_what_cannot_be_written_is_reported_before_the_solve(options, message, capsys, monkeypatch):
    monkeypatch.setattr("milp.api.solving.solve", lambda *_, **__: pytest.fail("solved"))
    assert main(["solve", "in.csv", *options.split()]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_failed_write_keeps_the_old_file(folder):
    with pytest.raises(InputError, match="No space"), replacing("in.csv") as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text(encoding="utf-8") for path in folder.iterdir()] == [EDGES]


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_replacing_keeps_links_and_modes(folder):
    (folder / "in.csv").chmod(0o600)
    (folder / "link.csv").symlink_to("in.csv")
    write_whole("link.csv", "new")
    assert (folder / "in.csv").read_text() == "new"
    assert stat.S_IMODE((folder / "in.csv").stat().st_mode) == 0o600


def test_a_terminal_that_has_only_ascii(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["solve", "in.csv"]) == 0
    assert rb"- Zo\xeb" in sys.stdout.buffer.getvalue()


def test_live_progress_on_a_terminal():
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "milp", "solve", "in.csv", "--json"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as child:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
        assert json.load(child.stdout)["cost"] == 16
    assert b"cost 16  bound 16  gap 0%" in shown
