"""CSV, TSV and blank-separated text: an edge list, a matrix or a table of features."""

from itertools import chain

from milp.io.feature_columns import feature_listing
from milp.io.listing import Listing
from milp.io.matrices import condensed_listing
from milp.io.numbers import is_number, read_numbers, refuse_grouping_points
from milp.io.reading import Reading
from milp.io.tables.cells import Table
from milp.io.tables.edges import read_edges
from milp.io.tables.matrix import read_matrix
from milp.io.tables.preamble import feature_preamble, skipped_note


def read(text: str, reading: Reading, separator: str | None = None) -> Listing:
    table = Table(text, separator, reading.header)
    if table.separator == ";" and not (reading.decimal or reading.unweighted):
        refuse_grouping_points(table.lines)
    if reading.features:
        start, titles = feature_preamble(table, reading.header)
        titles = titles and [*titles, *[""] * table.width][: table.width]
        columns, lines = table.columns(start, table.width), table.numbers[start:]
        listing = feature_listing(titles or [""] * table.width, columns, lines, reading)
        listing.notes += skipped_note(table, start - bool(titles))
        return listing
    if reading.format == "edges":
        return read_edges(table, reading)
    row = len(table) == 1 and table.width > 5
    if (row or (len(table) > 2 and {*map(len, table.head)} == {1})) and all(
        map(is_number, chain(*table.head))
    ):
        cells = table.head[0] if row else table.columns(0, 1)[0]
        return condensed_listing(read_numbers(cells, table.numbers, reading.decimal), reading)
    return read_matrix(table, reading) or read_edges(table, reading)
