"""A SciPy linkage saved as a table."""

import numpy as np

from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.io.numbers import is_number, read_numbers
from milp.io.tables.cells import Table
from milp.io.tables.preamble import preamble


def read_linkage(text: str) -> Floats:
    """The two nodes that each row merges."""
    if text.startswith("#") and "\n" not in text:
        return np.empty((0, 2))
    table = Table(text)
    if table.width < 2 or not all(map(is_number, table.head[-1][:2])):
        raise InputError("this is no Newick tree, no JSON from solve and no linkage")
    start, titles = preamble(table, None)
    # pandas numbers the columns, and no first merge has size 3.
    if table.head[start][-4:] == ["0", "1", "2", "3"] or not table.head[start][0]:
        start, titles = start + 1, table.head[start]
    first = 1 if titles and not titles[0] else 0
    columns = table.columns(start, table.width)[first : first + 2]
    return np.column_stack([read_numbers(cells, table.numbers[start:], None) for cells in columns])
