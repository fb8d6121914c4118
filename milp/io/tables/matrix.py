"""A table that is a square matrix or one triangle of it, with or without names along its sides."""

import re
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Floats
from milp.core.errors import InputError
from milp.io.columns import counts_rows, places, spelled
from milp.io.limits import check_dense_size
from milp.io.listing import Listing, listed, repeated
from milp.io.matrices import (
    EDGE_COLUMNS,
    check_square,
    mostly_shared,
    named_listing,
    narrow_is_matrix,
    symmetric,
)
from milp.io.numbers import Numbers, is_missing, is_number, is_value
from milp.io.questions import AmbiguousInput
from milp.io.reading import Reading
from milp.io.tables.cells import MAX_TITLES, Table, trimmed
from milp.io.tables.headers import end_columns
from milp.io.tables.preamble import ambiguous, preamble, skipped_note


class Layout(NamedTuple):
    """The matrix is the rows from `start` on, and the cells at `kept`.

    `labelled` rows start with their name. A triangle's rows grow by `step` cells each.
    """

    start: int
    labelled: bool
    header: list[str] | None
    kept: list[int]
    step: int = 0


def read_matrix(table: Table, reading: Reading) -> Listing | None:
    """None if the table is not laid out as a matrix."""
    forced = reading.format == "matrix"
    # PHYLIP counts the rows in a line above them, and starts each with a name.
    counts = (at + 1 for at, row in enumerate(table.head) if row == [str(len(table) - at - 1)])
    body = next((body for body in counts if body < len(table) - 1), 0)
    layout = _triangle(table, body) or _named(table, reading)
    if not layout and (
        forced or not (reading.weight or any(map(end_columns, table.head[:MAX_TITLES])))
    ):
        layout = _square(table, body, reading)
    if layout is None:
        if forced:
            check_square(len(table) - preamble(table, reading.header)[0], table.width)
            raise InputError("the table holds more than a matrix of numbers and its names")
        return None
    labels, values, missing = _body(table, layout, reading)
    lines = table.numbers[layout.start :] if len(values) == len(table) - layout.start else None
    listing = named_listing(values, missing, labels or None, layout.header, reading, lines)
    listing.notes += skipped_note(table, layout.start - bool(layout.header))
    if layout.labelled and layout.header and len(top := table.head[layout.start - 1]) > len(values):
        listing.title = top[0]
        listing.left_out = [title for title in top[1:] if title not in layout.header]
    return listing


def _named(table: Table, reading: Reading) -> Layout | None:
    """The rows start with the names that stand in a row above them."""
    if len(table) > 2 * table.width + MAX_TITLES or reading.header is False:
        return None
    labels = [(table.row(index) or [""])[0] for index in range(len(table))]
    for index, top in enumerate(table.head[:MAX_TITLES]):
        rows, titles = labels[index + 1 :], [""] * (len(table.row(index)) < table.width) + top
        # A bare symmetric matrix also has its first row down its first column.
        if len(titles) < table.width or is_number(titles[0]) or not mostly_shared(rows, titles[1:]):
            continue
        if not _values(table.row(-1)[1:]):
            return None
        if all(map(is_number, titles[1:])) and not reading.header:
            if len(rows) != len(titles) - 1 or repeated(rows) or not all(map(str.isdecimal, rows)):
                return None
            hollow = top == titles and is_missing(top[0]) and "" in table.row(index + 1)[1:2]
            if hollow and not counts_rows(top[1:]):
                raise ambiguous(table, index, "the vertices' numbers or the first row of weights")
        dropped = places(reading.drop_columns or (), titles)
        kept = [at for at in range(1, len(titles)) if at not in dropped]
        if len(kept) > len(rows) and (others := [at for at in kept if titles[at] not in rows]):
            extra = listed([titles[at] for at in others])
            raise AmbiguousInput(
                f"the matrix has no row for the column {extra}: remove it",
                [("leave it out", {"drop_columns": spelled(sorted(dropped + others), titles)})],
            )
        if len(kept) < len(rows):
            row = next((row for row, name in enumerate(rows) if name not in titles[1:]), -1)
            line = table.numbers[row - len(rows) if row >= 0 else -1]
            raise InputError(f"line {line}: the matrix has no column for this row: remove it")
        return Layout(index + 1, True, [titles[at] for at in kept], kept)
    return None


