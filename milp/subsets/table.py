"""The table as a bounding method: a bound for every subset, then a search from the top down.

It reaches any cutoff or finds the optimum, so it leaves nothing to branch on.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.graphs.subgraph import Subgraph
from milp.runtime.threads import ALONE, Workers
from milp.subsets.cells import bound_in, is_solved
from milp.subsets.fill import fill_table
from milp.subsets.search import search_table
from milp.subsets.splits import MOST_VERTICES, scratch_space, sparse_splits

# The table takes 16 bytes a subset: 1 GiB at this size.
MAX_SIZE = 26
# Up to this size a table takes about as long as one LP.
QUICK_SIZE = 16
# From this size on, the work is worth sharing among threads.
SHARED_SIZE = 19
BLOCK_BITS = 5
WORK_PER_SUBSET = 25


def exact_size(n: int) -> int:
    """Subsets up to this size are solved outright."""
    return 4 if n < 12 else 5 if n < 20 else 6


class TableLemma(NamedTuple):
    """The whole set's bound, and the subsets whose bounds the search raised on the way."""

    bound: int
    exact_size: int
    masks: Ints
    bounds: Ints

    @property
    def nbytes(self) -> int:
        return self.masks.nbytes + self.bounds.nbytes

    def arrays(self) -> dict[str, Ints]:
        return {
            "exact_size": np.array([self.exact_size]),
            "subsets": np.array([len(self.masks)]),
            "subset_mask": self.masks,
            "subset_bound": self.bounds,
        }


class SubsetTable:
    point = None

    def __init__(self, graph: Subgraph, start: None = None, workers: Workers = ALONE) -> None:
        self._n = len(graph.matrix)
        self._graph = graph.matrix, graph.vertex_weights
        self._cells = np.empty(2 << self._n, np.int64)
        self._states = self._cells[::2]
        self._workers = workers if self._n >= SHARED_SIZE else workers.at_most(1)
        self._searched = np.zeros(1 << self._n, np.bool_)
        self.work = WORK_PER_SUBSET << self._n
        self._fill()

    def can_improve(self, cutoff: int) -> bool:
        whole = int(self._states[-1])
        return not is_solved(whole) and bound_in(whole) < cutoff

    def improve(self, cutoff: int) -> None:
        """Solve the graph, or raise its bound to the cutoff, unless the workers are halted."""
        busy = np.zeros((self._workers.count, MOST_VERTICES), np.int64)
        shared = *self._graph, self._cells, self._searched, cutoff, busy, self._workers.halt
        self._workers.map(lambda worker, _: search_table(*shared, worker))

    @property
    def lemma(self) -> TableLemma:
        (masks,) = self._searched.nonzero()
        bound = bound_in(int(self._states[-1]))
        return TableLemma(bound, exact_size(self._n), masks, bound_in(self._states[masks]))

    @property
    def tree(self) -> Ints | None:
        """The parent array of an optimal tree, once solved."""
        n, states = self._n, self._states
        if not is_solved(int(states[-1])):
            return None
        builder, parts, scratch = TreeBuilder(n), np.empty(1 << n, np.int32), scratch_space()

        def build(mask: int) -> int:
            if mask.bit_count() <= 2:
                return builder.join(v for v in range(n) if mask >> v & 1)
            cutoff = bound_in(int(states[mask])) + 1
            count = sparse_splits(*self._graph, self._cells, mask, cutoff, parts, 0, scratch)
            part = next(
                part
                for part in map(int, parts[:count])
                if is_solved(int(states[part])) and is_solved(int(states[mask ^ part]))
            )
            return builder.join((build(part), build(mask ^ part)))

        build((1 << n) - 1)
        return builder.parents()

    def _fill(self) -> None:
        """Blocks of masks share their top bits. Those with as many top bits set are independent."""
        fill = partial(fill_table, *self._graph, exact_size(self._n), self._cells)
        if self._n < SHARED_SIZE:
            fill(0, 1 << self._n)
            return
        width = 1 << self._n - BLOCK_BITS
        # A table that is halted half filled says nothing of the whole set.
        self._states[-1] = 0

        def fill_blocks(layer: list[int], worker: int, workers: int) -> None:
            for block in layer[worker::workers]:
                if not self._workers.halted:
                    fill(block * width, (block + 1) * width)

        for ones in range(BLOCK_BITS + 1):
            layer = [block for block in range(1 << BLOCK_BITS) if block.bit_count() == ones]
            self._workers.at_most(len(layer)).map(partial(fill_blocks, layer))
