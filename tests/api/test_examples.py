"""The Python examples of the README and the reference, run as they are written."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_example_ends_with_a_proof(page, tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / page).read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search("```python\n(.*?)```", text, re.S)[1], names)
    assert names["result"].status == "optimal"
