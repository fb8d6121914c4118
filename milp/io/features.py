"""Similarities between the rows of a table of features."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Flags, Floats
from milp.core.errors import InputError
from milp.io.limits import MAX_DENSE_VERTICES, MAX_FEATURE_ROWS, check_size
from milp.io.listing import Listing, counted, numbered, repeated, shown
from milp.io.reading import Reading
from milp.io.weights import word

_BLOCK_CELLS = 2**21
# Rounding hides the last bits, which differ with the order of a sum, so that equal rows tie.
_PLACES = 12
_MEANING = {"cosine": "(1 + cosine) / 2", "rbf": "exp(-mean squared difference)"}
_NAME_WORDS = ("", "id", "name", "index", "sample", "unnamed0")
_ID_SUFFIX = re.compile(r"(?:[\W_][iI]|[a-z]I)[dD]$")


def choose_columns(
    titles: Sequence[str] | None,
    textual: Sequence[bool],
    names_in: Callable[[int], list[str] | None],
) -> tuple[list[str] | None, list[int], list[str]]:
    """The rows' names, the columns that are features, and a note on the others.

    Names come from a column such as `name` or `CustomerID`, or from a first column of text.
    `names_in` gives a column's cells, or None if they cannot serve as names.
    """
    names, features, ignored = None, [], []
    for at, is_text in enumerate(textual):
        titled = titles and (word(titles[at]) in _NAME_WORDS or _ID_SUFFIX.search(titles[at]))
        naming = names is None and (titled or (is_text and at == 0))
        if naming and (cells := names_in(at)) and repeated(cells) is None:
            names = cells
        elif is_text or titled:
            ignored.append(shown(titles[at]) if titles else f"column {at + 1}")
        else:
            features.append(at)
    return names, features, [f"{', '.join(ignored[:8])} left out"] if ignored else []


def similarity_listing(table: Any, names: Sequence[str] | None, reading: Reading) -> Listing:
    """Works in blocks of rows, so that a sparsified table never needs an n × n array."""
    n, width = table.shape
    _check_shape(n, width, reading)
    points = _standardized(table if isinstance(table, np.ndarray) else table.toarray())
    parts, total = [], 0
    for rows, block in _similarities(points, reading.features == "cosine"):
        kept = _kept(block, rows, reading)
        tails, heads = np.nonzero(kept)
        parts.append((rows[tails], heads, block[kept]))
        total += len(tails)
        check_size(n, total)
    tails, heads, weights = map(np.concatenate, zip(*parts, strict=True))
    if reading.neighbors:
        pairs = np.minimum(tails, heads) * n + np.maximum(tails, heads)
        once = np.unique(pairs, return_index=True)[1]
        tails, heads, weights = tails[once], heads[once], weights[once]
    notes = [f"{_MEANING[str(reading.features)]} on {counted(width, 'standardized column')}"]
    if reading.neighbors:
        notes.append(f"the {reading.neighbors} nearest kept")
    if reading.threshold is not None:
        notes.append(f"those below {reading.threshold:g} dropped")
    return Listing("features", names or numbered(n), tails, heads, weights, notes)


def _check_shape(n: int, width: int, reading: Reading) -> None:
    if not n or not width:
        raise InputError("the table has no numbers to use as features")
    if n > MAX_FEATURE_ROWS or n * width > MAX_DENSE_VERTICES**2:
        raise InputError(
            f"{n:,} rows of {width:,} features are past the limit of {MAX_FEATURE_ROWS:,} rows "
            f"and {MAX_DENSE_VERTICES**2:,} cells"
        )
    if n > MAX_DENSE_VERTICES and not reading.neighbors and reading.threshold is None:
        raise InputError(f"more than {MAX_DENSE_VERTICES:,} rows need --neighbors or --threshold")


def _standardized(table: Any) -> Floats:
    points = np.array(table, float)
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0] + 1
        raise InputError(f"row {row} has no finite number for feature {column}")
    points /= _or_one(np.abs(points).max(axis=0))
    points -= points.mean(axis=0)
    standardized: Floats = points / _or_one(points.std(axis=0))
    return standardized


def _or_one(divisors: Floats) -> Floats:
    return np.where(divisors > 0, divisors, 1)


def _similarities(points: Floats, cosine: bool) -> Iterator[tuple[Any, Floats]]:
    n, width = points.shape
    squares = (points**2).sum(axis=1)
    if cosine:
        points = points / _or_one(np.sqrt(squares))[:, None]
    for rows in np.array_split(np.arange(n), -(-n * n // _BLOCK_CELLS)):
        products = points[rows] @ points.T
        if cosine:
            block = (1 + products) / 2
        else:
            block = np.exp((2 * products - squares - squares[rows, None]) / width)
        yield rows, np.round(block, _PLACES)


def _kept(block: Floats, rows: Any, reading: Reading) -> Flags:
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
    return kept if reading.threshold is None else kept & (block >= reading.threshold)
