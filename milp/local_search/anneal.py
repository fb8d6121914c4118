"""Annealing on one thread: the warm start of exact solves, and the anytime search."""

import itertools
import math

import numpy as np

from milp.core.arrays import Ints
from milp.graphs.adjacency import Adjacency, adjacency
from milp.local_search.fusion import fused
from milp.local_search.linked_tree import Nodes, linked, unlinked
from milp.local_search.regraft import NOISE, anneal
from milp.runtime.run import Run

# One call of the kernel: some hundredths of a second.
SLICE_WORK = 5_000_000
QUICK_WORK_LIMIT = 100_000_000
# A sweep gives every node one turn. Short cycles find other basins, and long ones their bottoms.
CYCLE_SWEEPS = (4, 12, 36, 108, 324, 972)
# Below this order fusing gains nothing, and its Python steps would slow the other threads.
FUSION_ORDER = 256
# Up to this order, a move in a graph with negative weights prices every place in the tree.
ALL_PLACES_ORDER = 64
# Temperatures are in mean edge weights × mean vertex weights.
COLD = 0.25


class Annealer:
    """A tree that is cooled in slices. Its cost is kept exactly all along."""

    def __init__(self, run: Run, seed: int, graph: Adjacency | None = None) -> None:
        problem = run.problem
        self._run = run
        self._graph = graph or adjacency(problem.n, problem.tails, problem.heads, problem.weights)
        self._strangers = 0
        if problem.weights.min() < 0:
            self._strangers = problem.n if problem.n <= ALL_PLACES_ORDER else 1
        self._mean_size = problem.total_vertex_weight / problem.n
        self._unit = float(np.abs(problem.weights).mean()) * self._mean_size
        self._state = np.array([seed, 0], np.int64)
        self._scratch = np.empty(4 * problem.n, np.uint32)
        self.work = 0
        self.restart(run.parent)

    @property
    def sweeps(self) -> float:
        return int(self._state[1]) / len(self._nodes)

    def restart(self, parent: Ints) -> None:
        self._nodes, cost = self._linked(parent)
        self.cost = self._run.problem.offset + cost

    def cool(
        self, hot: float, cold: float, power: float, work: float, seconds: float = math.inf
    ) -> None:
        """Cool geometrically over that much work, or faster if the seconds would run out."""
        slices, ratio = math.ceil(work / SLICE_WORK), cold / hot if hot else 1.0
        started, progress, hot = self._run.seconds, 0.0, hot * self._unit
        while slices and progress < 1 - 1e-9 and not self._run.over:
            after, part = min(progress + 1 / slices, 1.0), math.ceil(work / slices)
            schedule = hot * ratio**progress, hot * ratio**after, power, part
            self.cost += anneal(
                self._graph,
                self._nodes,
                self._strangers,
                self._mean_size,
                *schedule,
                self._state,
                self._scratch,
                NOISE,
            )
            self.work += part
            progress = max(after, (self._run.seconds - started) / seconds)

    def cycle(
        self,
        rng: np.random.Generator,
        work: float,
        hottest: float = math.inf,
        seconds: float = math.inf,
    ) -> None:
        """Reheat the run's best tree to a random temperature, cool it, and offer the result."""
        hot = max(min(self._run.problem.n**0.5 * 2 ** rng.uniform(-2, 0.5), hottest), COLD)
        power = rng.uniform(0.5, 1)
        self.restart(self._run.parent)
        # The second stretch settles choices between nearly equal weights.
        for high, low, share in ((hot, COLD, 0.85), (COLD, COLD / 100, 0.1), (0.0, 0.0, 0.05)):
            self.cool(high, low, power, share * work, share * seconds)
        self.offer_fused()

    def parent(self) -> Ints:
        return unlinked(self._nodes)

    def offer(self) -> None:
        if self.cost < self._run.cost:
            self._run.offer_tree(self.parent(), self.cost)

    def _linked(self, parent: Ints) -> tuple[Nodes, int]:
        return linked(self._graph, self._run.problem.vertex_weights, parent)

    def offer_fused(self) -> None:
        """Offer the best of this tree and the run's, region by region."""
        trees = self._run.parent, self.parent()
        self.offer()
        if self._run.problem.n >= FUSION_ORDER and not self._run.over:
            parent, cost = fused(*(self._linked(tree)[0] for tree in trees))
            self._run.offer_tree(parent, self._run.problem.offset + cost)


def quick_tree(run: Run, share: float = 1.0) -> None:
    """Offer a good tree after a fixed amount of work, so that a seed always gives the same."""
    n = run.problem.n
    if n < 3 or not run.problem.m:
        return
    annealer = Annealer(run, run.options.seed)
    cycles = max(1, min(n // 2, 2000 // n))
    work = share * _quick_work(n) / cycles
    for _ in range(cycles):
        annealer.cool(0.8 * n**0.5, COLD, 0.75, 0.85 * work)
        annealer.cool(0.0, 0.0, 0.0, 0.15 * work)
        annealer.offer()


def improve_once(run: Run, seed: int) -> None:
    """Reheat and cool the run's best tree, with about the work of `quick_tree`."""
    if run.problem.n < 3 or not run.problem.m:
        return
    annealer, rng = Annealer(run, seed), np.random.default_rng(seed)
    cycles = 2 ** int(rng.integers(4))
    for _ in range(cycles):
        annealer.cycle(rng, _quick_work(run.problem.n) / cycles)


def keep_improving(run: Run, seconds: float, seed: int, graph: Adjacency | None = None) -> None:
    """Reheat and cool the run's best tree, again and again, for about that long.

    Threads may share the problem's adjacency lists by passing them as `graph`.
    """
    if run.problem.n < 3 or not run.problem.m or run.over:
        return
    started = run.seconds
    end = started + min(seconds, run.seconds_left)
    annealer, rng = Annealer(run, seed, graph), np.random.default_rng(seed)
    while annealer.sweeps < 1 and run.seconds < end and not run.over:
        annealer.cool(0.0, 0.0, 0.0, SLICE_WORK // 5)
        annealer.offer()
    for sweeps in itertools.cycle(CYCLE_SWEEPS):
        left = end - run.seconds
        if left <= 0 or run.over or not annealer.sweeps:
            return
        sweep_work = annealer.work / annealer.sweeps
        affordable = left * annealer.work / (run.seconds - started + 1e-6)
        work = max(sweeps * sweep_work, SLICE_WORK)
        if work > affordable / 2:
            work = affordable
        # A cycle melts no more than it has the sweeps to set again, and leaves time for fusing.
        annealer.cycle(rng, work, hottest=2 * work / sweep_work, seconds=0.97 * left)


def _quick_work(n: int) -> int:
    return min(100 * n**3, 4500 * n**2, QUICK_WORK_LIMIT)
