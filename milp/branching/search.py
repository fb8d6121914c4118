"""The search as a whole: passes with a rising budget, on all threads, with annealing in between."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from milp.branching.descent import Descent, Effort, Shared
from milp.branching.memo import Catalogue, Cluster, OutOfRoom, Part, build_tree
from milp.branching.proof import proof_of
from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.problem import Problem
from milp.graphs.components import Components
from milp.runtime.run import Run
from milp.runtime.threads import side_by_side

# Past these, one round of a component's LP takes seconds and hundreds of megabytes.
MAX_VERTICES = 400
MAX_VARIABLES = 5_000_000
# A search with no component of this size is over before a second thread is under way.
THREADED_SIZE = 17
# Work between attempts at a better tree, per vertex squared. It grows tenfold as they fail.
WORK_BETWEEN_TREES = 40_000
# A thread that has waited this long for something to do looks for a better tree instead.
IDLE_SECONDS = 0.02


def within_reach(components: Components) -> bool:
    variables = components.sizes * components.edge_counts
    return bool(components.sizes.max() <= MAX_VERTICES and variables.max() <= MAX_VARIABLES)


@dataclass
class _Component:
    """`step` is 0 until the component's own LP is solved."""

    problem: Problem
    cluster: Cluster
    positions: Ints
    leaves: Ints
    step: int = 0


class Search:
    """Each pass raises a component's bound a step, so the most promising splits come first.

    `improve(seed)` makes one attempt to offer the run a better tree.
    """

    def __init__(
        self,
        run: Run,
        components: Components,
        table_sizes: tuple[int, int],
        improve: Callable[[int], None] | None,
    ) -> None:
        self._run, self._components, self._improve = run, components, improve
        catalogue = Catalogue(components, keep_all=run.options.certify)
        self._shared = Shared(run, catalogue, *table_sizes, self._exchange, self._take_break)
        self._all = []
        for problem, members in zip(components.problems, components.members, strict=True):
            ((cluster, positions),) = catalogue.parts(members, np.arange(problem.n))
            self._all.append(_Component(problem, cluster, positions, members[positions]))
        distinct = {component.cluster: component for component in self._all}
        self._open = sorted(distinct.values(), key=lambda component: component.problem.n)
        self._adopted: Ints | None = None
        self._attempts = 0
        self._out_of_room = False

    def solve(self) -> None:
        """Go on until the run is over, or the search has no room to go further."""
        large = self._open[-1].problem.n >= THREADED_SIZE
        side_by_side(self._run, [self._work] * (self._run.options.threads if large else 1))
        self._run.details["sets"] = len(self._shared.catalogue.clusters)

    def _work(self) -> None:
        turn = self._shared.turn
        with turn:
            self._exchange()
            while not self._run.over and not self._out_of_room:
                try:
                    # Where this pass is blocked, later ones have work that is needed too.
                    idle = not any(self._pass(steps) for steps in (1, 2, 4, 16))
                except OutOfRoom:
                    self._out_of_room, idle = True, False
                self._exchange()
                waited = idle and not self._run.over and not turn.wait(self._patience())
                if waited and not self._shared.all_threads_taken:
                    self._try_for_better_tree()
            turn.notify_all()

    def _patience(self) -> float:
        """A component's own LP can use the core, so there the attempts grow rarer."""
        relaxing = any(not component.step for component in self._open)
        return IDLE_SECONDS * 2 ** min(self._attempts, 5) if relaxing else IDLE_SECONDS

    def _pass(self, steps: int) -> bool:
        """Raise each open component by some steps. False if other threads were in the way."""
        self._open = [component for component in self._open if not component.cluster.solved]
        advanced = False
        for component in self._open:
            cluster, goal = component.cluster, self._goal(component.cluster)
            if cluster.reaches(goal):
                continue
            budget, effort = goal, Effort.RELAX
            if component.step:
                budget, effort = min(goal, cluster.bound + steps * component.step), Effort.BRANCH
            descent = Descent(self._shared, goal - budget)
            finished = descent.raise_bound(cluster, budget, effort, None)
            advanced |= finished or descent.work > 0
            if finished and not component.step:
                component.step = _step(cluster.bound, min(goal, cluster.cost))
                if component is self._open[-1]:
                    self._exchange()
                    self._run.details["root_bound"] = self._run.history[-1].bound
        return advanced

    def _goal(self, cluster: Cluster) -> int:
        """The components share the gap that is allowed in proportion to their costs."""
        cost = self._run.cost
        whole = max(1, cost - self._components.problem.offset, cluster.cost)
        return cluster.cost - max(0, cost - self._run.target) * cluster.cost // whole

    def _exchange(self) -> None:
        """Take the run's tree where it is better, and give the run ours and our bound."""
        if (parent := self._run.parent) is not self._adopted:
            self._adopted = parent
            for component, tree in zip(
                self._all, self._components.restrictions(parent), strict=True
            ):
                cost, cluster = component.problem.cost(tree), component.cluster
                if cost < cluster.cost:
                    reordered = tree[component.positions], tree[component.problem.n :]
                    cluster.cost, cluster.best = cost, np.concatenate(reordered)
        offset = self._components.problem.offset
        cost = offset + sum(component.cluster.cost for component in self._all)
        if cost < self._run.cost:
            builder = TreeBuilder(self._run.problem.n)
            builder.join([build_tree(builder, c.cluster, c.leaves) for c in self._all])
            self._run.offer_tree(builder.parents(), cost)
        bounds = [component.cluster.bound for component in self._all]
        self._run.raise_bound(offset + sum(bounds), partial(self._proof, bounds))

    def _proof(self, bounds: list[int]) -> tuple[str, dict[str, Ints]]:
        with self._shared.turn:
            return "sets", proof_of([Part(c.cluster, c.leaves) for c in self._all], bounds)

    def _take_break(self) -> None:
        due = WORK_BETWEEN_TREES * self._run.problem.n**2 * min(1 + self._attempts, 10)
        if self._shared.work > due:
            self._try_for_better_tree()

    def _try_for_better_tree(self) -> None:
        self._attempts += 1
        self._shared.work = 0
        if self._improve:
            seed = self._run.options.seed + self._attempts
            self._shared.turn.release()
            try:
                self._improve(seed)
            finally:
                self._shared.turn.acquire()


def _step(bound: int, goal: int) -> int:
    """A few passes close a small gap. A large one may only mean a poor tree, so go gently."""
    return max(1, bound // 2000, min((goal - bound) // 6, bound // 300))
