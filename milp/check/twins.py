"""The optimum of a set with few classes of twins, by the recurrence on their counts.

Swapping two twins changes no weight, so a subset's optimum depends only on how many it has of each
class. An array with an axis for each class holds them all.
"""

import math

import numpy as np

from milp.check.common import require
from milp.check.facts import VertexSet, likeness

MAX_SUBSETS, MAX_SPLITS = 2**17, 2**31


def optimum(subset: VertexSet) -> int:
    first = list(range(subset.n))
    for v, twin in enumerate(likeness(subset).twin.tolist()):
        first[v] = first[twin] if twin >= 0 else v
    last = {own: v for v, own in enumerate(first)}
    shape = [first.count(own) + 1 for own in last]
    splits = math.prod(math.comb(length + 1, 2) for length in shape)
    require(math.prod(shape) <= MAX_SUBSETS and splits <= MAX_SPLITS, "a set has too few twins")

    counts = np.moveaxis(np.indices(shape), 0, -1)
    # On the diagonal is the weight between two twins of a class, or 0 for a class of one.
    between = subset.matrix[np.ix_(list(last), list(last.values()))]
    inside = ((counts @ between * counts).sum(-1) - counts @ between.diagonal()) // 2
    weight, cost = counts @ subset.vertex_weights[list(last)], np.zeros(shape, np.int64)
    for whole in np.ndindex(*shape):
        if sum(whole) > 1:
            sides = tuple(slice(count + 1) for count in whole)
            # A split pays weight × all the inside, less that of its sides. Side i of the flattened
            # list is the rest of side −1 − i, and the two at the ends are no split.
            own = (cost[sides] - weight[whole] * inside[sides]).ravel()[1:-1]
            cost[whole] = weight[whole] * inside[whole] + (own + own[::-1]).min()
    return int(cost.flat[-1])
