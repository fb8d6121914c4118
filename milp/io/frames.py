"""A pandas frame as a matrix, an edge list or a table of features."""

from typing import Any

import numpy as np
import pandas as pd

from milp.core.errors import InputError
from milp.io.features import choose_columns, similarity_listing
from milp.io.listing import Listing, shown
from milp.io.matrices import check_square, dense_listing
from milp.io.reading import Reading
from milp.io.tables.edges import edge_listing
from milp.io.tables.headers import end_columns
from milp.io.tables.matrix import column_order


def frame_listing(data: Any, reading: Reading) -> Listing:
    try:
        frame = pd.DataFrame(data)
    except (ValueError, TypeError):
        raise InputError(f"this {type(data).__name__} holds no rows of edges") from None
    if reading.features:
        return _features(frame, reading)
    if reading.format != "edges" and frame.shape[1]:
        labelled = frame.set_index(frame.iloc[:, 0]).iloc[:, 1:]
        for square in (frame, labelled):
            if _same_labels(square):
                return _matrix(square, reading)
        if reading.format == "matrix" or _like_matrix(frame):
            check_square(*frame.shape)
            return _matrix(frame, reading)
    return _edges(frame, reading)


def _texts(labels: Any) -> list[str]:
    return list(map(str, labels))


def _numbered(frame: Any) -> bool:
    return isinstance(frame.index, pd.RangeIndex)


def _same_labels(frame: Any) -> bool:
    rows, columns = frame.shape
    if isinstance(frame.columns, pd.RangeIndex) and frame.columns.start:
        return False
    return 0 < rows == columns and sorted(_texts(frame.index)) == sorted(_texts(frame.columns))


def _like_matrix(frame: Any) -> bool:
    """Square and numeric, and symmetric if it is narrow enough to be an edge list."""
    numbers = frame.select_dtypes(["number", "bool"])
    if not numbers.shape == frame.shape == (len(frame),) * 2 or end_columns(_texts(frame.columns)):
        return False
    values = numbers.to_numpy(float, na_value=np.nan)
    return len(frame) > 3 or np.allclose(values, values.T, equal_nan=True)


def _matrix(frame: Any, reading: Reading) -> Listing:
    try:
        values = frame.to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise InputError(f"the matrix holds more than numbers: {shown(error)}") from None
    names, rows = _texts(frame.columns), _texts(frame.index)
    if not _numbered(frame) or sorted(rows) == sorted(names):
        values, names = values[:, column_order(rows, names)], rows
    return dense_listing(values, names, reading, np.isnan(values))


def _features(frame: Any, reading: Reading) -> Listing:
    """As for a file, except that an index of the frame's own gives the names."""

    def names_in(at: int) -> list[str] | None:
        column = frame.iloc[:, at]
        return _texts(column) if _numbered(frame) and column.notna().all() else None

    textual = [dtype.kind not in "biuf" for dtype in frame.dtypes]
    names, features, notes = choose_columns(list(map(str, frame.columns)), textual, names_in)
    values = frame.iloc[:, features].to_numpy(float, na_value=np.nan)
    listing = similarity_listing(values, names or _texts(frame.index), reading)
    listing.notes += notes
    return listing


def _edges(frame: Any, reading: Reading) -> Listing:
    cells = frame.astype(object).where(frame.notna(), "")
    columns = [_texts(column.tolist()) for _, column in cells.items()]
    titles = None if isinstance(frame.columns, pd.RangeIndex) else _texts(frame.columns)
    return edge_listing(titles, columns, None, reading)
