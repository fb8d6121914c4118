"""Heights in the data's own units: the mean weight between a merge's two sides."""

import numpy as np

from milp.core.arrays import Floats
from milp.core.instance import Instance, Sense
from milp.core.tree import Tree

# Tied heights are set this many floating-point numbers apart, or about 1e-13 of their value.
_TIE_STEP = 512
# A merge at distance 0 stands at this share of the lowest other one, to be above its leaves.
_ABOVE_LEAVES = 1e-9
# Comparing with average linkage takes all pairs, which a large sparse graph does not hold.
_FEW_PAIRS = 10**6


def ground(instance: Instance, sense: Sense) -> float:
    """The mean weight that stands at height 0: that of the closest pair, or 0 if that is closer."""
    if instance.from_distances and not instance.has_vertex_weights:
        return instance.farthest
    pairs = instance.vertex_weights[instance.tails] * instance.vertex_weights[instance.heads]
    extreme = np.max if sense == "minimize" else np.min
    return float(extreme(instance.weights / pairs, initial=0))


def mean_heights(tree: Tree, instance: Instance, sense: Sense) -> Floats:
    """Each merge's height. They are distinct, and every parent is above its children.

    In the mean, a vertex counts as many as its vertex weight. Then no merge of an optimal tree is
    closer than its children. Where one is in another tree, it is raised to its child.
    """
    n = tree.n
    merges = tree.layout.ancestors(instance.tails, instance.heads) - n
    pairs = tree.layout.sums(instance.vertex_weights)[tree.children].prod(axis=1)
    between = np.bincount(merges, instance.weights, n - 1)
    means = np.divide(between, pairs, out=np.zeros(n - 1), where=pairs > 0)
    heights = np.abs(means - ground(instance, sense)).tolist()
    for merge, above in enumerate((tree.parent[n:-1] - n).tolist()):
        heights[above] = max(heights[above], heights[merge])
    return _without_ties(np.array(heights))


def _without_ties(heights: Floats) -> Floats:
    """Of equal heights the later one is raised. Positive floats sort as their bits do."""
    lowest = heights[heights > 0].min() if heights.any() else 1.0
    order = np.argsort(heights, kind="stable")
    bits = np.maximum(heights[order], _ABOVE_LEAVES * lowest).view(np.int64)
    steps = _TIE_STEP * np.arange(len(bits))
    distinct = np.empty_like(heights)
    distinct[order] = (np.maximum.accumulate(bits - steps) + steps).view(np.float64)
    return distinct


def cophenetic_correlations(linkage: Floats, distances: Instance) -> dict[str, float | None]:
    """How well the linkage's heights follow the distances, and how well average linkage's do."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    n = distances.n
    if n < 3 or n * (n - 1) // 2 > max(2 * distances.m, _FEW_PAIRS):
        return {}
    matrix = np.zeros((n, n))
    matrix[distances.tails, distances.heads] = distances.weights
    pairs = squareform(matrix, checks=False) - ground(distances, "maximize")

    def correlation(merges: Floats) -> float | None:
        with np.errstate(all="ignore"):
            value = np.corrcoef(hierarchy.cophenet(merges), pairs)[0, 1]
        return float(value) if np.ptp(pairs) and np.isfinite(value) else None

    return {
        "cophenetic_correlation": correlation(linkage),
        "average_linkage_correlation": correlation(hierarchy.linkage(pairs, "average")),
    }
