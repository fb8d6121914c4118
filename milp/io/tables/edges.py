"""A table whose rows are edges."""

import re
from collections.abc import Sequence
from itertools import chain, compress
from typing import Any

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.io.columns import counts_rows, places, spelled, titled_id, word
from milp.io.listing import Listing, counted, place_of, shown
from milp.io.numbers import is_missing, is_number, read_numbers
from milp.io.questions import AS_EDGES, AS_FEATURES, AmbiguousInput
from milp.io.reading import Reading
from milp.io.tables.cells import Table
from milp.io.tables.headers import end_columns, paired_columns
from milp.io.tables.names import indexed
from milp.io.tables.preamble import edge_preamble, skipped_note
from milp.io.weights import WEIGHT_WORDS, weight_column, weight_question

_WHOLE_FLOAT = re.compile(r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d")
_SAMPLE = 50
# Two ends, a weight and a time.
_USUAL_COLUMNS = 4

Columns = Sequence[Sequence[str]]


def read_edges(table: Table, reading: Reading) -> Listing:
    start, titles = edge_preamble(table, reading.header)
    width = max(len(titles or ()), 2, 0 if titles and len(titles) > 2 else table.width)
    titles = titles and [*titles, *[""] * width][:width]
    columns, lines = table.columns(start, width), table.numbers[start:]
    if titles and titles[-1] and titles[-1] in columns[-1]:
        # Files that were joined end to end repeat their header.
        kept = [list(row) != titles for row in zip(*columns, strict=True)]
        columns, lines = [list(compress(column, kept)) for column in columns], lines[kept]
    listing = edge_listing(titles, columns, lines, reading)
    split = not titles and table.separator == "," and width == 4 and not reading.weight
    if split and listing.weight_name and all(c.isdecimal() and len(c) < 7 for c in columns[3]):
        question = "columns 3 and 4 may be one weight with a decimal comma, which needs quotes"
        raise weight_question(question, ["column 3", "column 4"])
    listing.notes += skipped_note(table, start - bool(titles))
    if titles and not end_columns(titles):
        listing.notes.append(f"header {shown(' '.join(titles).strip())}")
    return listing


def edge_listing(
    titles: list[str] | None, columns: Columns, lines: Ints | None, reading: Reading
) -> Listing:
    given = titles or [""] * len(columns)
    names = [title or f"column {at}" for at, title in enumerate(given, 1)]
    dropped = places(reading.drop_columns or (), given)
    kept = [at for at in range(len(columns)) if at not in dropped]
    if len(kept) < 2:
        raise InputError("an edge list needs two columns")
    ends = _ends(given, columns, kept, reading)
    sources, targets = _without_points(columns[ends[0]], columns[ends[1]])
    for column in (sources, targets):
        if "" in column:
            raise InputError(f"{place_of(lines, column.index(''))}an edge needs two vertices")
    vertices, indices = indexed(sources, targets)
    listing = Listing("edge list", vertices, indices[: len(sources)], indices[len(sources) :])
    listing.lines, listing.left_out = lines, [names[at] for at in dropped]
    # A column in front of the ends may only number the rows.
    others = {
        names[at]: columns[at]
        for at in kept
        if at not in ends
        and (at > min(ends) or reading.weight or not _numbers_rows(given[at], columns[at]))
    }
    every_pair = 2 * len(sources) >= len(vertices) * (len(vertices) - 1) > 2
    chosen = weight_column(others, reading, "title" if titles else "position", every_pair)
    if chosen is not None:
        _weigh(listing, chosen, others[chosen], reading, every_pair)
        listing.left_out += [name for name in others if name != chosen and not titles]
    return listing


def _ends(titles: list[str], columns: Columns, kept: list[int], reading: Reading) -> list[int]:
    """By their titles, or else the first two columns after any that numbers the rows."""
    own = [titles[at] for at in kept]
    named = end_columns(own) or paired_columns(own)
    first, *rest = (columns[at][:_SAMPLE] for at in kept)
    numeric = [all(map(is_number, cells)) for cells in (first, *rest)]
    ends = named or (0, 1)
    if not named and len(kept) > 2 and word(own[2]) not in WEIGHT_WORDS:
        untitled = any(own) and titled_id(own[0]) and (not own[0] or counts_rows(first))
        if untitled or (counts_rows(first) and not numeric[1] and not numeric[2]):
            ends = 1, 2
    if end_columns(own) or reading.format == "edges":
        return [kept[at] for at in ends]
    if word(own[ends[1]]) == "weight":
        raise InputError("an edge list needs two columns of vertices before the weight")
    sources, targets = _without_points(*(columns[kept[at]][:_SAMPLE] for at in ends))
    # Items and their features: hardly an item repeats, and the second end is of another kind.
    items = {*(sources if numeric[0] else first)}
    apart = 6 * len(items) > 5 * len(first) > 10 and 2 * len(items & {*targets}) < len({*targets})
    titled = any(own) and (numeric[ends[1]] or (not named and any(numeric[1:])))
    apart &= titled or numeric[ends[1]] > numeric[0]
    fractions = any(re.fullmatch(r"-?\d*[.,]\d+(e.*)?", cell) for cell in (*sources, *targets))
    fractions &= numeric[ends[0]] or numeric[ends[1]]
    counter = (
        any(own) and ends == (0, 1) and len(first) >= 8 and len(kept) > 2 and counts_rows(first)
    )
    counter = counter and sources[1:] != targets[:-1] and all(map(str.isdecimal, rest[1]))
    wide = sum(numeric) > _USUAL_COLUMNS and not (reading.weight or reading.unweighted or named)
    if fractions or wide or ((apart or counter) and not reading.weight):
        answers: list[tuple[str, dict[str, Any]]] = [*AS_FEATURES, AS_EDGES]
        if counter:
            gone = sorted({*range(len(titles))} - {*kept[1:]})
            answers.append(("numbered edges", {"drop_columns": spelled(gone, titles)}))
        raise AmbiguousInput(
            f"{counted(len(columns[0]), 'row')} of {len(kept)} cells make no square matrix and "
            "no usual edge list",
            answers,
        )
    return [kept[at] for at in ends]


def _numbers_rows(title: str, cells: Sequence[str]) -> bool:
    return titled_id(title) or (word(title) not in WEIGHT_WORDS and counts_rows(cells[:_SAMPLE]))


def _without_points(sources: Sequence[str], targets: Sequence[str]) -> Columns:
    """numpy and pandas save vertex 7 as 7.0 or 7.000e+00 when it stands beside real weights."""
    plain = [_as_integers(sources), _as_integers(targets)]
    if plain[0] is sources and plain[1] is targets:
        return plain
    # Respelling one end alone would make two vertices of one.
    return [sources, targets] if any(map(_WHOLE_FLOAT.fullmatch, chain(*plain))) else plain


def _as_integers(cells: Sequence[str]) -> Sequence[str]:
    if not all(map(_WHOLE_FLOAT.fullmatch, cells)):
        return cells
    values = np.array(cells, float)
    whole = (values < 2**53).all() and not (values % 1).any()
    return list(map(str, values.astype(np.int64).tolist())) if whole else cells


def _weigh(
    listing: Listing, title: str, cells: Sequence[str], reading: Reading, every_pair: bool
) -> None:
    listing.weight_name = title
    listing.weights = weights = read_numbers(cells, listing.lines, reading.decimal)
    for row in np.flatnonzero(np.isnan(weights))[:1].tolist():
        if is_missing(cells[row]):
            question = f"{place_of(listing.lines, row)}the weight is missing: fill it in"
            raise weight_question(question, [])
    if every_pair and not reading.combine and np.isin(weights, (0, 1)).all():
        # This is a 0/1 matrix, cell by cell.
        listing.combine = "max"
