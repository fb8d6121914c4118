"""The subset search on one small graph."""

from functools import partial
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.runtime.run import Run
from milp.runtime.threads import Workers
from milp.subsets.fill import fill_table, sparse_splits
from milp.subsets.search import scratch_space, search_table

# The table takes 16 bytes a subset: 1 GiB at this size.
MAX_SIZE = 26
# Up to this size a table takes about as long as one LP.
QUICK_SIZE = 16
# From this size on, the work is worth sharing among threads.
SHARED_SIZE = 19
BLOCK_BITS = 5


def exact_size(n: int) -> int:
    """Subsets up to this size are solved outright."""
    return 4 if n < 12 else 5 if n < 20 else 6


class TableLemmas(NamedTuple):
    """The whole set's bound, and the subsets whose bounds the search raised on the way."""

    bound: int
    exact_size: int
    masks: Ints
    bounds: Ints


class SubsetTable:
    def __init__(self, matrix: Ints, run: Run, threads: int = 1) -> None:
        self.n = len(matrix)
        self.cells = np.empty(2 << self.n, np.int64)
        self._matrix, self._run = matrix, run
        self._threads = threads if self.n >= SHARED_SIZE else 1
        self._searched = np.zeros(1 << self.n, np.bool_)
        self._fill()

    @property
    def bound(self) -> int:
        return int(self.cells[-2]) >> 1

    @property
    def solved(self) -> bool:
        return bool(self.cells[-2] & 1)

    def _fill(self) -> None:
        """Blocks of masks share their top bits. Those with as many top bits set are independent."""
        fill = partial(fill_table, self._matrix, exact_size(self.n), self.cells)
        if self.n < SHARED_SIZE:
            fill(0, 1 << self.n)
            return
        width = 1 << self.n - BLOCK_BITS
        self.cells[-2] = 0

        def fill_blocks(layer: list[int], lane: int, lanes: int) -> None:
            for block in layer[lane::lanes]:
                if not self._run.over:
                    fill(block * width, (block + 1) * width)

        for ones in range(BLOCK_BITS + 1):
            layer = [block for block in range(1 << BLOCK_BITS) if block.bit_count() == ones]
            Workers(min(self._threads, len(layer)), self._run.halt).map(partial(fill_blocks, layer))

    def search(self, budget: int) -> None:
        """Solve the graph, or raise its bound to the budget, unless the run ends."""
        if self.solved or self.bound >= budget:
            return
        busy = np.zeros((self._threads, 32), np.int64)
        search = partial(search_table, self._matrix, self.cells, self._searched, budget, busy)
        Workers(self._threads, self._run.halt).map(lambda lane, _: search(lane, self._run.halt))

    def lemmas(self) -> TableLemmas:
        masks = np.flatnonzero(self._searched)
        return TableLemmas(self.bound, exact_size(self.n), masks, self.cells[2 * masks] >> 1)

    def tree(self) -> Ints:
        """The parent array of an optimal tree, once solved."""
        builder, cells = TreeBuilder(self.n), self.cells
        parts, scratch = np.empty(1 << self.n, np.int32), scratch_space()

        def build(mask: int) -> int:
            if mask.bit_count() <= 2:
                return builder.join(v for v in range(self.n) if mask >> v & 1)
            optimum = int(cells[2 * mask]) >> 1
            count = sparse_splits(self._matrix, cells, mask, optimum + 1, parts, 0, scratch)
            part = next(
                part
                for part in map(int, parts[:count])
                if cells[2 * part] & cells[2 * (mask ^ part)] & 1
            )
            return builder.join((build(part), build(mask ^ part)))

        build((1 << self.n) - 1)
        return builder.parents()
