"""Rows of figures as a table of text, or as CSV. Names stay text in both."""

import csv
import io
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from milp.bench.columns import MEANINGS
from milp.io.outputs import inert
from milp.results.drawing import printable
from milp.results.result import figure, percentage

Row = dict[str, Any]

MAX_NAME = 100


class Table(NamedTuple):
    """`left` names the columns of words. `bold` holds the row and column of the best cells.

    The last `totals` rows sum up the others.
    """

    title: str
    columns: list[str]
    cells: list[list[str]]
    left: Collection[str]
    meanings: Mapping[str, str]
    bold: Collection[tuple[int, int]] = ()
    totals: int = 0


def rounded(value: float) -> str:
    """Three significant digits, never with an exponent."""
    if not value or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{2 - int(f'{value:.2e}'.partition('e')[2])}f}"


def percent(share: float) -> str:
    return percentage(share) if share < 1 else f"{rounded(100 * share)}%"


# Other fractions are rounded.
_FORMATS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("cost", "bound", "root bound"), figure),
    **dict.fromkeys(("gap", "mean gap", "root gap"), percent),
    **dict.fromkeys(("excess", "mean excess", "worst excess"), percent),
    "cost ratio": "{:.4f}".format,
}


def table_of(title: str, rows: Sequence[Row], columns: Sequence[str]) -> Table:
    """Columns that are empty throughout are left out."""
    columns = [name for name in columns if any(row[name] not in (None, "") for row in rows)]
    cells = [[cell(name, row[name]) for name in columns] for row in rows]
    left = [name for name in columns if any(isinstance(row[name], str) for row in rows)]
    return Table(title, columns, cells, left, {name: MEANINGS[name] for name in columns})


def cell(column: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return printable(value, 300 if column == "reason" else MAX_NAME)
    return _FORMATS.get(column, str if isinstance(value, int) else rounded)(value)


def as_csv(rows: Sequence[Row]) -> str:
    """Every column, with every digit."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.replace(" ", "_") for column in columns)
    for row in rows:
        values = (row.get(column) for column in columns)
        writer.writerow(inert(printable(x, 1000)) if isinstance(x, str) else x for x in values)
    return text.getvalue()
