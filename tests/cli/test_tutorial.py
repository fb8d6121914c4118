"""The tutorial, run as it is written."""

import doctest
import re
from pathlib import Path

from milp.cli.main import main

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def block(language):
    return re.search(f"```{language}\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S)[1]


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("calls.csv").write_text(block("csv"))
    for command in block("sh").splitlines():
        assert main(command.split()[1:]) == 0
    outcome = doctest.testfile(str(TUTORIAL), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
    assert Path("tree.png").exists() and Path("clusters.csv").exists()
