"""A table of figures, as cells of text or as CSV. Names stay text in both."""

import csv
import io
from collections.abc import Callable
from typing import Any, NamedTuple

from milp.io.outputs import inert
from milp.results.drawing import printable
from milp.results.result import figure, percentage

_MAX_CELL = 100


def _rounded(value: float) -> str:
    """Three significant digits, never with an exponent."""
    if not value or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{2 - int(f'{value:.2e}'.partition('e')[2])}f}"


# Other fractions are rounded.
_FORMATS: dict[str, Callable[[Any], str]] = {
    "cost": figure,
    "bound": figure,
    "root bound": figure,
    "gap": percentage,
    "mean gap": percentage,
    "root gap": percentage,
    "cost ratio": "{:.4f}".format,
}


class Table(NamedTuple):
    title: str
    rows: list[dict[str, Any]]
    caption: str = ""

    @property
    def columns(self) -> list[str]:
        """Those that are empty throughout are left out."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [n for n in names if any(row.get(n) not in (None, "") for row in self.rows)]

    def is_text(self, column: str) -> bool:
        return any(isinstance(row.get(column), str) for row in self.rows)

    def cells(self) -> list[list[str]]:
        columns = self.columns
        return [[_cell(column, row.get(column)) for column in columns] for row in self.rows]


def _cell(column: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return printable(value, _MAX_CELL)
    return _FORMATS.get(column, str if isinstance(value, int) else _rounded)(value)


def as_csv(table: Table) -> str:
    """Every column, with every digit."""
    columns = list(dict.fromkeys(name for row in table.rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.replace(" ", "_") for column in columns)
    for row in table.rows:
        values = (row.get(column) for column in columns)
        writer.writerow(inert(printable(x, 1000)) if isinstance(x, str) else x for x in values)
    return text.getvalue()
