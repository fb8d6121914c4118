"""The entries of a square matrix, dense or sparse, and the names along its sides."""

import re
from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.core.errors import InputError
from milp.io.columns import counts_rows, word
from milp.io.limits import check_dense_size
from milp.io.listing import Listing, counted, numbered, repeated, shown
from milp.io.questions import AS_EDGES, AS_FEATURES, AS_MATRIX, AmbiguousInput
from milp.io.reading import Reading
from milp.io.rules import evened

# Up to this many columns, a square table may as well be an edge list.
EDGE_COLUMNS = 3


def array_listing(array: Any, reading: Reading) -> Listing:
    """A numpy array or a scipy.sparse matrix that is square, or a vector as from `pdist`."""
    if array.ndim == 1 and isinstance(array, np.ndarray):
        return condensed_listing(array, reading)
    check_square(*array.shape)
    names = numbered(array.shape[0])
    if isinstance(array, np.ndarray):
        values = np.asarray(np.ma.filled(array, 0))
        return dense_listing(values, names, reading, np.ma.getmaskarray(array))
    # In a sparse matrix, entries at one position add up.
    entries = array.astype(np.float32 if array.dtype == np.float32 else float).tocsr().tocoo()
    kept = entries.data != 0
    if not reading.combine and (entries != entries.T).nnz == 0:
        kept &= entries.row <= entries.col
    tails, heads = entries.row[kept], entries.col[kept]
    return Listing("sparse matrix", names, tails, heads, entries.data[kept], matrix=True)


def condensed_listing(values: Floats, reading: Reading) -> Listing:
    """The upper triangle row by row, which is how SciPy and R keep distances."""
    n = (1 + isqrt(1 + 8 * len(values))) // 2
    if n * (n - 1) != 2 * len(values) or n < 2:
        raise InputError(
            f"{counted(len(values), 'number')} in a line are neither a matrix nor its triangle"
        )
    check_dense_size(n)
    tails, heads = np.triu_indices(n, 1)
    return Listing("condensed matrix", numbered(n), tails, heads, values, matrix=True, dense=True)


def check_square(rows: int, columns: int) -> None:
    if rows != columns:
        raise AmbiguousInput(
            f"a matrix of {counted(rows, 'row')} and {counted(columns, 'column')} is not square",
            [*AS_FEATURES, AS_EDGES],
        )


def narrow_is_matrix(values: Floats) -> bool:
    """For a square of numbers that could be two or three edges."""
    ends = values[:, :2]
    if (np.isnan(ends) | (ends != np.floor(ends))).any():
        return len(values) == EDGE_COLUMNS or symmetric(values)
    if not symmetric(values):
        return False
    even = len(set(values.diagonal().tolist())) == 1
    if not even and len(values) == EDGE_COLUMNS:
        raise AmbiguousInput("these rows may be a matrix or three edges", [AS_MATRIX, AS_EDGES])
    return even


def symmetric(values: Floats) -> bool:
    return np.allclose(values, values.T, rtol=1e-6, atol=0, equal_nan=True)


def ends_in_totals(table: Floats) -> bool:
    if len(table) <= 3 or not table[-1].any() or np.isinf(table).any():
        return False
    return np.allclose(np.nansum(table[:-1], axis=0), table[-1], atol=0)


def simplified(name: str) -> str:
    """R rewrites the names of columns, so they need only be alike."""
    return re.sub(r"^x(?=\d)", "", word(name))


def mostly_shared(rows: Sequence[str], columns: Sequence[str]) -> bool:
    shared = set(map(simplified, rows)) & set(map(simplified, columns))
    return 2 * len(shared) > max(len(rows), len(columns), 2)


