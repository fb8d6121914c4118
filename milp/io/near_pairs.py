"""Whether a sparse graph holds the distances of near pairs, such as nearest neighbours."""

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.io.listing import Listing

_SAMPLE = 400
# A correlation counts from this many standard errors, which random weights seldom reach.
_ERRORS = 3.2
_BROKEN_SHARE = 0.01


def too_long(side: Floats, second: Floats, third: Floats) -> Flags:
    """The triangle inequality fails even for the roots.

    Squared, cosine and correlation distances are no metrics, but their roots are.
    """
    return np.sqrt(side) > (np.sqrt(second) + np.sqrt(third)) * (1 + 1e-6)


def lists_the_lightest(listing: Listing) -> bool:
    """Whether each vertex lists its k lightest edges, as scikit-learn's `kneighbors_graph` does.

    Then an arc into a vertex may be heavier than all that the vertex lists, but never lighter.
    """
    if listing.weights is None:
        return False
    arcs = (listing.weights > 0) & (listing.tails != listing.heads)
    n, tails, heads = len(listing.names), listing.tails[arcs], listing.heads[arcs]
    counts = np.bincount(tails, minlength=n)
    if counts.max() < 2 or 2 * (counts == counts.max()).sum() <= n or not counts.all():
        return False
    weights, lightest, heaviest = listing.weights[arcs], np.full(n, np.inf), np.zeros(n)
    np.minimum.at(lightest, tails, weights)
    np.maximum.at(heaviest, tails, weights)
    heavier = (weights > heaviest[heads] * (1 + 1e-6)).sum()
    lighter = (weights < lightest[heads] * (1 - 1e-6)).sum()
    # An approximate search misses a few neighbours.
    return bool(heavier > 20 * lighter)


def light_edges_cluster(n: int, tails: Ints, heads: Ints, weights: Floats) -> bool:
    """Whether it is the light edges whose ends share neighbours, in triangles that are unbroken.

    Among similarities it is the heavy ones. The edges are distinct and in order, lower end first.
    """
    size = min(len(weights), _SAMPLE)
    if size <= 2 * _ERRORS**2 or weights.min() < 0:
        return False
    sample = np.arange(size) * len(weights) // size
    _, ranks, ties = np.unique(weights[sample], return_inverse=True, return_counts=True)
    if 10 * ties.max() > size:
        # These are counts. One paper of many authors makes a cluster of light edges.
        return False
    degrees = np.bincount(tails, minlength=n) + np.bincount(heads, minlength=n)
    owners, seconds, thirds = _triangles(tails, heads, degrees, sample)
    broken = too_long(weights[sample][owners], weights[seconds], weights[thirds])
    if len(owners) < size or broken.mean() > _BROKEN_SHARE:
        return False
    others = np.minimum(degrees[tails[sample]], degrees[heads[sample]]) - 1
    overlap = np.bincount(owners, minlength=size) / np.maximum(others, 1)
    return bool(np.ptp(overlap) and np.corrcoef(ranks, overlap)[0, 1] < -_ERRORS / size**0.5)


def _triangles(tails: Ints, heads: Ints, degrees: Ints, sample: Ints) -> tuple[Ints, Ints, Ints]:
    """Each triangle on a sampled edge: that edge's place in the sample, and the other two."""
    n, m = len(degrees), len(tails)
    # From the end of lower degree, so that no hub is walked around.
    swap = degrees[tails[sample]] > degrees[heads[sample]]
    starts = np.where(swap, heads[sample], tails[sample])
    goals = np.where(swap, tails[sample], heads[sample])
    ends = np.concatenate([tails, heads])
    arcs = np.flatnonzero(np.isin(ends, starts, kind="table"))
    arcs = arcs[np.argsort(ends[arcs])]
    counts = degrees[starts]
    owners = np.repeat(np.arange(len(sample)), counts)
    offsets = np.searchsorted(ends[arcs], starts) - (np.cumsum(counts) - counts)
    arcs = arcs[offsets[owners] + np.arange(len(owners))]
    # Arc a and arc a + m are one edge in its two directions.
    corners, goals = ends[(arcs + m) % (2 * m)], goals[owners]
    pairs = tails.astype(np.int64) * n + heads
    wanted = np.minimum(corners, goals).astype(np.int64) * n + np.maximum(corners, goals)
    thirds = np.minimum(np.searchsorted(pairs, wanted), m - 1)
    closed = pairs[thirds] == wanted
    return owners[closed], arcs[closed] % m, thirds[closed]
