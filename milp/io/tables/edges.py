"""A table whose rows are edges."""

import re
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.io.listing import Listing, counted, shown
from milp.io.numbers import is_missing, is_number, read_numbers
from milp.io.reading import Reading
from milp.io.tables.cells import Table
from milp.io.tables.headers import end_columns, paired_columns
from milp.io.tables.names import indexed
from milp.io.tables.preamble import counts_rows, edge_preamble, skipped_note
from milp.io.weights import WEIGHT_WORDS, weight_column, word

_ROW_NUMBER_WORDS = ("", "unnamed0", "id", "edgeid", "edge", "index", "no", "nr", "row")
_WHOLE_FLOAT = re.compile(r"\d+\.0+|\d\.\d{6,}e\+\d\d")
_SAMPLE = 50
# Two ends, a weight and a time.
_USUAL_COLUMNS = 4

Columns = Sequence[Sequence[str]]


def read_edges(table: Table, reading: Reading) -> Listing:
    start, titles = edge_preamble(table, reading.header)
    width = max(len(titles) if titles else table.width, 2)
    titles = titles and [*titles, ""][:width]
    columns, lines = table.columns(start, width), table.numbers[start:]
    if titles and end_columns(titles) and titles[-1] in columns[-1]:
        # Files that were joined end to end repeat their header.
        kept = [list(row) != titles for row in zip(*columns, strict=True)]
        columns = [list(compress(column, kept)) for column in columns]
        lines = lines[kept]
    listing = edge_listing(titles, columns, lines, reading)
    if not titles and table.separator == "," and listing.weight_name and not reading.weight:
        _refuse_split_decimals(columns)
    listing.notes += skipped_note(table, start - bool(titles))
    if titles and not end_columns(titles):
        listing.notes.append(f"header {shown(' '.join(titles).strip())}")
    return listing


def edge_listing(
    titles: list[str] | None, columns: Columns, lines: Ints | None, reading: Reading
) -> Listing:
    if len(columns) < 2:
        raise InputError("an edge list needs two columns")
    ends = end_columns(titles or [])
    guessed = ends is None and reading.format != "edges"
    ends = ends or paired_columns(titles or [])
    ends = ends or ((1, 2) if titles and _numbers_rows(titles, columns) else (0, 1))
    sources, targets = _without_points(columns[ends[0]], columns[ends[1]])
    if guessed:
        _refuse_measurements([sources, targets, *columns[ends[1] + 1 :]])
        if titles and word(titles[ends[1]]) == "weight":
            raise InputError("an edge list needs two columns of vertices before the weight")
    for column in (sources, targets):
        if "" in column:
            raise InputError(f"{_place(lines, column.index(''))}an edge needs two vertices")
    names, indices = indexed(sources, targets)
    listing = Listing("edge list", names, indices[: len(sources)], indices[len(sources) :])
    listing.lines = lines
    others = [at for at in range(len(columns)) if at not in ends]
    if titles:
        if reading.weight is None:
            others = [at for at in others if at > min(ends) or not _index(titles[at], columns[at])]
        named = {titles[at] or f"column {at + 1}": columns[at] for at in reversed(others)}
        named = dict(reversed(named.items()))
        chosen = weight_column(named, reading)
    else:
        named = {f"column {at + 1}": columns[at] for at in others}
        chosen = _untitled_weight(named, reading, listing.notes)
    listing.weight_name = chosen
    if chosen is not None:
        listing.weights = _weights(named[chosen], lines, reading)
    return listing


def _refuse_split_decimals(columns: Columns) -> None:
    fourth = columns[3][:_SAMPLE] if len(columns) == _USUAL_COLUMNS else []
    if fourth and all(re.fullmatch(r"\d{1,6}", c) for c in fourth):
        raise InputError(
            "columns 3 and 4 may be one weight with a decimal comma: "
            "separate the cells by semicolons, or say --weight 3"
        )


def _place(lines: Ints | None, row: int) -> str:
    return f"row {row + 1}: " if lines is None else f"line {lines[row]}: "


def _numbers_rows(titles: list[str], columns: Columns) -> bool:
    if len(titles) < 3 or word(titles[0]) not in _ROW_NUMBER_WORDS:
        return False
    if not word(titles[0]):
        return True
    return word(titles[2]) not in WEIGHT_WORDS and counts_rows(columns[0][:_SAMPLE])


def _index(title: str, cells: Sequence[str]) -> bool:
    """Whether a column in front of the ends only numbers the rows."""
    name = word(title)
    return name in _ROW_NUMBER_WORDS or (name not in WEIGHT_WORDS and counts_rows(cells[:_SAMPLE]))


def _without_points(sources: Sequence[str], targets: Sequence[str]) -> Columns:
    """numpy and pandas save vertex 7 as 7.0 or 7.000e+00 when it stands beside real weights."""
    plain = [_as_integers(sources), _as_integers(targets)]
    if plain[0] is sources and plain[1] is targets:
        return plain
    # Respelling one end alone would make two vertices of one.
    mixed = any(map(_WHOLE_FLOAT.fullmatch, chain(*plain)))
    return [sources, targets] if mixed else plain


def _as_integers(cells: Sequence[str]) -> Sequence[str]:
    if not all(map(_WHOLE_FLOAT.fullmatch, cells)):
        return cells
    values = np.array(cells, float)
    whole = (values < 2**53).all() and not (values % 1).any()
    return list(map(str, values.astype(np.int64).tolist())) if whole else cells


def _refuse_measurements(columns: Columns) -> None:
    """A table of numbers must not pass for edges between vertices called 5.1 and 3.5."""
    numeric = [all(map(is_number, column[:_SAMPLE])) for column in columns]
    fractions = any(
        "." in cell or "," in cell
        for column, numbers in zip(columns[:2], numeric, strict=False)
        for cell in column[:_SAMPLE]
        if numbers
    )
    if (fractions and len(columns) > 2) or sum(numeric) > _USUAL_COLUMNS:
        raise InputError(
            f"{counted(len(columns[0]), 'row')} of {len(columns)} cells make no square matrix and "
            "no usual edge list: say --features cosine|rbf, or --format edges"
        )


def _untitled_weight(
    named: dict[str, Sequence[str]], reading: Reading, notes: list[str]
) -> str | None:
    if reading.weight is not None:
        title = f"column {reading.weight}"
        return title if title in named else weight_column(named, reading)
    if reading.unweighted or not named:
        return None
    if len(named) > 1:
        notes.append(f"{counted(len(named) - 1, 'further column')} ignored")
    return next(iter(named))


def _weights(cells: Sequence[str], lines: Ints | None, reading: Reading) -> Floats:
    weights = read_numbers(cells, lines, reading.decimal)
    for row in np.flatnonzero(np.isnan(weights))[:1].tolist():
        if is_missing(cells[row]):
            raise InputError(
                f"{_place(lines, row)}the weight is missing: fill it in, or say --unweighted"
            )
    return weights
