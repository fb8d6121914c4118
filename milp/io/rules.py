"""The one place that decides about loops, repeats, direction and weights."""

from typing import Any

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import EXACT_PLACES, Instance, Sense
from milp.io.limits import check_size
from milp.io.listing import Listing, counted, repeated, shown
from milp.io.reading import Reading
from milp.io.sparsify import sparsified
from milp.io.weights import means_distance

# Costs are sums of weights times cluster sizes, and must neither overflow nor vanish.
WEIGHT_RANGE = 1e-150, 1e150


def settle(listing: Listing, reading: Reading, *, from_file: bool = False) -> Instance:
    n = len(listing.names)
    _check_vertices(listing)
    notes = [listing.kind, *_origin_of_weights(listing, reading), *listing.notes]
    listed = _weights(listing, reading)
    proper = listing.tails != listing.heads
    loops = int(np.count_nonzero(listed[~proper]))
    if loops:
        notes.append("diagonal ignored" if listing.matrix else f"{counted(loops, 'loop')} dropped")
    pairs, weights = _merged(listing, listed, np.flatnonzero(proper), reading.combine, notes)
    if not weights.all():
        notes.append(f"{counted(int((weights == 0).sum()), 'pair')} of weight 0 dropped")
        pairs, weights = pairs[weights != 0], weights[weights != 0]
    if len(weights) and np.abs(weights).max() < WEIGHT_RANGE[0]:
        raise InputError(f"all weights are below the limit of {WEIGHT_RANGE[0]}: scale them up")
    ambiguous = from_file and listing.matrix and not loops and _like_distances(n, weights)
    ambiguous |= means_distance(listing.weight_name)
    tails, heads = np.divmod(pairs, n)
    sense: Sense | None = None if ambiguous else "minimize"
    instance = Instance(tuple(listing.names), tails, heads, weights, tuple(notes), sense)
    return sparsified(instance, reading)


def _check_vertices(listing: Listing) -> None:
    check_size(len(listing.names), len(listing.tails))
    if not listing.names:
        raise InputError("there are no vertices")
    if (name := repeated(listing.names)) is not None:
        raise InputError(f"two vertices are called {shown(name)}")


def rounding_of(precision: np.dtype[Any]) -> float:
    """How far two weights of one pair may differ, as a share of the largest weight."""
    return 1e-6 if precision == np.float32 else 1e-12


def _origin_of_weights(listing: Listing, reading: Reading) -> list[str]:
    if listing.weight_name is not None:
        return [f"weights from {shown(listing.weight_name)}"]
    if reading.weight is not None:
        raise InputError(f"there is no weight called {shown(reading.weight)}")
    return ["unweighted"] if listing.weights is None or reading.unweighted else []


def _weights(listing: Listing, reading: Reading) -> Floats:
    if listing.weights is None:
        return np.ones(len(listing.tails))
    weights = np.asarray(listing.weights, float)
    # Loops are dropped anyway, and many a diagonal holds infinity.
    wrong = ~(np.abs(weights) <= WEIGHT_RANGE[1]) & (listing.tails != listing.heads)
    if wrong.any():
        entry = int(wrong.argmax())
        cause = f"past the limit of {WEIGHT_RANGE[1]}"
        raise InputError(
            f"{listing.place(entry)}the weight of {listing.pair(entry)} is {weights[entry]}, "
            + (cause if np.isfinite(weights[entry]) else "not a finite number")
        )
    if reading.unweighted:
        return (weights != 0).astype(float) if listing.matrix else np.ones(len(weights))
    return weights


def _merged(
    listing: Listing, listed: Floats, entries: Ints, combine: str | None, notes: list[str]
) -> tuple[Ints, Floats]:
    """The distinct pairs in order, each as lower end × n + upper end, and their weights."""
    tails, heads = listing.tails[entries].astype(np.int64), listing.heads[entries]
    pairs = np.minimum(tails, heads) * len(listing.names) + np.maximum(tails, heads)
    if listing.directed:
        notes.append("an edge where either direction has one")
    if (pairs[1:] > pairs[:-1]).all():
        return pairs, listed[entries]
    order = np.argsort(pairs)
    pairs, entries = pairs[order], entries[order]
    weights = listed[entries]
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    if len(starts) == len(pairs):
        return pairs, weights
    repeats = counted(len(pairs) - len(starts), "repeat")
    if combine:
        notes.append(f"{repeats} combined by {combine}")
        return pairs[starts], _combined(pairs, weights, starts, combine)
    notes.append(f"{repeats} merged")
    least, most = np.minimum.reduceat(weights, starts), np.maximum.reduceat(weights, starts)
    rounding = rounding_of(listed.dtype if listing.weights is None else listing.weights.dtype)
    clashes = most - least > rounding * np.abs(weights).max()
    if clashes.any():
        clash = int(clashes.argmax())
        entry = int(entries[pairs == pairs[starts[clash]]].max())
        raise InputError(
            f"{listing.place(entry)}the pair {listing.pair(entry)} has different weights, "
            f"{least[clash]:.15g} and {most[clash]:.15g}: choose --combine sum|mean|max"
        )
    return pairs[starts], np.where(least == most, most, _tidied((least + most) / 2))


def evened(matrix: Floats) -> Floats:
    """The matrix made symmetric if only rounding is in the way, which spares listing it twice."""
    rounding = rounding_of(matrix.dtype)
    weights = np.where(np.eye(len(matrix), dtype=bool), 0.0, matrix).astype(float, copy=False)
    largest = np.abs(weights).max()
    if not largest <= WEIGHT_RANGE[1] or np.abs(weights - weights.T).max() > rounding * largest:
        return matrix
    uneven = weights != weights.T
    weights[uneven] = _tidied((weights[uneven] + weights.T[uneven]) / 2)
    np.fill_diagonal(weights, matrix.diagonal())
    return weights


def _combined(pairs: Ints, weights: Floats, starts: Ints, combine: str) -> Floats:
    if combine == "max":
        return np.maximum.reduceat(weights, starts)
    counts = np.diff(starts, append=len(pairs))
    if counts.max() > 2:
        # A float sum depends on its order, and the order of the lines must not matter.
        weights = weights[np.lexsort((weights, pairs))]
    sums = np.add.reduceat(weights, starts)
    sums[np.abs(sums) < 1e-15 * np.add.reduceat(np.abs(weights), starts)] = 0
    return _tidied(sums if combine == "sum" else sums / counts)


def _tidied(weights: Floats) -> Floats:
    """0.1 + 0.2 as 0.3, so that short decimals stay exact."""
    rounded = np.round(weights, EXACT_PLACES)
    close = np.abs(rounded - weights) <= 1e-14 * np.abs(weights)
    return np.where(close & (weights != np.rint(weights)), rounded, weights)


def _like_distances(n: int, weights: Floats) -> bool:
    return 0 < len(weights) == n * (n - 1) // 2 and 0 < weights.min() < weights.max()
