"""Clusters whose number the data decides.

Modularity alone merges small communities of a large graph, and slices a large cloud of points. So
the resolution is fitted first, and its communities are kept if they stand well apart. If they run
into each other, they are merged down to a jump in density, or else to about chance.
"""

import math

import numpy as np
from scipy.sparse import diags_array

from milp.core.arrays import Ints
from milp.results.flat.communities import Communities, relabelled
from milp.results.flat.merging import MAX_MERGED, Level, largest, levels, mergeable_resolution
from milp.results.flat.moves import UNPLACED

_FITS = 5
# A resolution has settled once it changes by less than this factor.
_SETTLED = 1.15
# Communities stand apart if the density between neighbours is below the resolution by this factor.
_APART = 3.0
# A community is noise if the share of its weight that stays inside is below this much of the mean.
_COHESION = 0.6
# Densities that differ by this factor are of different kinds.
_JUMP = 2.5
# Merging goes on at least until no density is above this.
_CHANCE = 1.2
# Added to densities before they are compared, since one stray edge can double a small one.
_NOISE = 0.05
# A jump counts only at this share of the best modularity, which outliers alone do not reach.
_MODULARITY = 0.4


def automatic(communities: Communities) -> Ints:
    if communities.at(1.0).max() < 1:
        return np.where(communities.degrees > 0, 0, UNPLACED)
    resolution = _fitted_resolution(communities)
    labels = _cohesive(communities, communities.at(resolution))
    if _APART * _typical_density(communities, labels) <= resolution:
        return labels
    if labels.max() >= MAX_MERGED:
        coarser = communities.at(mergeable_resolution(communities))
        labels = largest(communities, coarser, MAX_MERGED)
    level = _natural_level(list(levels(communities, labels)))
    return communities.settled(relabelled(labels, level.cluster))


def _fitted_resolution(communities: Communities) -> float:
    """That at which modularity is the likelihood of a planted partition like the one it finds.

    It is the logarithmic mean of the densities inside and between the communities.
    """
    resolution = 1.0
    for _ in range(_FITS):
        labels = communities.at(resolution)
        chance = float(((communities.volumes(labels) / communities.total) ** 2).sum())
        covered = communities.links(labels).trace() / communities.total
        inside, between = covered / chance, max((1 - covered) / (1 - chance), _NOISE)
        fitted = (inside - between) / math.log(inside / between) if inside > between else 1.0
        if fitted < _SETTLED * resolution or communities.at(fitted).max() < labels.max():
            break
        resolution = fitted
    return resolution


def _cohesive(communities: Communities, labels: Ints) -> Ints:
    inside, volumes = communities.links(labels).diagonal(), communities.volumes(labels)
    kept = inside >= _COHESION * volumes * inside.sum() / volumes.sum()
    return communities.settled(relabelled(labels, np.where(kept, np.arange(len(kept)), UNPLACED)))


def _typical_density(communities: Communities, labels: Ints) -> float:
    """That between a community and its closest neighbour, on average over the volume."""
    links, volumes = communities.links(labels), communities.volumes(labels)
    between = links - diags_array(links.diagonal())
    closest = (between @ diags_array(1 / volumes)).max(axis=1)
    return float(closest.sum())


def _natural_level(merged: list[Level]) -> Level:
    """The finest level that follows a jump in density. Failing that, the finest below chance."""
    least = _MODULARITY * max(level.modularity for level in merged)
    sparse = [level for level in merged if level.density <= _CHANCE] or merged[-1:]
    before = _CHANCE
    for level in sparse:
        jump = (before + _NOISE) / (max(level.density, 0) + _NOISE)
        if jump >= _JUMP and level.modularity >= least:
            return level
        before = max(level.density, 0)
    return sparse[0]
