"""The tutorial, run as it is written."""

import doctest
import re
from pathlib import Path

from milp.cli.main import main

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, runner = {}, doctest.DocTestRunner()
    for language, text in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S):
        if language == "csv":
            Path("calls.csv").write_text(text)
        elif language == "sh":
            assert all(main(command.split()[1:]) == 0 for command in text.splitlines())
        else:
            examples = doctest.DocTestParser().get_doctest(text, names, "tutorial", None, 0)
            assert not runner.run(examples, clear_globs=False).failed
            names = examples.globs
    assert runner.tries and Path("wine.png").exists() and Path("clusters.csv").exists()
