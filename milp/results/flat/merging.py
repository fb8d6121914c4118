"""Merging communities by average linkage, with a vertex counted as often as its degree.

The density between two communities is the weight that links them, over what chance would give.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.results.flat.communities import Communities, relabelled
from milp.results.flat.moves import UNPLACED

# Merging takes cubic time in the number of communities.
MAX_MERGED = 500


class Level(NamedTuple):
    """`cluster` holds each community's. `density` is the greatest between two of the clusters."""

    cluster: Ints
    modularity: float
    density: float


def mergeable_resolution(communities: Communities) -> float:
    """1, or a lower one if that brings the communities down towards `MAX_MERGED`."""
    resolution = 1.0
    while (last := communities.at(resolution).max()) >= MAX_MERGED:
        if communities.at(resolution / 4).max() >= 0.9 * last:
            break
        resolution /= 4
    return resolution


def largest(communities: Communities, labels: Ints, count: int) -> Ints:
    """Dissolve all but the `count` communities of greatest volume."""
    if labels.max() < count:
        return labels
    rank = np.argsort(np.argsort(-communities.volumes(labels), kind="stable"))
    return communities.settled(relabelled(labels, np.where(rank < count, rank, UNPLACED)))


def levels(communities: Communities, labels: Ints) -> Iterator[Level]:
    """From the communities themselves down to two clusters."""
    links = communities.links(labels).toarray() / communities.total
    shares = communities.volumes(labels) / communities.total
    cluster = np.arange(len(shares))
    while len(shares) > 1:
        density = links / np.outer(shares, shares)
        np.fill_diagonal(density, -np.inf)
        # Of equally dense pairs, such as unlinked ones, the smallest is merged.
        firsts, seconds = np.nonzero(density == density.max())
        pair = np.argmin(shares[firsts] + shares[seconds])
        kept, gone = sorted((firsts[pair], seconds[pair]))
        yield Level(cluster, links.trace() - shares @ shares, density[kept, gone])
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        shares[kept] += shares[gone]
        links, shares = np.delete(np.delete(links, gone, 0), gone, 1), np.delete(shares, gone)
        cluster = np.where(cluster == gone, kept, cluster - (cluster > gone))