def named_listing(
    values: Floats,
    missing: Flags,
    rows: list[str] | None,
    columns: list[str] | None,
    reading: Reading,
    row_lines: Ints | None = None,
) -> Listing:
    """A square of numbers with names along the top, the side, both or neither."""
    if (rows or columns) and ends_in_totals(values) and ends_in_totals(values.T):
        raise InputError("the last row and column hold totals: remove them")
    notes = []
    if rows and columns and rows != columns:
        empty = missing | (values == 0)
        # A triangle without its diagonal lacks its first row and last column, or the reverse.
        lower = rows[:-1] == columns[1:] and not np.triu(~empty, 1).any()
        upper = rows[1:] == columns[:-1] and not np.tril(~empty, -1).any()
        if (lower or upper) and len({*rows, *columns}) > len(rows):
            room = ((1, 0), (0, 1)) if lower else ((0, 1), (1, 0))
            values, missing = np.pad(values, room), np.pad(missing, room)
            rows, row_lines = columns[:1] + rows if lower else rows + columns[-1:], None
        else:
            order = _column_order(rows, columns, values)
            values, missing = values[:, order], missing[:, order]
            if set(rows) != set(columns) and rows == numbered(len(rows)):
                rows = columns
            elif set(rows) != set(columns):
                notes.append("names from the rows, where those of the columns differ")
    names = rows or columns or numbered(len(values))
    listing = dense_listing(values, names, reading, missing, row_lines)
    listing.notes += notes
    return listing


def _column_order(rows: Sequence[str], columns: Sequence[str], values: Floats) -> list[int]:
    for spelled in (str, simplified):
        place = {spelled(name): at for at, name in enumerate(columns)}
        order = [place.get(spelled(name), -1) for name in rows]
        if sorted(order) == list(range(len(rows))):
            return order
    if (name := repeated(rows)) is not None or -1 not in order:
        name = name or repeated(list(map(simplified, rows)))
        raise InputError(f"two rows are called {shown(name)}")
    # A few names may be spelled in two ways, if all the others stand in the same order.
    in_place = all(column in (row, -1) for row, column in enumerate(order))
    nearly_alike = in_place and 4 * order.count(-1) <= len(rows)
    counting = counts_rows(rows) or counts_rows([re.sub("^[VX]", "", name) for name in columns])
    if nearly_alike or (counting and (in_place or symmetric(values))):
        return list(range(len(rows)))
    question = f"the row {shown(rows[order.index(-1)])} has no column of that name"
    raise AmbiguousInput(f"{question}, so this is no matrix of the items", AS_FEATURES)


def dense_listing(
    matrix: Floats,
    names: Sequence[str],
    reading: Reading,
    missing: Any = None,
    row_lines: Ints | None = None,
) -> Listing:
    """A zero opposite a weight contradicts it, unless the matrix is triangular or all 0 and 1."""
    check_dense_size(len(matrix))
    notes = []
    if missing is not None and missing.any():
        matrix = np.where(missing, 0, matrix)
    else:
        missing = None
    mirrored = np.array_equal(matrix, matrix.T)
    if not mirrored and not reading.combine:
        matrix = evened(matrix)
        mirrored = np.array_equal(matrix, matrix.T)
    listed = matrix != 0
    directed = False
    above, below = np.triu(listed, 1).any(), np.tril(listed, -1).any()
    if mirrored and not reading.combine:
        listed = np.triu(listed)
    elif not (above and below):
        notes.append("one triangle filled")
    elif reading.unweighted or (matrix[listed & ~np.eye(len(matrix), dtype=bool)] == 1).all():
        directed = not mirrored
    else:
        listed |= listed.T if missing is None else listed.T & ~missing
    tails, heads = np.nonzero(listed)
    lines = None if row_lines is None else row_lines[tails]
    listing = Listing("matrix", names, tails, heads, matrix[listed], notes, lines, directed, True)
    listing.dense = True
    if missing is not None:
        unknown = np.triu(
            missing & missing.T if above == below else missing.T if below else missing, 1
        )
        if count := int(unknown.sum()) * (2 if above == below else 1):
            listing.unknown = unknown | unknown.T
            notes.append(f"{counted(count, 'missing cell')} taken as no edge")
    return listing
