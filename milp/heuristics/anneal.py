"""Annealing on one thread: the warm start of exact solves, and their companion."""

import numpy as np

from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.core.run import Run
from milp.kernels import regraft
from milp.kernels.linked_tree import adjacency, linked, unlinked

# A call of the kernel takes some hundredths of a second for this much work.
SLICE_WORK = 10_000_000
QUICK_WORK_LIMIT = 100_000_000


class Annealer:
    """A tree of one problem that is cooled in steps. Its cost is kept exactly all along."""

    def __init__(self, problem: Problem, parent: Ints, seed: int) -> None:
        self.problem = problem
        self._graph = adjacency(problem.n, problem.tails, problem.heads, problem.weights)
        self._signed = bool(problem.weights.min() < 0)
        self._state = np.array([seed, 0], np.int64)
        self._scratch = np.empty(3 * len(parent), np.int32)
        weight = float(np.abs(problem.weights).mean())
        self.hot, self.cold = weight * problem.n / 3, weight / 5
        self.restart(parent)

    def restart(self, parent: Ints) -> None:
        self._nodes, cost = linked(self._graph, parent)
        self.cost = self.problem.offset + cost

    def cool(self, hot: float, cold: float, work: int) -> None:
        self.cost += regraft.anneal(
            self._graph,
            self._nodes,
            self._signed,
            hot,
            cold,
            work,
            self._state,
            self._scratch,
            regraft.NOISE,
        )

    def parent(self) -> Ints:
        return unlinked(self._nodes)


def _cycle(run: Run, annealer: Annealer, hot: float, work: int) -> None:
    slices = -(-work // SLICE_WORK)
    ratio = (annealer.cold / hot) ** (1 / slices)
    for step in range(slices):
        if run.over:
            return
        annealer.cool(hot * ratio**step, hot * ratio ** (step + 1), work // slices)
    annealer.cool(0.0, 0.0, min(work // 10, SLICE_WORK))
    if annealer.cost < run.cost:
        run.offer_tree(annealer.parent(), annealer.cost)


def quick_tree(run: Run) -> None:
    """Offer a good tree after a fixed amount of work, so that a seed always gives the same."""
    n = run.problem.n
    if n < 3 or not run.problem.m:
        return
    annealer = Annealer(run.problem, run.parent, run.options.seed)
    work = min(200 * n**3, 8000 * n**2, QUICK_WORK_LIMIT)
    for _ in range(4):
        _cycle(run, annealer, annealer.hot, work // 4)


def keep_improving(run: Run, seconds: float, seed: int) -> None:
    """Offer better trees for about that long, or until the run is over."""
    n = run.problem.n
    if n < 3 or not run.problem.m:
        return
    end = run.seconds + seconds
    annealer = Annealer(run.problem, run.parent, seed)
    while run.seconds < end and not run.over:
        _cycle(run, annealer, annealer.hot, min(4000 * n**2, QUICK_WORK_LIMIT))
