"""A table that is a square matrix, with or without names along its sides."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Flags, Floats
from milp.core.errors import InputError
from milp.io.limits import check_dense_size
from milp.io.listing import Listing, numbered, repeated, shown
from milp.io.matrices import check_square, dense_listing
from milp.io.numbers import Numbers, is_missing, is_number, is_value
from milp.io.reading import Reading
from milp.io.tables.cells import MAX_TITLES, Table, trimmed
from milp.io.tables.headers import end_columns
from milp.io.tables.preamble import ambiguous, counts_rows, skipped_note
from milp.io.weights import word

# Up to this many columns, a table is an edge list unless it is symmetric.
_EDGE_COLUMNS = 3

Rows = list[list[str]]


class Layout(NamedTuple):
    """The matrix is the table's last n rows. `labelled` rows start with their name."""

    n: int
    labelled: bool
    header: list[str] | None


def read_matrix(table: Table, reading: Reading) -> Listing | None:
    """None if the table is not laid out as a matrix."""
    forced = reading.format == "matrix"
    layout = _layout(table, True, reading) or _layout(table, False, reading)
    if layout is None:
        if forced:
            rows = sum(all(map(is_value, row[1:])) for row in table.head)
            check_square(len(table) - len(table.head) + rows, table.width)
            raise InputError("the table holds more than a matrix of numbers and its names")
        return None
    check_dense_size(layout.n)
    start = len(table) - layout.n
    doubtful = table.width <= _EDGE_COLUMNS and not forced and not _names_agree(table, layout)
    if doubtful and not _passes_for_matrix(table, layout):
        return None
    labels, values, missing = _body(table, layout, reading)
    if labels and layout.header:
        order = column_order(labels, layout.header)
        values, missing = values[:, order], missing[:, order]
    names = labels or layout.header or numbered(layout.n)
    listing = dense_listing(values, names, reading, missing, table.numbers[start:])
    if labels and layout.header and set(labels) != set(layout.header):
        listing.notes.append("names from the rows, where those of the columns differ")
    listing.notes += skipped_note(table, start - bool(layout.header))
    return listing


def column_order(rows: Sequence[str], columns: Sequence[str]) -> list[int]:
    """Each row's column. R rewrites the names of columns, so they need only be alike."""
    for spelled in (str, _simplified):
        place = {spelled(name): at for at, name in enumerate(columns)}
        order = [place.get(spelled(name), -1) for name in rows]
        if sorted(order) == list(range(len(rows))):
            return order
    # A few names may be spelled in two ways, if all the others stand in the same order.
    in_place = all(column in (row, -1) for row, column in enumerate(order))
    nearly_alike = in_place and 4 * order.count(-1) <= len(rows)
    if nearly_alike or counts_rows([re.sub("^[VX]", "", name) for name in columns]):
        return list(range(len(rows)))
    if -1 not in order:
        raise InputError(f"two rows are called {shown(repeated(list(map(_simplified, rows))))}")
    raise InputError(
        f"the row {shown(rows[order.index(-1)])} has no column of that name: "
        "for a table of features, say --features cosine|rbf"
    )


def _simplified(name: str) -> str:
    return re.sub(r"^x(?=\d)", "", word(name))


def _layout(table: Table, labelled: bool, reading: Reading) -> Layout | None:
    n = table.width - labelled
    start = len(table) - n
    if n < 1 or not 0 <= start <= MAX_TITLES:
        return None
    top = [trimmed(table.row(index)) for index in range(start)]
    body = [table.row(index) for index in range(start, min(start + 3, len(table)))]
    if any(map(end_columns, top)) and reading.format != "matrix":
        return None
    if not all(_mostly_values(row[labelled:]) for row in body):
        return None
    header = None
    if top and reading.header is not False and len(top[-1]) in (n, table.width):
        header = top.pop()[-n:]
    if any(_is_data(row, labelled, table.width) for row in top):
        return None
    layout = Layout(n, labelled, header)
    fits = _fits_labelled if labelled else _fits_bare
    return layout if fits(table, layout, body, reading) else None


def _mostly_values(cells: list[str]) -> bool:
    return 3 * sum(map(is_value, cells[:100])) > 2 * len(cells[:100])


