"""However a command ends, a tree that it has found is not lost, and no traceback is shown."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import milp
from milp.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and /dev/full")

HARD = "gnp:60:0.3:1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def signalled_in(function, name, *words):
    """Run a command that gets a signal on calling `function`."""
    module, _, attribute = function.rpartition(".")
    script = (
        f"import os, signal, {module} as module, milp.cli.main\n"
        f"original = module.{attribute}\n"
        "def wrapped(*arguments):\n"
        f"    os.kill(os.getpid(), signal.{name})\n"
        "    return original(*arguments)\n"
        f"module.{attribute} = wrapped\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"
        "milp.cli.main.launch()"
    )
    command = [sys.executable, "-c", script, *words, "--json", "-o", "tree.nwk", "--threads", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr
    result = json.loads(done.stdout)
    assert milp.score(words[1], "tree.nwk") == result["cost"]
    return result


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_search_as_ctrl_c_does(name):
    result = signalled_in("milp.methods.auto.solve", name, "solve", HARD, "--time-limit", "600")
    assert result["stop_reason"] == "interrupted"


def test_a_signal_waits_while_the_tree_is_verified_and_saved():
    result = signalled_in("milp.api.solving.verified_result", "SIGINT", "solve", "path:6")
    assert result["status"] == "optimal"


def test_an_interrupted_search_is_still_certified():
    words = "certify", HARD, "--certificate", "proof"
    result = signalled_in("milp.methods.auto.solve", "SIGINT", *words)
    assert milp.check_certificate(HARD, "proof").cost == result["cost"]


def test_ctrl_c_during_the_check_keeps_the_tree(monkeypatch, capsys, caplog):
    def interrupted_check(*_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        returned.wait()

    returned = threading.Event()
    monkeypatch.setattr("milp.api.certifying._checked", interrupted_check)
    status = main(["certify", "karate", "--certificate", "proof", "--json", "-o", "tree.nwk"])
    returned.set()
    assert (status, json.loads(capsys.readouterr().out)["evidence"]) == (0, "exact arithmetic")
    assert milp.score("karate", "tree.nwk") == 853
    assert not Path("proof").exists() and "no certificate" in caplog.text


def test_a_certificate_that_cannot_be_written_stops_nothing_else(capsys):
    Path("proof").symlink_to("/dev/full")
    assert main(["certify", "path:6", "--certificate", "proof", "--json", "-o", "tree.nwk"]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["cost"] == milp.score("path:6", "tree.nwk")
    assert "cannot write proof" in err


def test_a_full_standard_output_gets_one_line_and_keeps_the_files():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "milp", "solve", "path:6", "-o", "tree.nwk"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert done.stderr.endswith("No space left on device\n") and "ignored" not in done.stderr
    assert milp.score("path:6", "tree.nwk") == 16


@pytest.mark.parametrize(
    "words",
    [
        "solve in.txt --log in.txt",
        "solve in.txt --checkpoint in.txt",
        "solve in.txt --require tree.nwk -o tree.nwk",
        "solve in.txt --start tree.nwk --log tree.nwk",
        "solve in.txt --log out.json -o out.json",
        "certify in.txt --require tree.nwk --certificate tree.nwk",
    ],
)
def test_no_file_of_a_run_is_written_over(words):
    Path("in.txt").write_text("a b\nb c\n")
    Path("tree.nwk").write_text("((a,b),c);")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(words.split()) == 2
    assert before == {path: path.read_bytes() for path in Path().iterdir()}
