"""The one place that decides about loops, repeats, direction and weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import EXACT_PLACES, Instance, Sense
from milp.io.limits import check_size
from milp.io.listing import Listing, counted, listed, repeated, shown
from milp.io.questions import AS_FEATURES, AmbiguousInput
from milp.io.reading import Reading
from milp.io.sense import may_be_distances, sense_question
from milp.io.sparsify import sparsified, without_zeros

# Costs are sums of weights times cluster sizes, and must neither overflow nor vanish.
WEIGHT_RANGE = 1e-150, 1e150


def settle(listing: Listing, reading: Reading, maximize: bool | None = None) -> Instance:
    """`maximize` is the user's word on whether the weights are distances."""
    _check_vertices(listing)
    notes = [listing.kind, *_origin_of_weights(listing, reading), *listing.notes]
    if listing.left_out:
        notes.append(f"{listed(listing.left_out)} left out")
    elif reading.drop_columns:
        raise InputError("--drop-columns goes with an edge list, features or a matrix with names")
    given = _weights(listing, reading)
    proper = listing.tails != listing.heads
    if loops := int(np.count_nonzero(given[~proper])):
        notes.append("diagonal ignored" if listing.matrix else f"{counted(loops, 'loop')} dropped")
    combine = reading.combine or listing.combine
    pairs, weights = _merged(listing, given, np.flatnonzero(proper), combine, notes)
    if 0 < np.abs(weights).max(initial=0) < WEIGHT_RANGE[0]:
        raise InputError(f"all weights are below the limit of {WEIGHT_RANGE[0]}: scale them up")
    tails, heads = np.divmod(pairs, len(listing.names))
    sense: Sense | None = listing.sense or "minimize"
    weighted = listing.weights is not None and not reading.unweighted
    if maximize is not None and not listing.sense:
        sense = "maximize" if maximize else "minimize"
    elif weighted and not listing.sense and may_be_distances(listing, tails, heads, weights):
        sense = None
    names = tuple(listing.names)
    graph = Instance(names, tails, heads, weights, tuple(notes), sense, points=listing.points)
    if not reading.sparsifies:
        return without_zeros(graph)
    if maximize is None and sense is None:
        raise sense_question()
    if sense == "maximize" if maximize is None or reading.features else maximize:
        return _nearest_as_similarities(graph, listing, reading)
    return sparsified(without_zeros(graph), reading, distances=False)


def _nearest_as_similarities(graph: Instance, listing: Listing, reading: Reading) -> Instance:
    """A pair without an edge must count as far, but among distances it would be the nearest.

    Maximizing over distances d is minimizing over farthest - d, where no edge is the farthest.
    """
    n, largest = graph.n, float(graph.weights.max(initial=0))
    if listing.dense and 2 * graph.m < n * (n - 1):
        # Identical items, at distance 0, are the nearest of all.
        matrix = np.zeros((n, n))
        matrix[graph.tails, graph.heads] = graph.weights
        known = np.ones((n, n), bool) if listing.unknown is None else ~listing.unknown
        tails, heads = np.nonzero(np.triu(known, 1))
        graph = replace(graph, tails=tails, heads=heads, weights=matrix[tails, heads])
    # Where most pairs are not listed, even the longest that is listed is a near one.
    farthest = listing.farthest or largest * (1 if 4 * graph.m > n * (n - 1) else 2)
    graph = sparsified(graph, reading, distances=True)
    notes = (*graph.notes, f"each distance d made a similarity {farthest:.6g} - d")
    weights = _tidied(farthest - graph.weights, farthest)
    graph = replace(graph, weights=weights, notes=notes, sense="minimize")
    return without_zeros(replace(graph, from_distances=True, farthest=farthest))


def _check_vertices(listing: Listing) -> None:
    check_size(len(listing.names), len(listing.tails))
    if not listing.names:
        raise InputError("there are no vertices")
    if (name := repeated(listing.names)) is not None:
        raise InputError(f"two vertices are called {shown(name)}")


def _clash(first: Floats, second: Floats, largest: float, precision: np.dtype[Any]) -> Flags:
    """Whether two weights of one pair differ by more than rounding.

    Noise around 0 goes by the largest weight, but a huge weight elsewhere excuses nothing else.
    """
    rounding = 1e-6 if precision == np.float32 else 1e-12
    allowed = np.clip(np.abs(first) / rounding**0.5, min(largest, 1), largest) * rounding
    return np.abs(first - second) > allowed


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
    listing: Listing, given: Floats, entries: Ints, combine: str | None, notes: list[str]
) -> tuple[Ints, Floats]:
    """The distinct pairs in order, each as lower end × n + upper end, and their weights."""
    tails, heads = listing.tails[entries].astype(np.int64), listing.heads[entries]
    pairs = np.minimum(tails, heads) * len(listing.names) + np.maximum(tails, heads)
    if listing.directed:
        notes.append("an edge where either direction has one")
    if (pairs[1:] > pairs[:-1]).all():
        return pairs, given[entries]
    order = np.argsort(pairs)
    pairs, entries = pairs[order], entries[order]
    weights = given[entries]
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    if len(starts) == len(pairs):
        return pairs, weights
    repeats = counted(len(pairs) - len(starts), "repeat")
    if combine:
        notes.append(f"{repeats} combined by {combine}")
        return pairs[starts], _combined(pairs, weights, starts, combine)
    notes.append(f"{repeats} merged")
    least, most = np.minimum.reduceat(weights, starts), np.maximum.reduceat(weights, starts)
    precision = given.dtype if listing.weights is None else listing.weights.dtype
    clashes = _clash(least, most, np.abs(weights).max(), precision)
    if clashes.any():
        clash = int(clashes.argmax())
        entry = int(entries[pairs == pairs[starts[clash]]].max())
        answers = [(f"take their {how}", {"combine": how}) for how in ("sum", "mean", "max")]
        raise AmbiguousInput(
            f"{listing.place(entry)}the pair {listing.pair(entry)} has different weights, "
            f"{least[clash]:.15g} and {most[clash]:.15g}",
            [*answers, *(AS_FEATURES if listing.dense else [])],
        )
    return pairs[starts], np.where(least == most, most, _tidied((least + most) / 2))


def evened(matrix: Floats) -> Floats:
    """The matrix made symmetric if only rounding is in the way, which spares listing it twice."""
    weights = np.where(np.eye(len(matrix), dtype=bool), 0.0, matrix).astype(float, copy=False)
    largest = np.abs(weights).max()
    if not largest <= WEIGHT_RANGE[1] or _clash(weights, weights.T, largest, matrix.dtype).any():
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


def _tidied(weights: Floats, scale: float = 0) -> Floats:
    """0.1 + 0.2 as 0.3, so that short decimals stay exact."""
    rounded = np.round(weights, EXACT_PLACES)
    close = np.abs(rounded - weights) <= 1e-14 * np.maximum(np.abs(weights), scale)
    return np.where(close & (weights != np.rint(weights)), rounded, weights)