def _triangle(table: Table, body: int) -> Layout | None:
    """Each row is one cell longer, or one shorter, than the last: as PHYLIP and R write them."""
    rows = [trimmed(table.row(-1))]
    step = len(rows[0]) - len(trimmed(table.row(-2))) if len(table) > 2 else 0
    for index in range(len(table) - 2, body - 1, -1) if abs(step) == 1 else ():
        row = trimmed(table.row(index))
        if len(row) != len(rows[-1]) - step or not all(map(is_value, row[1:9])):
            break
        rows.append(row)
    # The diagonal holds one value throughout, so a lone name above it is a title.
    ends = {row[-1] if step > 0 else row[0] for row in rows if len(row) > 1 or is_value(row[0])}
    if not body and step > 0 and len(ends) == 1 and " " in rows[-1][0]:
        rows.pop()
    start, lengths = len(table) - len(rows), sorted(map(len, rows))
    if start > (body or 2):
        return None
    labels, header = [row[0] for row in rows], table.head[start - 1] if start > body else []
    named_above = mostly_shared(labels, header[-len(rows) :])
    labelled = body > 0 or named_above or not all(map(is_value, labels))
    if lengths[0] > 1 + labelled or lengths[-1] < 3 - bool(body):
        return None
    if not labelled and any(map(is_number, header)):
        return None
    n = len(rows) + (not labelled and len(ends) > 1)
    return Layout(start, labelled, header[-n:] if len(header) >= n else None, [*range(n)], step)


def _square(table: Table, body: int, reading: Reading) -> Layout | None:
    """As many rows as columns of numbers, below whatever is no data."""
    first, titles = preamble(table, reading.header)
    labelled = not is_value(table.row(-1)[0]) or (body > 0 and table.width == len(table) - body + 1)
    n = table.width - labelled
    start = len(table) - n
    if not (n and 0 <= start <= first + (reading.header is not False)):
        return None
    top = table.head[start - 1][-n:] if start > body and reading.header is not False else []
    header = top if len(top) == n else None
    layout = Layout(start, labelled, header, [*range(labelled, table.width)])
    cells = [cell for row in range(start, len(table))[:3] for cell in table.row(row)[labelled:]]
    if not _values(cells) or (start < first and (titles or len(table.row(start)) < n)):
        return None
    narrow = table.width <= EDGE_COLUMNS and reading.format != "matrix" and not (body and labelled)
    if narrow and ((labelled and top) or any(re.match(r"0\d", cell) for cell in cells)):
        return None
    if start > first and not reading.header:
        # A row of numbers above the square is a header only if it numbers the vertices.
        named = len(table.head[start - 1]) > n and table.head[start - 1][0]
        if named or n < EDGE_COLUMNS or repeated(top) or not all(map(str.isdecimal, top)):
            return None
        if not counts_rows(top) and not symmetric(_body(table, layout, reading)[1]):
            return None
    return layout if not narrow or narrow_is_matrix(_body(table, layout, reading)[1]) else None


def _values(cells: list[str]) -> bool:
    return 3 * sum(map(is_value, cells[:300])) > 2 * len(cells[:300])


def _body(table: Table, layout: Layout, reading: Reading) -> tuple[list[str], Floats, Flags]:
    n, numbers = len(layout.kept), Numbers(reading.decimal)
    check_dense_size(n)
    labels: list[str] = []
    values, missing = np.zeros((n, n)), np.zeros((n, n), bool)
    first = n - (len(table) - layout.start) if layout.step > 0 else 0
    for row, index in enumerate(range(layout.start, len(table)), first):
        cells = table.row(index)
        labels += cells[: layout.labelled]
        if layout.step:
            cells = trimmed(cells)[layout.labelled :]
            zeros = ["0"] * (n - len(cells))
            cells = cells + zeros if layout.step > 0 else zeros + cells
        else:
            cells += [""] if row == n - 1 and missing.diagonal()[:-1].all() else []
            if len(cells) <= layout.kept[-1] or any(cells[table.width :]):
                raise table.ragged(index, table.width)
            cells = [cells[at] for at in layout.kept]
        values[row] = numbers.read(cells, table.numbers[index])
        for column in np.flatnonzero(np.isnan(values[row])).tolist():
            missing[row, column] = is_missing(cells[column])
    numbers.finish()
    if "" in labels:
        raise InputError(f"line {table.numbers[labels.index('') - n]}: the row has no name")
    return labels, values, missing
