"""The entries of a square matrix, dense or sparse."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.io.features import similarity_listing
from milp.io.limits import check_dense_size
from milp.io.listing import Listing, counted, numbered
from milp.io.reading import Reading
from milp.io.rules import evened


def array_listing(array: Any, reading: Reading) -> Listing:
    """A numpy array or a scipy.sparse matrix: square, or else a table of features."""
    if array.ndim != 2:
        raise InputError(f"a matrix has 2 dimensions, and this has {array.ndim}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"a matrix holds real numbers, and this holds {array.dtype}")
    if reading.features:
        return similarity_listing(array, None, reading)
    check_square(*array.shape)
    names = numbered(array.shape[0])
    if isinstance(array, np.ndarray):
        return dense_listing(np.asarray(np.ma.filled(array, 0)), names, reading)
    # In a sparse matrix, entries at one position add up.
    entries = array.astype(np.float32 if array.dtype == np.float32 else float).tocsr().tocoo()
    return _sparse_listing(entries, names, reading)


def check_square(rows: int, columns: int) -> None:
    if rows != columns:
        raise InputError(
            f"a matrix of {counted(rows, 'row')} and {counted(columns, 'column')} is not square: "
            "say --features cosine|rbf for a table of features, or --format edges for an edge list"
        )


def _sparse_listing(entries: Any, names: Sequence[str], reading: Reading) -> Listing:
    kept = entries.data != 0
    if not reading.combine and (entries != entries.T).nnz == 0:
        kept &= entries.row <= entries.col
    tails, heads = entries.row[kept], entries.col[kept]
    return Listing("sparse matrix", names, tails, heads, entries.data[kept], matrix=True)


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
        notes.append(f"{counted(int(missing.sum()), 'missing cell')} taken as no edge")
    symmetric = np.array_equal(matrix, matrix.T)
    if not symmetric and not reading.combine:
        matrix = evened(matrix)
        symmetric = np.array_equal(matrix, matrix.T)
    listed = matrix != 0
    directed = False
    if symmetric and not reading.combine:
        listed = np.triu(listed)
    elif not (np.triu(listed, 1).any() and np.tril(listed, -1).any()):
        notes.append("one triangle filled")
    elif reading.unweighted or (matrix[listed & ~np.eye(len(matrix), dtype=bool)] == 1).all():
        directed = not symmetric
    else:
        listed |= listed.T if missing is None else listed.T & ~missing
    tails, heads = np.nonzero(listed)
    lines = None if row_lines is None else row_lines[tails]
    return Listing("matrix", names, tails, heads, matrix[listed], notes, lines, directed, True)
