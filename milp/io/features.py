"""Similarities between the rows of a table of features."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Flags, Floats
from milp.core.errors import InputError
from milp.io.columns import places
from milp.io.limits import MAX_DENSE_VERTICES, MAX_FEATURE_ROWS, check_size
from milp.io.listing import Listing, counted, numbered
from milp.io.reading import Reading

_BLOCK_CELLS = 2**21
# Rounding hides the last bits, which differ with the order of a sum, so that equal rows tie.
_PLACES = 12


def array_features(array: Any, reading: Reading) -> Listing:
    """Every column of an array is a feature, unless the options choose by number."""
    if reading.name_column is not None:
        raise InputError("an array has no column of names: give a frame or a file")
    _check_shape(array.shape[0], array.shape[1], reading)
    table = array if isinstance(array, np.ndarray) else array.toarray()
    titles = [""] * table.shape[1]
    chosen = places(reading.columns or [f"1-{len(titles)}"], titles)
    dropped = set(places(reading.drop_columns or (), titles))
    chosen = [at for at in chosen if at not in dropped]
    listing = similarity_listing(
        np.ma.filled(table[:, chosen].astype(float), np.nan), None, reading
    )
    listing.left_out = [f"column {at + 1}" for at in sorted(set(range(len(titles))) - set(chosen))]
    return listing


def similarity_listing(table: Floats, names: Sequence[str] | None, reading: Reading) -> Listing:
    """Works in blocks of rows, so that a sparsified table never needs an n × n array."""
    n, width = table.shape
    _check_shape(n, width, reading)
    points = _points(table, reading.standardize)
    sign = -1 if reading.features == "euclidean" else 1
    parts, total, largest = [], 0, 0.0
    for rows, block in _compared(points, reading):
        largest = max(largest, float(block.max()))
        kept = _kept(sign * block, rows, reading, sign)
        tails, heads = np.nonzero(kept)
        parts.append((rows[tails], heads, block[kept]))
        total += len(tails)
        check_size(n, total)
    tails, heads, weights = map(np.concatenate, zip(*parts, strict=True))
    if reading.neighbors:
        pairs = np.minimum(tails, heads) * n + np.maximum(tails, heads)
        once = np.unique(pairs, return_index=True)[1]
        tails, heads, weights = tails[once], heads[once], weights[once]
    listing = Listing("features", names or numbered(n), tails, heads, weights, points=points)
    listing.notes = _notes(points, reading)
    listing.sense, listing.farthest = "maximize" if sign < 0 else "minimize", largest
    return listing


def _notes(points: Floats, reading: Reading) -> list[str]:
    meaning = "(1 + cosine) / 2" if reading.features == "cosine" else "Euclidean distances"
    if reading.features == "rbf":
        meaning = f"a Gaussian kernel of width {(_spread(points, reading) / 2) ** 0.5:.4g}"
    kind = "standardized column" if reading.standardize else "column"
    notes = [f"{meaning} on {counted(points.shape[1], kind)}"]
    if reading.neighbors:
        notes.append(f"the {reading.neighbors} nearest kept")
    if reading.threshold is not None:
        side = "above" if reading.features == "euclidean" else "below"
        notes.append(f"those {side} {reading.threshold:g} dropped")
    return notes


def _check_shape(n: int, width: int, reading: Reading) -> None:
    if not n or not width:
        raise InputError("the table has no numbers to use as features")
    if n > MAX_FEATURE_ROWS or n * width > MAX_DENSE_VERTICES**2:
        raise InputError(
            f"{n:,} rows of {width:,} features are past the limit of {MAX_FEATURE_ROWS:,} rows "
            f"and {MAX_DENSE_VERTICES**2:,} cells"
        )
    if n > MAX_DENSE_VERTICES and not reading.sparsifies:
        raise InputError(f"more than {MAX_DENSE_VERTICES:,} rows need --neighbors or --threshold")


def _points(table: Floats, standardize: bool) -> Floats:
    points = np.array(table, float)
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0] + 1
        raise InputError(f"row {row} has no finite number for feature {column}")
    if not standardize:
        if np.abs(points).max() > 1e70:
            raise InputError("features past the limit of 1e70 must be standardized")
        return points
    points /= _or_one(np.abs(points).max(axis=0))
    points -= points.mean(axis=0)
    standardized: Floats = points / _or_one(points.std(axis=0))
    return standardized


def _or_one(divisors: Floats) -> Floats:
    return np.where(divisors > 0, divisors, 1)


def _spread(points: Floats, reading: Reading) -> float:
    """2σ² in exp(-‖x - y‖² / 2σ²). By default it is the sum of the columns' variances."""
    if reading.kernel_width is not None:
        return 2 * float(reading.kernel_width) ** 2
    return points.shape[1] if reading.standardize else float(points.var(axis=0).sum()) or 1.0


def _compared(points: Floats, reading: Reading) -> Iterator[tuple[Any, Floats]]:
    n, spread = len(points), _spread(points, reading)
    blocks = np.array_split(np.arange(n), -(-n * n // _BLOCK_CELLS))
    if reading.features == "euclidean":
        from scipy.spatial.distance import cdist

        yield from ((rows, cdist(points[rows], points)) for rows in blocks)
        return
    if reading.features == "cosine":
        points = points / _or_one(np.sqrt((points**2).sum(axis=1)))[:, None]
    elif not reading.standardize:
        # Far from the origin, the squares below would cancel.
        points = points - points.mean(axis=0)
    squares = (points**2).sum(axis=1)
    for rows in blocks:
        products = points[rows] @ points.T
        if reading.features == "cosine":
            block = (1 + products) / 2
        else:
            block = np.exp(np.minimum(2 * products - squares - squares[rows, None], 0) / spread)
        yield rows, np.round(block, _PLACES)


def _kept(block: Floats, rows: Any, reading: Reading, sign: int) -> Flags:
    """`block` is the weights times `sign`, so that the nearest are the largest."""
    n = block.shape[1]
    if reading.neighbors and n > 1:
        count = min(reading.neighbors, n - 1)
        block[np.arange(len(rows)), rows] = -np.inf
        least = np.partition(block, n - count, axis=1)[:, n - count, None]
        kept = block >= least
        for row in np.flatnonzero(kept.sum(axis=1) > count):
            tied = np.flatnonzero(block[row] == least[row])
            kept[row, tied[count - kept[row].sum() :]] = False
    else:
        kept = np.arange(n) > rows[:, None]
    return kept if reading.threshold is None else kept & (block >= sign * reading.threshold)
