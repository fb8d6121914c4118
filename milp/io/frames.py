"""A pandas frame as a matrix, an edge list or a table of features."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from milp.core.errors import InputError
from milp.io.columns import places
from milp.io.feature_columns import feature_listing
from milp.io.listing import Listing, listed, numbered, shown
from milp.io.matrices import (
    EDGE_COLUMNS,
    check_square,
    mostly_shared,
    named_listing,
    narrow_is_matrix,
)
from milp.io.reading import Reading
from milp.io.tables.edges import edge_listing
from milp.io.tables.headers import end_columns


def frame_listing(data: Any, reading: Reading) -> Listing:
    try:
        frame = pd.DataFrame(data)
    except (ValueError, TypeError):
        raise InputError(f"this {type(data).__name__} holds no rows of edges") from None
    if reading.features:
        return _features(frame, reading)
    if frame.index.nlevels == 2 and frame.columns.nlevels == 1:
        # As `stack` and `groupby` leave pairs.
        frame = frame.reset_index(allow_duplicates=True)
        reading = replace(reading, format=reading.format or "edges")
    titles = _texts(frame.columns)
    dropped = places(reading.drop_columns or (), titles)
    kept = (
        frame.iloc[:, [at for at in range(len(titles)) if at not in dropped]] if dropped else frame
    )
    if reading.format != "edges" and (square := _square(kept, reading)) is not None:
        listing = _matrix(square, reading)
        listing.left_out = [titles[at] for at in dropped]
        return listing
    named_rows = frame.index.inferred_type == "string" and not end_columns(titles)
    if named_rows and _all_numbers(frame) and not reading.format:
        check_square(*frame.shape)
    columns = [_cells(column) for _, column in frame.items()]
    return edge_listing(None if _untitled(frame) else titles, columns, None, reading)


def _texts(labels: Any) -> list[str]:
    return list(map(str, labels))


def _cells(column: Any) -> list[str]:
    return _texts(column.astype(object).where(column.notna(), "").tolist())


def _all_numbers(frame: Any) -> bool:
    return bool(frame.select_dtypes(["number", "bool"]).shape[1] == frame.shape[1])


def _untitled(frame: Any) -> bool:
    return list(frame.columns) == list(range(frame.shape[1]))


def _square(frame: Any, reading: Reading) -> Any:
    """The frame as a matrix, perhaps with its first column as its index, or None."""
    rows, width = frame.shape
    if not rows or width < rows or (end_columns(_texts(frame.columns)) and not reading.format):
        return check_square(rows, width) if reading.format == "matrix" else None
    numeric = _all_numbers(frame)
    if not (numeric and _untitled(frame)):
        labelled = frame.set_index(frame.iloc[:, 0]).iloc[:, 1:]
        named = [f for f in (frame, labelled) if mostly_shared(_texts(f.index), _texts(f.columns))]
        if square := [f for f in named if f.shape[1] == rows]:
            return square[0]
        if named and (others := sorted({*_texts(named[0].columns)} - {*_texts(named[0].index)})):
            raise InputError(f"the matrix has no row for the column {listed(others)}: drop it")
    if reading.format == "matrix":
        check_square(rows, width)
    elif not numeric or rows != width:
        return None
    elif rows <= EDGE_COLUMNS and not _untitled(frame):
        return frame if narrow_is_matrix(frame.to_numpy(float, na_value=np.nan)) else None
    return frame


def _matrix(frame: Any, reading: Reading) -> Listing:
    precision = np.float32 if (frame.dtypes == np.float32).all() else float
    try:
        values = frame.to_numpy(precision, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise InputError(f"the matrix holds more than numbers: {shown(error)}") from None
    rows, columns = _texts(frame.index), _texts(frame.columns)
    listing = named_listing(values, np.isnan(values), rows, columns, reading)
    listing.title = str(frame.index.name or "")
    return listing


def _features(frame: Any, reading: Reading) -> Listing:
    """As for a file, with the index in front unless it only numbers the rows."""
    titles = [""] * frame.shape[1] if _untitled(frame) else _texts(frame.columns)
    columns = [
        column.to_numpy(na_value=np.nan) if column.dtype.kind in "iuf" else _cells(column)
        for _, column in frame.items()
    ]
    index = _texts(frame.index)
    # What is left of the default index after filtering gives way to a column of names.
    own = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    names = None if index == numbered(len(index)) else index
    return feature_listing(titles, columns, None, reading, names, names_first=own)
