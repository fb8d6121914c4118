"""Whether weights are similarities, to be minimized over, or distances.

Distances exist between all pairs, are not negative, and are 0 only between items that are alike.
Weights that fit this, a few cells aside, are questioned unless they show themselves as
similarities: by their diagonal, because the large weights lie between rows that are alike, or
because they break the triangle inequality. `near_pairs` judges what is far from complete.
"""

import re
from math import comb

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.instance import Instance, Sense
from milp.io.listing import Listing
from milp.io.near_pairs import light_edges_cluster, lists_the_lightest, too_long
from milp.io.questions import AmbiguousInput

# The signs are measured among this many vertices, in cubic time.
_SAMPLE = 48
# One cell in this many may be missing or impossible in a table of distances.
_FEW = 8
# Rows are alike if they seldom differ by more than this share of the typical weight.
_ALIKE = 0.15
# So many cells may hold anything, and this share of the typical weight is rounding.
_WILD = 3
_NOISE = 1e-6
_DISTANCE_TITLE = re.compile(
    r"distance|dissimilar|(?<![a-z])(dist|len|length|cost|km|mile|(kilo)?met(er|re))s?(?![a-z])"
)


def chosen_sense(instance: Instance, maximize: bool | None) -> Sense:
    if instance.from_distances:
        return "minimize"
    if maximize is not None:
        return "maximize" if maximize else "minimize"
    if instance.sense is None:
        raise sense_question()
    return instance.sense


def sense_question() -> AmbiguousInput:
    return AmbiguousInput(
        "this input looks like distances",
        [
            ("they are distances", {"maximize": True}),
            ("they are similarities", {"maximize": False}),
        ],
    )


def may_be_distances(listing: Listing, tails: Ints, heads: Ints, weights: Floats) -> bool:
    """For the listing's distinct pairs in order, those of weight 0 included."""
    n, title = len(listing.names), (listing.weight_name or listing.title).lower()
    if _DISTANCE_TITLE.search(title):
        return True
    given = weights != 0
    if "similar" in title or not given.any() or not np.ptp(weights[given]):
        return False
    diagonal = _diagonal(listing)
    if listing.dense or 4 * len(weights) >= n * (n - 1):
        verdict = _judge_table(listing, tails, heads, weights, diagonal)
        if verdict is not None:
            return verdict
    elif 2 * (diagonal == 0).sum() > n and 2 * given.sum() > len(weights):
        # Each item is listed at 0 from itself.
        return True
    edges = tails[given], heads[given], weights[given]
    return lists_the_lightest(listing) or light_edges_cluster(n, *edges)


