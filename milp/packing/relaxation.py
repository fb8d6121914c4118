"""Rounds of separation and ascent on one grouping of a graph, on all threads.

Rows are kept in tiles, one for each block of sources and each block of targets. A tile's rows
share most of their variables, so those stay in the cache while it is searched or swept.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from milp.check.walks import most_steps
from milp.core.problem import Problem
from milp.graphs.adjacency import adjacency
from milp.packing import ascent, dual
from milp.packing.cycles import SEARCHES, find_cycles, sources_for
from milp.packing.groups import Groups, fans_of
from milp.packing.paths import MOST_SEARCHES, find_paths
from milp.packing.rows import MAX_TERMS, Rows, blank_rows, merged, picked, walks_of
from milp.packing.shortest import Network, Settings, Source, measure, prepared
from milp.runtime.threads import Workers
from milp.runtime.vectors import LANES, aligned

# The proximal step for a variable of cost 1. Those far below the median take no longer steps.
STEP_SIZE, LIGHTEST = 1.0, 0.05
SWEEPS = 4
LAST_SWEEPS, LAST_STEP_FACTOR = 6, 8.0
# Lengths are bytes, unless walks have more steps than this on average.
LONG_WALK = 24
MARGIN = 0.02
# These are multiples of a typical z, and decay from round to round down to the last number. The
# penalty for a term starts high, since short rows are the ones that last.
PENALTY, PENALTY_DECAY, LEAST_PENALTY = 0.5, 0.8, 0.02
LENGTHENING, LENGTHENING_DECAY, LEAST_LENGTHENING = 0.5, 0.95, 0.15
MOST_TYPICAL_Z = 0.15
# For this many rounds walks only lead away from their source, which is three times as fast.
STRAIGHT_ROUNDS = 3
# Cycles are looked for once a round adds less than this share to the value.
GAIN_FOR_CYCLES = 0.008
# Of a block's groups, this many are sources in a round, before and after cycles come in. This
# many of its path rows are then closed to cycles.
SOURCES, LATER_SOURCES, BASES = 32, 16, 16
# Past this many terms no rows are added. A term takes about 20 bytes with its copies.
MOST_TERMS = 90_000_000


class Solution(NamedTuple):
    """Rows whose multipliers, once rounded, show that the variables cost at least `value`."""

    value: int
    tiles: list[Rows]


class Relaxation:
    """The problem has positive weights only. `typical_z` is about the mean of z in a good tree.

    `best` is the best solution that has been evaluated, and `values` has each round's.
    """

    def __init__(
        self, problem: Problem, groups: Groups, typical_z: float, workers: Workers
    ) -> None:
        self.problem, self.groups, self.workers = problem, groups, workers
        self._typical_z = min(typical_z, MOST_TYPICAL_Z)
        self.capacities = dual.capacities_of(problem, groups)
        lanes = self.capacities.of_group.reshape(-1, LANES)
        self._blocks = len(lanes)
        self._network = _network(problem, groups, self._blocks)
        cost = np.outer(lanes.sum(1) / (lanes > 0).sum(1), problem.weights).ravel()
        cost = np.maximum(cost, LIGHTEST * np.median(cost))
        self._step_size = (STEP_SIZE / cost).astype(np.float32)
        self.level, self._centre = aligned((2, len(cost) * LANES), np.float32)
        self._excess = np.empty(len(self.level), np.int64)
        self._centre[:] = typical_z
        self._centre[self.capacities.settled] = 1
        self.level[:] = self._centre
        self._tiles = [self._blank_rows(0, 0)] * self._blocks**2
        self.with_cycles = False
        self.best = Solution(0, [])
        self.values: list[int] = []

    @property
    def terms(self) -> int:
        return sum(len(rows.term) for rows in self._tiles)

    def separate(self) -> None:
        """Add violated rows and drop idle ones. The rows so far are evaluated meanwhile."""
        rounds, unit, z = len(self.values), self._network.unit, self._typical_z
        penalty = z * max(PENALTY * PENALTY_DECAY**rounds, LEAST_PENALTY)
        lengthening = z * max(LENGTHENING * LENGTHENING_DECAY**rounds, LEAST_LENGTHENING)
        settings = Settings(
            int(rounds >= STRAIGHT_ROUNDS), int(MARGIN * unit), max(1, round(lengthening * unit))
        )
        levels = self.level.reshape(self._blocks, -1)
        self._for_each_block(lambda block: measure(self._network, block, levels[block], penalty))

        most = min(MOST_TERMS, most_steps(self.problem.m * len(self.groups.weight)))
        room = max(0, most - self.terms) // self._blocks**2
        tiles = list(self._tiles)
        extend = partial(self._extend, tiles, rounds, settings, room)
        self._share(
            [
                lambda: self.values.append(self._evaluate()),
                *(partial(extend, block) for block in range(self._blocks)),
            ]
        )
        self._tiles = tiles
        if rounds > STRAIGHT_ROUNDS:
            self.with_cycles |= self.values[-2] > (1 - GAIN_FOR_CYCLES) * self.values[-1]

    def ascend(self, sweeps: int = SWEEPS) -> None:
        levels, centres = (array.reshape(self._blocks, -1) for array in (self.level, self._centre))
        for _ in range(sweeps):
            self._for_each_block(lambda block: ascent.move_centres(levels[block], centres[block]))
            self._for_each_block(self._sweep_block)

    def conclude(self) -> None:
        """Get the most out of the rows at hand: longer steps soon rid the loads of overflow."""
        self._scale_steps(LAST_STEP_FACTOR)
        self.ascend(LAST_SWEEPS)
        self._scale_steps(1 / LAST_STEP_FACTOR)
        if not self.workers.halted:
            self._evaluate()
        # Later sweeps must leave these multipliers as they are.
        self._tiles = [rows._replace(multiplier=rows.multiplier.copy()) for rows in self._tiles]

    def _scale_steps(self, factor: float) -> None:
        self._step_size *= factor
        ascent.scale_steps(self.level, self._centre, factor)

    def _evaluate(self) -> int:
        value = dual.value_of(self._tiles, self.capacities, self._excess)
        unit = 2.0**-self.capacities.shift
        dual.set_levels(self._excess, unit, self._step_size, self._centre, self.level)
        if value > self.best.value:
            self.best = Solution(value, self._tiles)
        return value

    def _extend(
        self, tiles: list[Rows], seed: int, settings: Settings, room: int, source_block: int
    ) -> None:
        """Write one block's new tiles, each with no more than `room` new terms."""
        network, problem = self._network, self.problem
        own = slice(source_block * self._blocks, (source_block + 1) * self._blocks)
        spacing = LANES // (LATER_SOURCES if self.with_cycles else SOURCES)
        groups = range(len(self.groups.weight))[source_block * LANES :][:LANES]
        sources = prepared(network, [Source(k, k) for k in groups[seed % spacing :: spacing]])
        rng = np.random.default_rng([seed, source_block])
        bases = picked(tiles[own], BASES * self.with_cycles, rng)
        walks = walks_of(bases, problem.tails, problem.heads)
        closing = prepared(network, sources_for(walks, self.groups.of))

        distances = aligned((SEARCHES, problem.n, LANES), network.length.dtype)
        rows = LANES * (MOST_SEARCHES * SOURCES + BASES)
        new = self._blank_rows(rows, min(room, rows * 256) + MAX_TERMS - 1)
        for block, tile in enumerate(range(own.start, own.stop)):
            count = 0
            if not self.workers.halted:
                count = find_paths(network, sources, block, settings, distances[0], new)
                count = find_cycles(network, closing, bases, block, settings, distances, new, count)
            tiles[tile] = merged(tiles[tile], new, count)

    def _sweep_block(self, block: int) -> None:
        for rows in self._tiles[block * self._blocks : (block + 1) * self._blocks]:
            ascent.sweep(rows, self.level, self._step_size)

    def _blank_rows(self, rows: int, terms: int) -> Rows:
        return blank_rows(rows, terms, with_shares=len(self._network.fans.edge) > 0)

    def _for_each_block(self, task: Callable[[int], None]) -> None:
        self._share(partial(task, block) for block in range(self._blocks))

    def _share(self, tasks: Iterable[Callable[[], None]]) -> None:
        """Threads take the tasks as they come free. After a halt, only `best` holds."""
        queue = iter(list(tasks))

        def work(*_: int) -> None:
            for task in queue:
                if not self.workers.halted:
                    task()

        self.workers.at_most(self._blocks).map(work)


def _network(problem: Problem, groups: Groups, blocks: int) -> Network:
    n, m = problem.n, problem.m
    ends = problem.tails.astype(np.int32), problem.heads.astype(np.int32)
    some = problem.tails[:: 1 + m // 4]
    hops = dijkstra(csr_array((np.ones(m), ends), (n, n)), False, some, unweighted=True)
    # Each step is at least 1 long, which in a byte would hide the rows with many of them.
    dtype = np.uint16 if hops[hops < n].mean() > LONG_WALK else np.uint8
    far = int(np.iinfo(dtype).max)
    fan_length = aligned((blocks, n, LANES), dtype)
    fan_length[:] = 0
    graph = adjacency(n, problem.tails, problem.heads, np.arange(m))
    length = aligned((blocks, m, LANES), dtype)
    return Network(graph, groups, fans_of(problem, groups), length, fan_length, far * 50 // 51, far)
