"""What stands above the edges of an edge list: titles and a header."""

from collections import Counter
from collections.abc import Sequence

from milp.core.errors import InputError
from milp.io.listing import counted, shown
from milp.io.numbers import is_number, is_value
from milp.io.tables.cells import MAX_TITLES, Table
from milp.io.tables.headers import end_columns, paired_stem
from milp.io.weights import WEIGHT_WORDS, word

# With fewer rows than this, a first edge that touches no other is nothing unusual.
_ENOUGH_ROWS = 8
_TITLE_WORDS = ("name", "id", "node", "vertex", "user", "item", "person", "parent", "u")


def edge_preamble(table: Table, header: bool | None) -> tuple[int, list[str] | None]:
    """The first row of edges, and the columns' titles if there are any."""
    head = table.head
    if header is not False:
        for index, row in enumerate(head[:MAX_TITLES]):
            if end_columns(row) and not any(map(is_number, row[2:3])):
                later = head[index + 1 : index + 2]
                if not (later and end_columns(later[0]) and len(later[0]) >= table.width):
                    return index + 1, _titles(table, index)
    start = 0
    while start < min(MAX_TITLES, len(head) - 1) and _is_prose(table, start, header):
        start += 1
    if header is False:
        return start, None
    if start and _heads_columns(table, start - 1):
        return start, _titles(table, start - 1)
    if header or _is_header(table, start):
        return start + 1, _titles(table, start)
    return start, None


def skipped_note(table: Table, titles: int) -> list[str]:
    notes = []
    if titles:
        notes.append(f"{counted(titles, 'title line')} skipped: {shown(' '.join(table.head[0]))}")
    if comments := table.comments:
        notes.append(f"{counted(len(comments), 'comment line')} skipped: {shown(comments[0])}")
    return notes


def counts_rows(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(row + first) for row in range(len(cells))] for first in (0, 1))


def _titles(table: Table, index: int) -> list[str]:
    titles = table.head[index]
    # R leaves out the title of its column of row numbers.
    if len(titles) == table.width - 1 and _numbered_below(table, index):
        return ["", *titles]
    return titles


def _numbered_below(table: Table, index: int) -> bool:
    below = table.head[index + 1 :]
    if table.lines[-1].startswith('"') and table.width > 2:
        return len({row[0] for row in below if row}) == len(below)
    return table.width > 2 and counts_rows([row[0] for row in below if row])


def _numeric_columns(table: Table, below: int) -> list[int]:
    rows = table.head[max(below + 1, len(table.head) // 2) :]
    return [
        at
        for at in range(table.width)
        if rows and all(at < len(row) and is_number(row[at]) for row in rows)
    ]


def _recurs(table: Table, index: int) -> bool:
    """Whether one of the row's first two cells is a vertex further down."""
    names = [name for name in table.head[index][:2] if name]
    return any(
        name in line and name in table.row(row)[:2]
        for name in names
        for row, line in enumerate(table.lines)
        if row > index
    )


def _is_prose(table: Table, index: int, header: bool | None) -> bool:
    """Whether the row is a title or a header, going by its shape alone."""
    row = table.head[index]
    if all(map(is_number, row[:2])):
        return False
    if len(row) < 2:
        return True
    if len(row) == table.width:
        return header is not False and _has_words_above_numbers(table, index)
    if len(row) < table.width and table.separator != " " and " " not in "".join(row):
        # Short of a weight, it is a faulty edge and no title.
        return _heads_columns(table, index)
    return not _recurs(table, index)


def _has_words_above_numbers(table: Table, index: int) -> bool:
    row = table.head[index]
    wordy = [at for at in _numeric_columns(table, index) if not is_value(row[at])]
    if weights := [word(row[at]) for at in wordy if at > 1]:
        return any(title in (*WEIGHT_WORDS, "w") for title in weights) or not _recurs(table, index)
    if not wordy or any(map(is_number, row)) or len(table) - index < 3:
        return False
    below = [later[at] for later in table.head[index + 2 :] for at in wordy if at < len(later)]
    return all(map(is_number, below)) and not _recurs(table, index)


def _heads_columns(table: Table, index: int) -> bool:
    length = len(table.head[index])
    return length == table.width or (length == table.width - 1 and _numbered_below(table, index))


def _is_header(table: Table, index: int) -> bool:
    """For a row that has the shape of an edge."""
    row, below = table.head[index], table.head[index + 1 :]
    if len(row) < 2 or not below:
        return False
    if row[0] == "":
        return True
    names = [cell for later in below for cell in later[:2]]
    if counts_rows(row) and row[0] == "0" and not any(map(is_number, names)):
        return True
    if all(map(str.isdecimal, row)) and len(row) == 2:
        _refuse_sizes(table, index, names)
    if all(map(is_number, row[:2])) or any(map(is_number, row[2:])) or _recurs(table, index):
        return False
    stem = paired_stem(row[0], row[1])
    if stem and not any(name.lower().startswith(stem) for name in names):
        return True
    suspect = len(below) >= _ENOUGH_ROWS or (len(below) > 1 and _stands_out(row, names))
    if suspect and not _has_lone_edge(table, index + 1):
        raise ambiguous(table, index, "a header or an edge of its own")
    return False


def _stands_out(row: list[str], names: list[str]) -> bool:
    def look(name: str) -> tuple[bool, bool, bool]:
        return " " in name, is_number(name), len(name) == 1

    looks = set(map(look, names))
    return any(word(name) in _TITLE_WORDS or look(name) not in looks for name in row[:2])


def _refuse_sizes(table: Table, index: int, names: list[str]) -> None:
    n, m = table.head[index]
    rows = len(table) - index - 1
    within = all(name.isdecimal() and (len(name), name) <= (len(n), n) for name in names)
    if m == str(rows) and within and rows >= _ENOUGH_ROWS // 2:
        raise ambiguous(table, index, "the numbers of vertices and edges, or an edge")


def _has_lone_edge(table: Table, start: int) -> bool:
    sources, targets = table.columns(start, max(table.width, 2))[:2]
    degree = Counter([*sources, *targets])
    return any(degree[u] == degree[v] == 1 for u, v in zip(sources, targets, strict=True))


def ambiguous(table: Table, index: int, readings: str) -> InputError:
    return InputError(
        f"line {table.numbers[index]}: {shown(table.lines[index])} may be {readings}: "
        "say --header or --no-header"
    )
