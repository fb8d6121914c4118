"""The search as a whole: passes with a rising budget, on all threads, with annealing in between."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.problem import Problem
from milp.core.run import Run
from milp.core.threads import side_by_side
from milp.heuristics.anneal import keep_improving
from milp.search.branching import Descent, Effort, Shared, TooManySplits
from milp.search.clusters import Catalogue, Cluster, Part, build_tree
from milp.search.components import Components
from milp.search.proof import proof_of

# Past these, one round of a component's LP takes seconds and hundreds of megabytes.
MAX_VERTICES = 400
MAX_VARIABLES = 5_000_000
# A search that has no component above this size is over before a second thread is under way.
THREADED_SIZE = 17
# The steps of search between two attempts at a better tree, per vertex squared. They then grow.
WORK_BETWEEN_TREES = 30_000


def within_reach(components: Components) -> bool:
    variables = components.sizes * components.edge_counts
    return bool(components.sizes.max() <= MAX_VERTICES and variables.max() <= MAX_VARIABLES)


@dataclass
class _Component:
    problem: Problem
    members: Ints
    part: Part
    step: int = 0


class Search:
    """Each pass raises a component's bound a step, so the most promising splits come first."""

    def __init__(self, run: Run, components: Components, table_size: int, table_limit: int) -> None:
        """Sets of up to `table_size` vertices are tabled, and up to `table_limit` if that pays."""
        self._run = run
        self._components = components
        self._shared = Shared(run, Catalogue(components), table_size, table_limit, self._publish, self._between_kernels)
        self._all = [self._component(c) for c in range(components.count)]
        distinct = {component.part.cluster: component for component in self._all}
        self._open = sorted(distinct.values(), key=lambda component: component.problem.n)
        self._adopted: Ints | None = None
        self._attempts = self._work_since_attempt = 0

    def _component(self, index: int) -> _Component:
        problem, members = self._components.problems[index], self._components.members[index]
        (part,) = self._shared.catalogue.parts(members, np.arange(problem.n))
        return _Component(problem, members, part)

    def solve(self) -> None:
        """Go on until the run is over, or a set has too many splits to list."""
        large = self._open[-1].problem.n >= THREADED_SIZE
        side_by_side(self._run, [self._work] * (self._run.options.threads if large else 1))
        self._run.details["sets"] = len(self._shared.catalogue.clusters)

    def _work(self) -> None:
        turn = self._shared.turn
        with turn:
            while not self._run.over and not self._shared.stuck:
                self._adopt_incumbent()
                try:
                    idle = not any(self._pass(steps) for steps in (1, 2, 4, 16))
                except TooManySplits:
                    self._shared.stuck, idle = True, False
                self._publish()
                if idle and not self._run.over:
                    self._wait()
            turn.notify_all()

    def _pass(self, steps: int) -> bool:
        """Raise each open component by some steps. False if other threads were always in the way."""
        self._open = [component for component in self._open if not component.part.cluster.solved]
        advanced = False
        for component in self._open:
            cluster, goal = component.part.cluster, self._goal(component.part.cluster)
            if cluster.reaches(goal):
                continue
            budget, effort = min(goal, cluster.bound + steps * component.step), Effort.BRANCH
            if not component.step:
                budget, effort = goal, Effort.RELAX
            descent = Descent(self._shared, goal - budget)
            finished = descent.raise_bound(cluster, budget, None, effort)
            advanced |= finished or descent.work > 0
            if finished and not component.step:
                component.step = _step(cluster.bound, goal)
                self._note_root_bound()
        return advanced

    def _goal(self, cluster: Cluster) -> int:
        """The components share the gap that is allowed in proportion to their costs."""
        _, cost, *_ = self._run.snapshot()
        allowed = max(0, min(cost, self._run.cost) - self._run.target)
        whole = max(1, cost - self._components.problem.offset, cluster.cost)
        return cluster.cost - math.ceil(allowed * cluster.cost // whole)

    def _adopt_incumbent(self) -> None:
        parent = self._run.parent
        if parent is self._adopted:
            return
        self._adopted = parent
        for component, tree in zip(self._all, self._components.restrictions(parent), strict=True):
            (cluster, positions), n = component.part, component.problem.n
            cost = component.problem.cost(tree)
            if cost < cluster.cost:
                cluster.cost, cluster.best = cost, np.concatenate((tree[positions], tree[n:]))

    def _publish(self) -> None:
        offset = self._components.problem.offset
        clusters = [component.part.cluster for component in self._all]
        cost = offset + sum(cluster.cost for cluster in clusters)
        if cost < self._run.cost:
            builder = TreeBuilder(self._run.problem.n)
            builder.join([build_tree(builder, c.part.cluster, _leaves(c)) for c in self._all])
            self._run.offer_tree(builder.parents(), cost)
        bounds = [cluster.bound for cluster in clusters]
        self._run.raise_bound(offset + sum(bounds), partial(self._proof, bounds))

    def _proof(self, bounds: list[int]) -> tuple[str, dict[str, Ints]]:
        with self._shared.turn:
            parts = [Part(c.part.cluster, _leaves(c)) for c in self._all]
            return "sets", proof_of(list(zip(parts, bounds, strict=True)))

    def _note_root_bound(self) -> None:
        self._publish()
        self._run.details["root_bound"] = self._run.units.bound_to_user(self._run.bound)

    def _between_kernels(self, work: int) -> None:
        self._work_since_attempt += work
        due = WORK_BETWEEN_TREES * self._run.problem.n**2 * min(1 + self._attempts, 10)
        if self._work_since_attempt > due:
            self._try_for_better_tree()

    def _wait(self) -> None:
        """Look for a better tree while that is worth a core, or else until a thread gets on."""
        turn = self._shared.turn
        if self._attempts * self._run.problem.n**2 < 1e5 * self._run.seconds:
            turn.release()
            try:
                self._try_for_better_tree()
            finally:
                turn.acquire()
        else:
            turn.wait(0.05)

    def _try_for_better_tree(self) -> None:
        self._attempts += 1
        self._work_since_attempt = 0
        if self._run.options.warm_start:
            keep_improving(self._run, 0.001, self._run.options.seed + self._attempts)


def _step(bound: int, goal: int) -> int:
    """A few passes close a small gap. A large one may only mean a poor tree, so go gently."""
    return max(1, bound // 2000, min((goal - bound) // 6, bound // 300))


def _leaves(component: _Component) -> Ints:
    return component.members[component.part.positions]
