"""Where a table's data begin, and what the columns are called.

A header shows itself by words above numbers. What stands above it is a title.
"""

import re

import numpy as np

from milp.io.columns import counts_rows, plain_numbers, word
from milp.io.listing import counted, repeated, shown
from milp.io.numbers import is_number, is_value
from milp.io.questions import AmbiguousInput
from milp.io.tables.cells import MAX_TITLES, Table
from milp.io.tables.headers import end_columns, paired_columns
from milp.io.weights import WEIGHT_WORDS

Preamble = tuple[int, list[str] | None]


def preamble(table: Table, header: bool | None) -> Preamble:
    """The first row of data, and the columns' titles if words above numbers show any."""
    lower = table.head[len(table.head) // 2 :]
    numeric = [
        at
        for at in range(min(table.width, 100))
        if 2 * sum(is_number(row[at]) for row in lower if at < len(row)) >= len(lower)
    ]

    def tally(row: list[str]) -> tuple[int, int]:
        found = [is_value(row[at]) for at in numeric if at < len(row)]
        return sum(found), len(found) - sum(found)

    def is_data(row: list[str]) -> bool:
        values, words = tally(row)
        return values > words and 2 * values >= len(numeric) if numeric else len(row) == table.width

    start = next((at for at, row in enumerate(table.head[: MAX_TITLES + 1]) if is_data(row)), 0)
    above = {at: _titles(table, at) for at in range(start if header is not False else 0)}
    headers = [at for at, row in above.items() if len(row) == table.width and tally(row)[1]]
    if not headers:
        return start, None
    # Of a header in two rows, the fuller one.
    index = max(reversed(headers), key=lambda at: sum(map(bool, above[at])))
    return index + 1, above[index]


def feature_preamble(table: Table, header: bool | None) -> Preamble:
    if table.head[0] == [str(len(table) - 1), str(table.width - 1)] and table.width > 2:
        # word2vec's format starts with its numbers of rows and features.
        return 1, None
    start, titles = preamble(table, header)
    if titles and titles[0] and not header and any(map(is_number, titles)):
        raise ambiguous(table, start - 1, "the columns' titles or a row of features")
    if titles or header is False:
        return start, titles
    first = table.head[start]
    # pandas numbers the columns that have no title.
    numbered = first[0] in ("", "0") and counts_rows(first[first[0] == "" :]) and len(first) > 2
    if header or numbered or not first[0]:
        return start + 1, _titles(table, start)
    # Years, hours and wavelengths rise, mostly in even steps.
    steps = np.diff(plain_numbers(first[1:]))
    if len(steps) > 1 and steps.min() > 0 and (np.ptp(steps) == 0 or len(steps) > 4):
        raise ambiguous(table, start, "the columns' titles or a row of features")
    return start, None


def edge_preamble(table: Table, header: bool | None) -> Preamble:
    head = table.head
    top = enumerate(head[: MAX_TITLES if header is not False else 0])
    if named := [at for at, row in top if end_columns(row) and not any(map(is_number, row[2:3]))]:
        index = min(named, key=lambda at: abs(len(_titles(table, at)) - table.width))
        return index + 1, _titles(table, index)
    start, titles = preamble(table, header)
    if titles and (header or {*map(word, titles[2:])} & {*WEIGHT_WORDS, "w"}):
        return start, titles
    if titles and _recurs(table, start - 1) and titles[0]:
        return start - 1, None
    if titles and any(map(is_number, titles)) and not counts_rows(titles[1:]):
        raise ambiguous(table, start - 1, "a header or an edge")
    if titles:
        return start, titles
    if header or (header is None and _is_header(table, start)):
        return start + 1, _titles(table, start)
    # Without a header below it, only prose is a title. Any other row is an edge, if a faulty one.
    edges = (at for at in range(start) if " " not in table.lines[at].strip() or _recurs(table, at))
    return next(edges, start), None


def _titles(table: Table, index: int) -> list[str]:
    """R leaves out the title of its column of row names."""
    titles, below = table.head[index], [row for row in table.head[index + 1 :] if row]
    if len(titles) != table.width - 1 or not below:
        return titles
    labels = [row[0] for row in below]
    named = table.lines[-1][0] == '"' or [*map(is_value, below[-1])] == [0] + [1] * len(titles)
    short = len(table.row(index)) < table.width
    if short and len(titles) > 1 and (counts_rows(labels) or (named and not repeated(labels))):
        return ["", *titles]
    return titles if short else [*titles, ""]


def _recurs(table: Table, index: int) -> bool:
    """Whether a word among the row's first two cells, or else a number, is a vertex below."""
    ends = table.head[index][:2]
    return any(
        name in line and row > index and name in table.row(row)[:2]
        for name in [end for end in ends if not is_value(end)] or filter(None, ends)
        for row, line in enumerate(table.lines)
    )


def _is_header(table: Table, index: int) -> bool:
    """For a row that has the shape of an edge."""
    row, names = table.head[index], [cell for row in table.head[index + 1 :] for cell in row[:2]]
    if len(row) < 2 or not names:
        return False
    # pandas numbers the columns that have no title.
    numbered = counts_rows(row) and row[0] == "0"
    if row[0] == "" or (numbered and not any(map(is_number, names))):
        return True
    if numbered and not {*names} & {"0", "1", "2", "3"} and not _recurs(table, index):
        raise ambiguous(table, index, "a header or an edge of its own")
    if row[1:] == [str(len(table) - index - 1)] and len(names) >= 8:
        sizes = [(len(name), name) for name in (row[0], *names) if name.isdecimal()]
        if len(sizes) > len(names) and sizes[0] == max(sizes):
            raise ambiguous(table, index, "the numbers of vertices and edges, or an edge")
    if (any(map(is_number, row)) and any(map(is_number, names + row[2:]))) or _recurs(table, index):
        return False
    # v1 and v2 among v3 and v4, or a and b above c and d, are vertices like the others.
    stems = {re.sub(r"\d+", "0", name) for name in names}
    letters = {*map(len, row[:2] + names)} == {1} and max(row[:2]) < min(names)
    if letters or all(re.sub(r"\d+", "0", name) in stems for name in row[:2]):
        return False
    if not paired_columns(row):
        raise ambiguous(table, index, "a header or an edge of its own")
    return True


def ambiguous(table: Table, index: int, readings: str) -> AmbiguousInput:
    return AmbiguousInput(
        f"line {table.numbers[index]}: {shown(table.lines[index])} may be {readings}",
        [("it is a header", {"header": True}), ("it is data", {"header": False})],
    )


def skipped_note(table: Table, titles: int) -> list[str]:
    notes = []
    if titles:
        notes.append(f"{counted(titles, 'title line')} skipped: {shown(' '.join(table.head[0]))}")
    if comments := table.comments:
        notes.append(f"{counted(len(comments), 'comment line')} skipped: {shown(comments[0])}")
    return notes