def _judge_table(
    listing: Listing, tails: Ints, heads: Ints, weights: Floats, diagonal: Floats
) -> bool | None:
    """Whether it may hold the distances of all pairs, or None if too many pairs lack one."""
    n = len(diagonal)
    matrix, sample = _sampled(listing, tails, heads, weights)
    positive = matrix[matrix > 0]
    if len(positive) < 4:
        return None
    typical = float(np.sort(positive)[(len(positive) - 1) // 2])
    # No item is nearer to another than to itself, unless a huge value is put there to forbid it.
    nearest = np.where(matrix > _NOISE * typical, matrix, np.inf).min(axis=1)
    filled = np.isfinite(diagonal[sample]) & (diagonal[sample] > np.minimum(nearest, typical))
    if 2 * filled.sum() > len(sample):
        return bool(np.nanmedian(diagonal) > 2 * positive.max()) and _leaning(matrix) > 0
    gaps = _blank_impossible(matrix, typical, listing.dense)
    known = len(positive) // 2
    whole = listing.dense or 2 * len(weights) == n * (n - 1)
    one_may_lack = whole and (n > 3 or listing.unknown is not None)
    if gaps > max(known // (_FEW - 1), one_may_lack):
        # In a small table even a few cells are many, and its rows are too short to compare.
        spoiled = whole and gaps <= min(_WILD, known // 4)
        if not (spoiled and (listing.unknown is not None or _is_metric(matrix))):
            return True if gaps <= known and _leaning(matrix) > 0 else None
    if n == 3:
        return listing.dense or 2 * weights.max() <= weights.sum() * (1 + 1e-9)
    if n == 4:
        return not _two_close_pairs(weights, tails, heads)
    if leaning := _leaning(matrix):
        return leaning > 0
    # A full matrix with an empty diagonal is the usual form of distances, so it takes more.
    return not _breaks_triangles(matrix, 1 / 4 if listing.dense and gaps <= _WILD else 1 / 25)


def _diagonal(listing: Listing) -> Floats:
    diagonal = np.full(len(listing.names), 0.0 if listing.dense else np.nan)
    if listing.weights is not None:
        loops = listing.tails == listing.heads
        diagonal[listing.tails[loops]] = listing.weights[loops]
    return diagonal


def _sampled(listing: Listing, tails: Ints, heads: Ints, weights: Floats) -> tuple[Floats, Ints]:
    """The weights among evenly spaced vertices, with NaN where none is given."""
    n = len(listing.names)
    size = min(n, _SAMPLE)
    sample = np.arange(size) * n // size
    place = np.full(n, -1, np.int8)
    place[sample] = np.arange(size)
    rows, columns = place[tails], place[heads]
    inside = (rows >= 0) & (columns >= 0)
    rows, columns = rows[inside], columns[inside]
    matrix = np.full((size, size), 0.0 if listing.dense else np.nan)
    if listing.unknown is not None:
        matrix[listing.unknown[np.ix_(sample, sample)]] = np.nan
    matrix[rows, columns] = matrix[columns, rows] = weights[inside]
    np.fill_diagonal(matrix, np.nan)
    return matrix, sample


def _blank_impossible(matrix: Floats, typical: float, dense: bool) -> int:
    """Make NaN of what no distance can be, and count the pairs that are NaN."""
    matrix[matrix < -_NOISE * typical] = np.nan
    alike = np.where(matrix <= 0, _ALIKE, 1e-12) * typical
    if not dense:
        # A graph made from distances has no edge between identical items.
        matrix[np.isnan(matrix) & ~np.eye(len(matrix), dtype=bool)] = 0
    rows, columns = np.nonzero(matrix <= 0)
    differing = (np.abs(matrix[rows] - matrix[columns]) > alike[rows, columns, None]).sum(axis=1)
    unlike = 3 * differing > (matrix[rows] + matrix[columns] > 0).sum(axis=1)
    matrix[rows[unlike], columns[unlike]] = np.nan
    return (int(np.isnan(matrix).sum()) - len(matrix)) // 2


def _leaning(matrix: Floats) -> int:
    """1 if the large weights clearly lie between rows that differ, -1 if between rows alike.

    Two measures must agree, by margins that chance seldom reaches among that many vertices.
    """
    n, known = len(matrix), ~np.isnan(matrix)
    ordered = np.sort(matrix[known])
    if n < 5 or len(ordered) < 2 * n:
        return 0
    # A few wild cells must not decide.
    wild = 2 * max(1, len(ordered) // 40)
    least, most = ordered[wild], ordered[-1 - wild]
    if least == most:
        return 0
    matrix = (np.clip(matrix, least, most) - least) / (most - least)
    differences = np.abs(matrix[:, None] - matrix)
    compared = ~np.isnan(differences)
    apart = np.where(compared, differences, 0).sum(axis=2) / np.maximum(compared.sum(axis=2), 1)
    centred = np.where(known, matrix - matrix[known].mean(), 0)
    correlation = _cosine(centred[known], apart[known] - apart[known].mean())
    # A central item is near to all, so the second measure first takes out each row's level.
    level = centred.sum(axis=1) / (n - 2)
    rest = np.where(known, centred - level - level[:, None], 0)
    skew = (rest * (rest @ rest)).sum() / ((rest**2).sum() ** 1.5 + 1e-9)
    if correlation > 0.2 + 2.8 / n and skew < -2 / n:
        return 1
    # Taking distances for similarities does more harm than a question.
    return -1 if correlation < -0.2 - 3.6 / n and skew > 2 / n else 0


def _is_metric(matrix: Floats) -> bool:
    """Strictly so, since small counts such as 1, 1 and 2 meet the inequality by chance."""
    sides = np.where(matrix > 0, matrix, np.nan)
    return not (sides[:, :, None] >= sides[:, None, :] + sides[None, :, :]).any()


def _breaks_triangles(matrix: Floats, share: float) -> bool:
    """Whether more than this share of the triangles, and more than wild cells explain, are broken.

    The largest value does not count, since it often stands for "unknown".
    """
    n, sides = len(matrix), np.maximum(matrix, 0)
    sides[sides == np.nanmax(sides)] = np.nan
    # Each triangle appears twice with a given side in front.
    broken = too_long(sides[:, :, None], sides[:, None, :], sides[None, :, :]).sum() // 2
    return bool(broken > max(share * comb(n, 3), min(_WILD, n - 3) * (n - 2)))


def _cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) + 1e-9))


def _two_close_pairs(weights: Floats, tails: Ints, heads: Ints) -> bool:
    """Among four vertices: two disjoint pairs of like weight, over twice as heavy as the others.

    No metric, and no square of a Euclidean one, has that.
    """
    first, second, third = np.argsort(-weights)[:3]
    disjoint = len({tails[first], heads[first], tails[second], heads[second]}) == 4
    return disjoint and bool(weights[second] > 2 * max(weights[third], weights[first] / 8))
