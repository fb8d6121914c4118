"""Outputs keep off the other files of a run."""

import pytest

from milp.core.errors import InputError
from milp.core.files import check_distinct


def test_another_name_for_the_input_is_refused(tmp_path):
    source, alias = tmp_path / "in.csv", tmp_path / "alias.csv"
    source.write_text("a,b\n")
    alias.hardlink_to(source)
    with pytest.raises(InputError, match="it is the input"):
        check_distinct(alias, source)
