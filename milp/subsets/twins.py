"""The table of twins, as a bounding method: the recurrence on how many of each class a set has.

Subsets with the same counts induce the same graph. So a set of few classes, such as a complete
multipartite graph, has few distinct subsets however many vertices it has.
"""

import math
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.graphs.subgraph import Subgraph
from milp.runtime.compiler import kernel
from milp.runtime.threads import ALONE, Workers

# The checker's limits on the distinct subsets, and on their splits in all.
MAX_SUBSETS, MAX_SPLITS = 2**17, 2**31
WORK_PER_SPLIT = 3
# The checker takes a step of its own for each subset, and should be no slower.
WORK_PER_SUBSET = 20_000


def twin_classes(matrix: Ints, vertex_weights: Ints) -> Ints:
    """Each vertex's class. Twins weigh the same, and have the same weight to every other vertex."""
    label = np.empty(len(matrix), np.int64)
    _label_twins(matrix, vertex_weights, label)
    return label


def expected_work(label: Ints) -> float:
    """It is infinite past the limits."""
    sizes = np.bincount(label).tolist()
    subsets = math.prod(size + 1 for size in sizes)
    splits = math.prod(math.comb(size + 2, 2) for size in sizes)
    if subsets > MAX_SUBSETS or splits > MAX_SPLITS:
        return math.inf
    return WORK_PER_SUBSET * subsets + WORK_PER_SPLIT * splits


class TwinLemma(NamedTuple):
    bound: int

    @property
    def nbytes(self) -> int:
        return 0

    def arrays(self) -> dict[str, Ints]:
        return {"by_twins": np.array([1])}


class TwinTable:
    """A subset's number is Σ count × stride over the classes, so numbers add up as subsets do."""

    point = None

    def __init__(self, graph: Subgraph, start: None = None, workers: Workers = ALONE) -> None:
        label = twin_classes(graph.matrix, graph.vertex_weights)
        self._members = [np.flatnonzero(label == own).tolist() for own in range(label.max() + 1)]
        sizes = np.bincount(label)
        strides = np.cumprod(np.append(1, sizes + 1))
        counts = np.arange(strides[-1])[:, None] // strides[:-1] % (sizes + 1)
        first, last = ([members[end] for members in self._members] for end in (0, -1))
        between = graph.matrix[np.ix_(first, last)]
        inside = (counts @ between * counts).sum(1) - counts @ between.diagonal() >> 1
        weight = counts @ graph.vertex_weights[first]
        self._cost, self._side = np.zeros((2, len(counts)), np.int64)
        _fill(counts, strides, inside, weight, workers.halt, self._cost, self._side)
        self._counts, self._n = counts, len(label)
        self.work = int(expected_work(label))

    def can_improve(self, cutoff: int) -> bool:
        return False

    def improve(self, cutoff: int) -> None:
        """The table is exact from the start."""

    @property
    def lemma(self) -> TwinLemma:
        return TwinLemma(int(self._cost[-1]))

    @property
    def tree(self) -> Ints | None:
        """There is none if the workers were halted."""
        if not self._side[-1]:
            return None
        # Parents come first here, so each is joined, in reverse, after its two sides.
        subsets = [len(self._side) - 1]
        for subset in subsets:
            if side := int(self._side[subset]):
                subsets += [side, subset - side]
        builder, spare = TreeBuilder(self._n), [own[:] for own in self._members]
        roots: list[int] = []
        for subset in reversed(subsets):
            if self._side[subset]:
                roots.append(builder.join([roots.pop(0), roots.pop(0)]))
            else:
                roots.append(spare[int(self._counts[subset].argmax())].pop())
        return builder.parents()


@kernel
def _label_twins(matrix: Ints, vertex_weights: Ints, label: Ints) -> None:
    n, classes = len(matrix), 0
    for v in range(n):
        label[v] = classes
        for u in range(v):
            x = 0 if vertex_weights[u] == vertex_weights[v] else n + 1
            while x < n and (matrix[u, x] == matrix[v, x] or x in (u, v)):
                x += 1
            if x == n:
                label[v] = label[u]
                break
        classes += label[v] == classes


@kernel
def _fill(
    counts: Ints, strides: Ints, inside: Ints, weight: Ints, halt: Ints, cost: Ints, best: Ints
) -> None:
    """Each subset's optimum and a side of its best split. `inside` is the edge weight within it."""
    taken = np.empty(counts.shape[1], np.int64)
    for subset in range(len(counts)):
        if halt[0]:
            return
        for own in range(len(taken)):
            taken[own] = 0
        side = 0
        while subset:
            # The next side, as on an odometer.
            own = 0
            while taken[own] == counts[subset, own]:
                side, taken[own] = side - taken[own] * strides[own], 0
                own += 1
            side, taken[own] = side + strides[own], taken[own] + 1
            rest = subset - side
            if side > rest:
                break
            cut = inside[subset] - inside[side] - inside[rest]
            total = weight[subset] * cut + cost[side] + cost[rest]
            if not best[subset] or total < cost[subset]:
                cost[subset], best[subset] = total, side
