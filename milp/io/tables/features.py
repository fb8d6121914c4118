"""A table whose rows are items and whose columns are their features."""

import numpy as np

from milp.core.errors import InputError
from milp.io.features import choose_columns, similarity_listing
from milp.io.listing import Listing
from milp.io.numbers import Numbers, is_number, is_value
from milp.io.reading import Reading
from milp.io.tables.cells import MAX_TITLES, Table
from milp.io.tables.preamble import counts_rows, skipped_note

_SAMPLE = 200


def read_features(table: Table, reading: Reading) -> Listing:
    start, titles = number_preamble(table, reading.header)
    columns, lines = table.columns(start, table.width), table.numbers[start:]
    samples = [column[:_SAMPLE] for column in columns]
    textual = [2 * sum(map(is_value, sample)) < len(sample) for sample in samples]
    names, chosen, notes = choose_columns(
        titles, textual, lambda at: list(columns[at]) if all(columns[at]) else None
    )
    features, numbers = [], Numbers(reading.decimal)
    for at in chosen:
        features.append(numbers.read(columns[at], lines))
        for row in np.flatnonzero(~np.isfinite(features[-1]))[:1]:
            raise InputError(f"line {lines[row]}: column {at + 1} has no finite number")
    numbers.finish()
    listing = similarity_listing(
        np.reshape(features, (len(features), len(lines))).T, names, reading
    )
    listing.notes += notes + skipped_note(table, start - bool(titles))
    return listing


def number_preamble(table: Table, header: bool | None) -> tuple[int, list[str] | None]:
    """The first row of a table of numbers, and the columns' titles if there are any."""
    numeric = [at for at, cell in enumerate(table.head[-1]) if is_number(cell)]

    def is_data(row: list[str]) -> bool:
        numbers = sum(is_value(row[at]) for at in numeric if at < len(row))
        return 2 * numbers > len(numeric) and any(map(is_number, row))

    start = next((at for at, row in enumerate(table.head[:MAX_TITLES]) if is_data(row)), 0)
    first = table.head[start]
    # pandas numbers the columns that have no title.
    numbered = first[:1] in ([""], ["0"]) and counts_rows(first[first[0] == "" :])
    if header is not False and not start and (header or (numbered and len(first) > 2)):
        start = 1
    above = table.head[start - 1] if start and header is not False else []
    if len(above) not in (table.width - 1, table.width) or not above:
        return start, None
    return start, [""] * (table.width - len(above)) + above