def _is_data(row: list[str], labelled: bool, width: int) -> bool:
    return len(row) >= width - 1 and any(map(is_number, row)) and all(map(is_value, row[labelled:]))


def _fits_labelled(table: Table, layout: Layout, body: Rows, reading: Reading) -> bool:
    header, above = layout.header, len(table) - layout.n - 1
    labels = [row[0] for row in body]
    corner = table.row(above)[0] if header and len(trimmed(table.row(above))) > layout.n else None
    if not all(map(is_value, labels)):
        # A named row of numbers above the square is one more row of data.
        numbers_above = header and _is_data(header, False, layout.n)
        return not (header and numbers_above) or (not corner and counts_rows(header))
    # Numbers as names: a bare symmetric matrix also has its first row down its first column.
    if not header or (corner and is_number(corner)) or repeated(header) is not None:
        return False
    if not all(label.isdecimal() or is_missing(label) for label in labels):
        return False
    if not _names_agree(table, layout):
        return layout.n > _EDGE_COLUMNS and counts_rows(labels) and not all(map(is_value, header))
    hollow = corner is not None and is_missing(corner) and is_missing(body[0][1])
    if not hollow or reading.header or (layout.n > 2 and counts_rows(header)):
        return True
    if layout.n > 2 and _like_ids(header):
        raise ambiguous(table, above, "the vertices' numbers or the first row of weights")
    return False


def _fits_bare(table: Table, layout: Layout, body: Rows, reading: Reading) -> bool:
    header = layout.header
    if not header or reading.header or not all(map(is_value, header)):
        return True
    if layout.n > _EDGE_COLUMNS and _like_ids(header) and _body_is_symmetric(table, layout):
        return True
    return layout.n >= _EDGE_COLUMNS and counts_rows(header)


def _like_ids(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and cells == sorted(sorted(set(cells)), key=len)


def _names_agree(table: Table, layout: Layout) -> bool:
    if not (layout.labelled and layout.header):
        return False
    labels = [table.row(row)[:1] for row in range(len(table) - layout.n, len(table))]
    names = sorted(_simplified(label[0]) for label in labels if label)
    return names == sorted(map(_simplified, layout.header))


def _passes_for_matrix(table: Table, layout: Layout) -> bool:
    """For a table narrow enough to be an edge list."""
    if layout.labelled and layout.header:
        return False
    ends = [cell for row in table.head[-layout.n :] for cell in row[:2]]
    if any(re.fullmatch(r"0\d+", cell) for cell in ends):
        return False
    if layout.n == 2 and len(table) > 2 and ends[:1] != ends[-1:]:
        # Below a header, "1 2" and "2 3" are symmetric by chance.
        return False
    if min(map(len, map(table.row, range(-layout.n, 0)))) < table.width:
        return all(map(is_number, ends))
    fractions = any(is_number(cell) and re.search(r"[.,]\d*[1-9]", cell) for cell in ends)
    return (layout.n == _EDGE_COLUMNS and fractions) or _body_is_symmetric(table, layout)


def _body_is_symmetric(table: Table, layout: Layout) -> bool:
    try:
        _, values, _ = _body(table, layout, Reading())
    except InputError:
        return False
    return np.allclose(values, values.T, rtol=1e-9, atol=0, equal_nan=True)


def _body(table: Table, layout: Layout, reading: Reading) -> tuple[list[str], Floats, Flags]:
    n, numbers = layout.n, Numbers(reading.decimal)
    labels: list[str] = []
    values, missing = np.empty((n, n)), np.zeros((n, n), bool)
    for row, index in enumerate(range(len(table) - n, len(table))):
        cells = table.row(index)
        if row == n - 1 and len(cells) == table.width - 1 and missing.diagonal()[:-1].all():
            cells.append("")
        if len(cells) < table.width or any(cells[table.width :]):
            raise table.ragged(index, table.width)
        labels += cells[: layout.labelled]
        cells = cells[layout.labelled : table.width]
        values[row] = numbers.read(cells, table.numbers[index])
        for column in np.flatnonzero(np.isnan(values[row])).tolist():
            missing[row, column] = is_missing(cells[column])
    numbers.finish()
    if "" in labels:
        raise InputError(f"line {table.numbers[labels.index('') - n]}: the row has no name")
    return labels, values, missing
