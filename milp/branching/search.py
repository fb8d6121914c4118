"""The search as a whole: passes with a rising cutoff, with annealing in between.

Each pass raises a component's bound by a step, so the most promising splits come first, and the
bound rises long before the proof is complete. Whenever a worker is free another pass begins, and it
goes round what the others are working on.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from milp.branching.annealing import IDLE_SECONDS, Annealing
from milp.branching.choice import Choice
from milp.branching.descent import Descent, Effort
from milp.branching.dispatch import Dispatcher, Local, Steps, Threads
from milp.branching.memo import Memo, OutOfRoom
from milp.branching.proof import proof_of
from milp.branching.records import Bounds, Part, Record
from milp.branching.saving import SavedRecords
from milp.branching.trees import joined_tree
from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.graphs.components import Components
from milp.runtime.run import Run
from milp.runtime.threads import Workers

# A search with no component of this size is over before a second thread is under way.
THREADED_SIZE = 17
# Where a pass of one step is blocked, these later ones have work that is needed too.
PASS_STEPS = (1, 2, 4, 16)
# The most of the time that goes into passes that find nothing to do.
BLOCKED_SHARE = 0.05
REPORT_SECONDS, SAVE_SECONDS = 0.05, 1.0


@dataclass
class _Component:
    """Vertex i of the record is `positions[i]` of the problem, and `leaves[i]` of the whole graph.

    `step` is 0 until the component has had its own bounding.
    """

    problem: Problem
    record: Record
    positions: Ints
    leaves: Ints
    step: int = 0


class Search:
    """`anneal(seed)` makes one attempt to offer the run a better tree."""

    def __init__(
        self,
        run: Run,
        components: Components,
        choice: Choice,
        anneal: Callable[[int], None] | None = None,
    ) -> None:
        self._run, self._components, self._choice = run, components, choice
        self._annealing = Annealing(run, anneal) if anneal else None
        with_proof = run.options.certify
        saved = SavedRecords(run.checkpoint, run.part, with_proof) if run.checkpoint else None
        self._memo = Memo(components, with_proof, saved)
        self._all = []
        for problem, members in zip(components.problems, components.members, strict=True):
            ((record, positions),) = self._memo.parts(members, np.arange(problem.n))
            record.schedule.visitors += 1
            self._all.append(_Component(problem, record, positions, members[positions]))
        distinct = {component.record: component for component in self._all}
        self._open = sorted(distinct.values(), key=lambda component: component.problem.n)
        large = self._open[-1].problem.n >= THREADED_SIZE
        self._threads = Workers(run.options.threads if large else 1, run.halt)
        # The proof is written on another thread, which must not find a record half changed.
        self._lock = threading.Lock()
        pool = run.cluster if run.cluster and large else Threads(self._threads.count)
        self._dispatcher = Dispatcher(pool, self._threads, self._lock)
        self._descents: list[Descent] = []
        self._adopted: Ints | None = None
        self._attempting = self._work = 0
        # How many tasks had finished when a pass last found nothing to do, and when to try again.
        self._blocked_at, self._retry_at = -1, 0.0
        self._idle_since = math.inf

    def solve(self) -> None:
        """Go on until the run is over, or the search has no room to go further."""
        run, dispatcher = self._run, self._dispatcher
        next_report = next_save = 0.0
        self._exchange()
        try:
            # The results of halted tasks are cut short, so none is used.
            while not run.over and not self._threads.halted:
                self._add_work()
                until_retry = self._retry_at - run.seconds
                dispatcher.step(until_retry if 0 < until_retry < IDLE_SECONDS else IDLE_SECONDS)
                if run.seconds > next_report:
                    self._report_bound()
                    next_report = run.seconds + REPORT_SECONDS * (1 + len(self._all) / 1000)
                    if run.seconds > next_save:
                        self._memo.save()
                        next_save = run.seconds + SAVE_SECONDS
        except OutOfRoom:
            pass
        finally:
            dispatcher.close()
        self._memo.save()
        self._exchange()
        run.details["sets"] = self._memo.sets_met
        dispatcher.wait_for_tasks()

    def _add_work(self) -> None:
        """An attempt at a better tree if one is due, or else another pass if a worker is free."""
        dispatcher = self._dispatcher
        if dispatcher.running >= self._threads.count:
            self._idle_since = math.inf
        if attempt := self._due_attempt():
            self._attempting, self._idle_since = self._attempting + 1, math.inf
            dispatcher.add(self._try_for_tree(attempt))
        elif dispatcher.has_room and self._may_be_unblocked():
            dispatcher.add(self._passes())

    def _may_be_unblocked(self) -> bool:
        rested = not self._dispatcher.running or self._run.seconds >= self._retry_at
        return rested and self._dispatcher.finished > self._blocked_at

    def _due_attempt(self) -> Local | None:
        annealing, dispatcher = self._annealing, self._dispatcher
        if annealing is None or self._attempting >= self._threads.count:
            return None
        # The largest component is the last to be bounded.
        bounding = any(not last.step or last.record.schedule.unfinished for last in self._open[-1:])
        if dispatcher.has_room and dispatcher.finished == self._blocked_at:
            now = self._run.seconds
            self._idle_since = min(self._idle_since, now)
            return annealing.attempt_for_idling(now - self._idle_since, bounding)
        work = self._work + sum(descent.work for descent in self._descents)
        return annealing.attempt_for_work(work, bounding)

    def _try_for_tree(self, attempt: Local) -> Steps[None]:
        yield [attempt]
        self._attempting -= 1
        self._exchange()

    def _passes(self) -> Steps[None]:
        started = time.thread_time()
        for steps in PASS_STEPS:
            if (yield from self._pass(steps)):
                break
        else:
            self._blocked_at = self._dispatcher.finished
            self._retry_at = self._run.seconds + (time.thread_time() - started) / BLOCKED_SHARE
        self._exchange()

    def _pass(self, steps: int) -> Steps[bool]:
        """Raise each open component by some steps. False if other passes were in the way."""
        self._open = [component for component in self._open if not component.record.bounds.solved]
        advanced = False
        for component in self._open:
            bounds = component.record.bounds
            final = self._final_cutoff(bounds)
            if bounds.reach(final):
                continue
            cutoff, effort = final, Effort.BOUND
            if component.step:
                cutoff, effort = min(final, bounds.lower + steps * component.step), Effort.BRANCH
            descent = self._descent(slack=final - cutoff)
            self._descents.append(descent)
            finished = yield from descent.raise_bound(component.record, cutoff, effort)
            self._descents.remove(descent)
            self._work += descent.work
            advanced |= finished or descent.work > 0
            if finished and not component.step:
                component.step = _step(bounds.lower, min(final, bounds.upper))
                # After a checkpoint there may have been no work, and the bound is not the root's.
                if descent.work and self._open and component is self._open[-1]:
                    self._exchange()
                    self._run.details["root_bound"] = self._run.history[-1].bound
        return advanced

    def _descent(self, slack: int) -> Descent:
        return Descent(self._memo, self._choice, slack, self._threads, self._dispatcher.pool.size)

    def _final_cutoff(self, bounds: Bounds) -> int:
        """The components share the gap that is allowed in proportion to their costs."""
        cost = self._run.cost
        whole = max(1, cost - self._components.problem.offset, bounds.upper)
        return bounds.upper - max(0, cost - self._run.target) * bounds.upper // whole

    def _exchange(self) -> None:
        """Take the run's tree where it is better, and give the run ours and our bound."""
        if (parent := self._run.parent) is not self._adopted:
            self._adopted = parent
            trees = self._components.restrictions(parent)
            for component, tree in zip(self._all, trees, strict=True):
                cost, bounds = component.problem.cost(tree), component.record.bounds
                if cost < bounds.upper:
                    reordered = tree[component.positions], tree[component.problem.n :]
                    bounds.upper, bounds.tree = cost, np.concatenate(reordered)
        cost = self._components.problem.offset + sum(c.record.bounds.upper for c in self._all)
        if cost < self._run.cost:
            self._run.offer_tree(joined_tree(self._run.problem.n, self._parts()), cost)
        self._report_bound()

    def _report_bound(self) -> None:
        bounds = [component.record.bounds.lower for component in self._all]
        total = self._components.problem.offset + sum(bounds)
        self._run.raise_bound(total, partial(self._proof, bounds))

    def _proof(self, bounds: list[int]) -> tuple[str, dict[str, Ints]]:
        with self._lock:
            return "sets", proof_of(self._memo, self._parts(), bounds)

    def _parts(self) -> list[Part]:
        return [Part(component.record, component.leaves) for component in self._all]


def _step(bound: int, cutoff: int) -> int:
    """A few passes close a small gap. A large one may only mean a poor tree, so go gently."""
    return max(1, bound // 2000, min((cutoff - bound) // 6, bound // 300))
