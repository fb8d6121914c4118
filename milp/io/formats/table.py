"""CSV, TSV and blank-separated text: an edge list, a matrix or a table of features."""

from milp.io.listing import Listing
from milp.io.numbers import refuse_grouping_points
from milp.io.reading import Reading
from milp.io.tables.cells import Table
from milp.io.tables.edges import read_edges
from milp.io.tables.features import read_features
from milp.io.tables.matrix import read_matrix


def read(text: str, reading: Reading) -> Listing:
    table = Table(text)
    if table.separator == ";" and not (reading.decimal or reading.unweighted):
        refuse_grouping_points(table.lines)
    if reading.features:
        return read_features(table, reading)
    matrix = None if reading.format == "edges" else read_matrix(table, reading)
    return matrix or read_edges(table, reading)
