"""A table whose rows are edges."""

import re
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.io.columns import SAMPLE, called, counts_rows, places, spelled, titled_id, word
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
_FRACTION = re.compile(r"-?\d*[.,]\d+(e.*)?")
_SAMPLE = 50
# So many values two columns may share by chance.
_SHARED = 3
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
    split = not (titles or reading.weight) and table.separator == "," and width == 4
    if (
        split
        and listing.weight_name == "column 3"
        and all(c.isdecimal() and len(c) < 7 for c in columns[3])
    ):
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
    left_out = [names[at] for at in dropped]
    kept = [at not in dropped for at in range(len(columns))]
    given, names = list(compress(given, kept)), list(compress(names, kept))
    columns = list(compress(columns, kept))
    if len(columns) < 2:
        raise InputError("an edge list needs two columns")
    ends = _ends(given, columns)
    sources, targets = _without_points(columns[ends[0]], columns[ends[1]])
    for column in (sources, targets):
        if "" in column:
            raise InputError(f"{place_of(lines, column.index(''))}an edge needs two vertices")
    vertices, indices = indexed(sources, targets)
    listing = Listing("edge list", vertices, indices[: len(sources)], indices[len(sources) :])
    listing.lines, listing.left_out = lines, left_out
    if not (end_columns(given) or reading.format == "edges" or reading.weight):
        if not reading.unweighted:
            _question_layout(listing, given, columns, ends)
        if ends == (0, 1) and not (dropped or paired_columns(given)):
            _question_ends(given, columns)
    # A column in front of the ends may only number the rows.
    others = {
        names[at]: columns[at]
        for at in range(len(columns))
        if at not in ends
        and (at > min(ends) or reading.weight or not _numbers_rows(given[at], columns[at]))
    }
    every_pair = 2 * len(sources) >= len(vertices) * (len(vertices) - 1) > 2
    chosen = weight_column(others, reading, "title" if titles else "position", every_pair)
    if chosen is not None:
        _weigh(listing, chosen, others[chosen], reading, every_pair)
        listing.left_out += [name for name in others if name != chosen and not titles]
    return listing


def _ends(titles: list[str], columns: Columns) -> tuple[int, int]:
    """By their titles, or else the first two columns after any that numbers the rows."""
    if named := end_columns(titles) or paired_columns(titles):
        return named
    if len(titles) < 3 or word(titles[2]) in WEIGHT_WORDS:
        return 0, 1
    blank = any(titles) and not titles[0]
    evident = (titles[0] and titled_id(titles[0])) or not any(map(_numeric, columns[1:3]))
    return (1, 2) if blank or (evident and counts_rows(columns[0][:_SAMPLE])) else (0, 1)


def _question_layout(
    listing: Listing, titles: list[str], columns: Columns, ends: tuple[int, int]
) -> None:
    """Items and their measurements must not pass for edges between Birch and 18."""
    if word(titles[ends[1]]) == "weight":
        raise InputError("an edge list needs two columns of vertices before the weight")
    numbered = not ends[0] and _may_number_edges(listing, columns)
    if numbered or _may_be_items(listing, titles, columns, ends):
        size = f"{counted(len(listing.tails), 'row')} of {len(columns)} cells"
        without = [("numbered edges", {"drop_columns": spelled([0], titles)})] if numbered else []
        question = f"{size} make no square matrix and no usual edge list"
        raise AmbiguousInput(question, [*AS_FEATURES, AS_EDGES, *without])


def _may_be_items(
    listing: Listing, titles: list[str], columns: Columns, ends: tuple[int, int]
) -> bool:
    numeric, paired = list(map(_numeric, columns)), paired_columns(titles)
    names = [listing.names[v] for v in (*listing.tails[:_SAMPLE], *listing.heads[:_SAMPLE])]
    if any(numeric[at] for at in ends) and any(map(_FRACTION.fullmatch, names)):
        return True
    if sum(numeric) > _USUAL_COLUMNS and not paired:
        return True
    if any(titles):
        measured = numeric[ends[1]] or (any(numeric[2:]) and not paired)
    else:
        measured = numeric[ends[1]] and not numeric[0]
    named_rows = ends[0] > 0 and not (numeric[0] or paired)
    return measured and (named_rows or _lists_each_once(listing))


def _lists_each_once(listing: Listing) -> bool:
    """Hardly a first end is listed twice, and few of the second ends are among them."""
    tails, heads = (np.flatnonzero(np.bincount(end)) for end in (listing.tails, listing.heads))
    rows = len(listing.tails)
    return bool(rows > 2 and 6 * len(tails) > 5 * rows and np.isin(heads, tails).mean() < 0.5)


def _question_ends(titles: list[str], columns: Columns) -> None:
    """A time in front, or a relation between the ends, shares no value with the vertices."""
    if len(columns) < 3 or word(titles[2]) in WEIGHT_WORDS:
        return
    first, second, third = (set(column[:SAMPLE]) for column in columns[:3])
    for odd, end in (0, second), (1, first):
        shared = len(end & third)
        if not first & second and shared > _SHARED and 3 * shared > len(end | third):
            left_out = f"leave out {called(odd, titles)}", {"drop_columns": spelled([odd], titles)}
            question = (
                f"the vertices may stand in {called(1 - odd, titles)} and {called(2, titles)}"
            )
            raise AmbiguousInput(question, [left_out, ("they are the first two", AS_EDGES[1])])


def _may_number_edges(listing: Listing, columns: Columns) -> bool:
    """The first of three columns of whole numbers counts the rows, as it also does in a path."""
    tails, heads = listing.tails, listing.heads
    if len(columns) < 3 or len(tails) < 8 or not counts_rows(columns[0][:_SAMPLE]):
        return False
    path_or_tree = (tails[1:] == heads[:-1]).all() or (heads < tails).all()
    return not path_or_tree and all(map(str.isdecimal, columns[2][:_SAMPLE]))


def _numeric(cells: Sequence[str]) -> bool:
    return all(map(is_number, cells[:_SAMPLE]))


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
