"""A given number of flat clusters, or as many as the data shows."""

from functools import cached_property
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from milp.core.arrays import Floats, Ints
from milp.core.instance import Instance, Sense
from milp.core.tree import Tree
from milp.results.flat.affinity import affinity
from milp.results.flat.automatic import automatic
from milp.results.flat.communities import Communities, membership, relabelled, without_gaps
from milp.results.flat.merging import MAX_MERGED, largest, levels, mergeable_resolution
from milp.results.flat.moves import UNPLACED
from milp.results.heights import mean_heights
from milp.results.linkage import subtrees

# A crumb has less than this share of the volume of a cluster, and of a typical community too.
_CRUMB = 0.02
# Heights within this factor were tied, and only set apart.
_TIED = 1 + 1e-6


class Cutter:
    """The cuts of one tree, which share their work. Clusters are numbered in no special order."""

    def __init__(self, tree: Tree, instance: Instance, sense: Sense) -> None:
        self._tree, self._instance, self._sense = tree, instance, sense
        self._communities = Communities(tree, affinity(instance, sense))
        self._places = tree.starts[: tree.n]

    def into(self, count: int) -> Ints:
        labels = self._keeping_required(_at_most(self._communities, count))
        if labels.max() + 1 < count:
            labels = self._split_further(labels, count)
        return labels[self._places]

    def natural(self) -> Ints:
        """What no cluster attracts stays apart, one cluster for each connected component."""
        if not self._communities.total:
            return self._closer_than_average()
        labels = automatic(self._communities).copy()
        rest = np.flatnonzero(labels == UNPLACED)
        attracts = self._communities.graph[rest][:, rest] > 0
        labels[rest] = labels.max() + 1 + connected_components(attracts, directed=False)[1]
        return self._keeping_required(labels)[self._places]

    @cached_property
    def _heights(self) -> Floats:
        return mean_heights(self._tree, self._instance, self._sense)

    @cached_property
    def _wholes(self) -> Ints:
        """For each leaf from left to right, its outermost required cluster, or else itself."""
        n, leaves, required = self._tree.n, self._communities.leaves, self._instance.required
        if required is None:
            return leaves
        below_root = np.arange(n, len(required)) < len(required) - 1
        return subtrees(Tree(self._tree.names, required), below_root)[leaves]

    def _keeping_required(self, labels: Ints) -> Ints:
        """A required cluster goes whole to where most of its vertices are."""
        if self._instance.required is None:
            return labels
        votes = csr_array((np.ones(len(labels)), (self._wholes, labels)))
        return without_gaps(votes.argmax(axis=1)[self._wholes])

    def _closer_than_average(self) -> Ints:
        """Where weights only repel, as sparse distances do, there are no communities to find."""
        pairs = self._tree.sizes[self._tree.children].prod(axis=1)
        average = self._heights @ pairs / max(pairs.sum(), 1)
        return subtrees(self._tree, self._heights <= _TIED * average)

    def _split_further(self, labels: Ints, count: int) -> Ints:
        """Make `count` clusters of fewer, by undoing the highest merges inside them."""
        tree, order = self._tree, np.argsort(labels, kind="stable")
        leaves = self._communities.leaves[order]
        apart = self._heights[tree.layout.ancestors(leaves[:-1], leaves[1:]) - tree.n]
        # Required clusters come apart last.
        apart[np.diff(self._wholes[order]) != 0] += self._heights[-1]
        apart[np.diff(labels[order]) != 0] = np.inf
        opens = np.zeros(tree.n, np.int64)
        opens[1 + np.argsort(-apart, kind="stable")[: count - 1]] = 1
        return np.cumsum(opens)[np.argsort(order)]


def _at_most(communities: Communities, count: int) -> Ints:
    """`count` clusters, or fewer if the tree has no such number of communities."""
    if count == 1 or (labels := _enough(communities, count)).max() == UNPLACED:
        return np.zeros(len(communities.leaves), np.int64)
    sizable = _sizable(communities, labels, count)
    labels = largest(communities, labels, max(count, min(sizable, MAX_MERGED)))
    if (merges := labels.max() + 1 - count) > 0:
        level = next(islice(levels(communities, labels), merges, None))
        labels = relabelled(labels, level.cluster)
    return _all_placed(communities, communities.settled(labels))


def _enough(communities: Communities, count: int) -> Ints:
    """The communities at the first resolution that gives `count` sizable ones, or else the most."""
    resolution = mergeable_resolution(communities) if count < MAX_MERGED else 1.0
    best, most = communities.at(resolution), 0
    # Well past a resolution of `count`, a cluster of average volume has no modularity left.
    while most < count and resolution <= 4 * count:
        labels = communities.at(resolution)
        if (sizable := _sizable(communities, labels, count)) > most:
            best, most = labels, sizable
        # Their number grows no faster than the resolution. Powers of 2 are shared between cuts.
        resolution *= 2 ** max(1, (count // max(4 * sizable, 1)).bit_length())
    return best


def _sizable(communities: Communities, labels: Ints, count: int) -> int:
    """How many of the communities are more than crumbs."""
    if labels.max() == UNPLACED:
        return 0
    volumes = communities.volumes(labels)
    typical = float(np.average(volumes, weights=volumes))
    return int((volumes >= _CRUMB * min(communities.total / count, typical)).sum())


def _all_placed(communities: Communities, labels: Ints) -> Ints:
    """What no cluster attracts goes to the smallest of those that repel it least."""
    rest = np.flatnonzero(labels == UNPLACED)
    by_volume = np.argsort(communities.volumes(labels))
    links = (communities.graph[rest] @ membership(labels))[:, by_volume]
    placed = labels.copy()
    placed[rest] = by_volume[links.argmax(axis=1)] if links.nnz else by_volume[0]
    return placed
