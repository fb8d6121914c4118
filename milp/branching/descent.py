"""Raising the bound of a set: by a bounding method, and then by branching on its root splits.

A descent is a generator. It yields the subproblems that it needs and is sent their results, and
between those it only reads and writes records. So many descents can share a memo on one thread.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from milp.branching.bounding import Method
from milp.branching.choice import Choice
from milp.branching.dispatch import Local, Steps, Task
from milp.branching.memo import Memo, OutOfRoom
from milp.branching.records import Branching, Record, SetGraph, Split
from milp.branching.splits import Listing
from milp.branching.subproblems import WORK_PER_STEP, Bounded, BoundSet, ListSplits
from milp.branching.trees import joined_tree
from milp.core.arrays import Ints
from milp.runtime.threads import Workers

# Sets of this size recur often and take microseconds, so they are solved whatever the cutoff.
TINY_SIZE = 10
# A long step on a component shows its bound after about this much work.
WORK_BETWEEN_REPORTS = 3 * 10**7
# Limits on the steps of a listing. The second doubles each time that it is met, MAX_FAILURES times.
QUICK_STEPS, LONG_STEPS, MAX_FAILURES = 100_000, 30_000_000, 10
# A listing may take this many times the work that its method has left.
OVERRUN = 3
# Each listing of a set's splits starts afresh, so it aims at this many times the steps of the last.
LISTING_GROWTH = 6
# A listing is divided among the workers once it has taken this many steps.
SHARED_STEPS, MAX_SHARES = 50_000, 64


class Effort(IntEnum):
    """How far to go: what the parent's point gives as it is, a bounding method, or splits too."""

    INHERIT = 0
    BOUND = 1
    BRANCH = 2


class Origin(NamedTuple):
    """The branching that a side comes from, and the side's positions in that set."""

    branching: Branching
    positions: Ints


class Descent:
    """One walk down from a component, to raise bounds to the cutoffs of one pass.

    A later pass will ask for up to `slack` more, so bounding methods aim for that at once. The walk
    goes round sets that another is working on. `threads` are this machine's, and `capacity`
    subproblems can be solved at once.
    """

    def __init__(
        self, memo: Memo, choice: Choice, slack: int, threads: Workers, capacity: int
    ) -> None:
        self._memo, self._choice, self._slack = memo, choice, slack
        self._threads, self._capacity = threads, capacity
        self._blocked: set[Record] = set()
        # The sets whose splits are being raised, from the component down.
        self._above: list[Record] = []
        self.work = 0

    def raise_bound(
        self, record: Record, cutoff: int, effort: Effort, origin: Origin | None = None
    ) -> Steps[bool]:
        """Work until the set is solved or at the cutoff.

        False if another descent is in the way, or a set above is due to change its method.
        """
        bounds, schedule = record.bounds, record.schedule
        schedule.visitors += 1
        try:
            while not bounds.reach(cutoff):
                overdue = any(up.schedule.work > up.schedule.allowance for up in self._above)
                if schedule.busy or overdue or record in self._blocked:
                    return False
                aim, branching = min(cutoff + self._slack, bounds.upper), schedule.branching
                method = self._method_for(record, origin)
                if branching is None or branching.method is not method:
                    if origin and self._choice.leaves_to_parent(
                        record, self._above[-1], origin.branching.method
                    ):
                        return False
                    yield from self._bound(record, method, aim, effort, origin)
                    if effort == Effort.INHERIT:
                        break
                elif effort < Effort.BRANCH:
                    break
                elif branching.listed_below < min(cutoff, aim, bounds.lower + branching.reach):
                    yield from self._list(record, branching, cutoff, aim)
                elif not (yield from self._branch(record, branching, cutoff, origin)):
                    self._blocked.add(record)
            return True
        finally:
            schedule.visitors -= 1

    def _method_for(self, record: Record, origin: Origin | None) -> Method:
        method = self._choice.method_for(record, origin.branching.method if origin else None)
        if record.schedule.methods[-1:] != (method,):
            self._choice.begin(record, method, self._memo.graph_of(record.vertices))
        return method

    def _solve(self, record: Record, *tasks: Task) -> Steps[list[Any]]:
        """The results of some tasks on one set, which other descents leave alone meanwhile."""
        self._memo.make_room()
        record.schedule.busy = True
        try:
            return (yield tasks)
        finally:
            record.schedule.busy = False

    def _count(self, record: Record, work: int) -> None:
        self.work += work
        for counted in (*self._above, record):
            counted.schedule.work += work

    def _bound(
        self, record: Record, method: Method, aim: int, effort: Effort, origin: Origin | None
    ) -> Steps[None]:
        graph, start = self._memo.graph_of(record.vertices), None
        before = record.bounds.lower
        if origin and origin.branching.method is method:
            start = origin.branching.point, origin.positions
        if start and effort == Effort.INHERIT:
            aim = 0
        elif record.size <= TINY_SIZE:
            aim = record.bounds.upper
        subproblem = BoundSet(method, graph, start, aim, self._memo.with_proof)
        if origin or record.size <= TINY_SIZE:
            (result,) = yield from self._solve(record, subproblem)
            self._count(record, result.work)
        else:
            result = yield from self._bound_component(record, subproblem)
        self._adopt(record, method, result)
        if result.point:
            aim = min(aim, record.bounds.upper)
            self._choice.weigh_gap(record, graph, aim)
            self._choice.weigh_gain(record, result.bound - before, aim - before)
        record.schedule.branching = Branching(method, result.point) if result.point else None
        kept = result.point or result.lemma
        self._memo.note_change(record, kept.nbytes if kept else 0)

    def _bound_component(self, record: Record, subproblem: BoundSet) -> Steps[Bounded]:
        """Nothing else can start before this ends, so it gets all threads and reports often."""
        method, schedule, threads = subproblem.method, record.schedule, self._threads
        if schedule.unfinished and schedule.unfinished[0] is method:
            subproblem = subproblem._replace(start=(schedule.unfinished[1], np.arange(record.size)))
        (bounder,) = yield from self._solve(record, Local(partial(subproblem.begin, threads)))
        counted = 0
        while True:
            # A better tree may have come meanwhile.
            subproblem = subproblem._replace(cutoff=min(subproblem.cutoff, record.bounds.upper))
            advance = partial(subproblem.advance, bounder, threads, WORK_BETWEEN_REPORTS)
            (result,) = yield from self._solve(record, Local(advance))
            self._count(record, result.work - counted)
            counted = result.work
            if not result.point or not bounder.can_improve(subproblem.cutoff):
                schedule.unfinished = None
                return result
            self._adopt(record, method, result)
            schedule.unfinished = method, result.point
            self._memo.note_change(record)
            if schedule.work > schedule.allowance:
                self._choice.weigh_gap(record, subproblem.graph, subproblem.cutoff)
            if schedule.work > schedule.allowance:
                schedule.unfinished = None
                return result

    def _adopt(self, record: Record, method: Method, result: Bounded) -> None:
        if result.bound > record.bounds.lower:
            record.bounds.lower = result.bound
            if result.lemma:
                record.grounds.lemmas[method] = result.lemma
        if result.tree is not None:
            record.bounds.upper, record.bounds.tree = result.bound, result.tree

    def _list(self, record: Record, branching: Branching, cutoff: int, aim: int) -> Steps[None]:
        """List the splits for this pass, and for as many later ones as looks cheap."""
        graph, earlier = self._memo.graph_of(record.vertices), branching.listings
        needed = min(cutoff, aim, record.bounds.lower + branching.reach)
        # The checker lists the splits again, and has a limit of its own.
        longest = LONG_STEPS if self._memo.with_proof else LONG_STEPS << branching.failures
        longest = int(min(longest, _steps_before_successor(record, graph)))
        ahead = _listing_ahead(earlier, aim)
        most_steps = max((steps for _, steps in earlier), default=0)
        shared = most_steps >= SHARED_STEPS or branching.failures
        shares = min(self._capacity, MAX_SHARES) if shared else 1
        expected = 10 * record.size**3 + WORK_PER_STEP * (longest if shared else most_steps)
        for below, limit in [ahead] * (ahead[0] > needed) + [(needed, longest)]:
            whole = ListSplits(graph, branching.point.lemma, below, limit, (0, 1), expected)
            tasks = (whole._replace(share=(share, shares)) for share in range(shares))
            results = yield from self._solve(record, *tasks)
            self._count(record, sum(result.work for result in results))
            steps = sum(result.steps for result in results)
            if steps <= limit and all(result.listing for result in results):
                before, weight = branching.nbytes, int(graph.vertex_weights.sum())
                _add_splits(branching, weight, [result.listing for result in results])
                earlier.append((below, steps))
                self._memo.note_change(record, branching.nbytes - before)
                return
        self._give_up_listing(record, branching, needed)

    def _give_up_listing(self, record: Record, branching: Branching, cutoff: int) -> None:
        """Another method takes over if there is one. Otherwise go on in smaller steps."""
        if record.schedule.allowance < math.inf:
            record.schedule.allowance = -1
        elif branching.failures == MAX_FAILURES or (branching.reach == 1 and self._memo.with_proof):
            raise OutOfRoom
        else:
            branching.failures += 1
            branching.reach = max(1, (cutoff - record.bounds.lower) // 4)
        self._memo.note_change(record)

    def _branch(
        self, record: Record, branching: Branching, cutoff: int, origin: Origin | None
    ) -> Steps[bool]:
        """Raise each listed split to the cutoff, the most promising first."""
        bounds, unblocked, reported = record.bounds, True, self.work
        cutoff = min(cutoff, branching.listed_below)
        self._above.append(record)
        try:
            for split in _in_turn(branching.splits):
                if bounds.reach(cutoff):
                    break
                if split.bound >= min(cutoff, bounds.upper):
                    continue
                target = min(cutoff, bounds.upper)
                split.taken = True
                unblocked &= yield from self._raise_split(record, branching, split, target)
                split.taken = False
                if split.total < bounds.upper and all(p.record.bounds.solved for p in split.parts):
                    bounds.upper, bounds.tree = split.total, joined_tree(record.size, split.parts)
                if self._method_for(record, origin) is not branching.method:
                    return True
                if not origin and self.work - reported > 10 * WORK_BETWEEN_REPORTS:
                    self._take_bound(record, branching)
                    reported = self.work
            return unblocked
        finally:
            self._above.pop()
            # A descent that is cut short has still raised its most promising splits.
            self._take_bound(record, branching)

    def _take_bound(self, record: Record, branching: Branching) -> None:
        if (bound := branching.bound) > record.bounds.lower:
            record.bounds.lower = bound
            if self._memo.with_proof:
                record.grounds.branching = branching
        if record.bounds.solved:
            record.schedule.branching = None
        self._memo.note_change(record)

    def _raise_split(
        self, record: Record, branching: Branching, split: Split, cutoff: int
    ) -> Steps[bool]:
        """Cheap bounds on both sides come first, since each leaves the other less to prove."""
        if not split.parts:
            # Many splits in a row may need no subproblem, and the search must be able to stop.
            yield ()
        small, large = parts = self._memo.parts_of(record, split)
        steps = [(part, effort) for effort in (Effort.BOUND, Effort.BRANCH) for part in parts]
        untouched = not small.record.bounds.solved and not large.record.bounds.lower
        if small.record.size > TINY_SIZE and untouched:
            steps.insert(0, (large, Effort.INHERIT))
        for (side, positions), effort in steps:
            shortfall = cutoff - split.total
            if shortfall <= 0:
                break
            origin = Origin(branching, positions)
            if not (
                yield from self.raise_bound(side, side.bounds.lower + shortfall, effort, origin)
            ):
                return False
        return True


def _in_turn(splits: list[Split]) -> Iterator[Split]:
    """By rising bound. Those that another descent has taken come last, when most are finished."""
    postponed = []
    for split in sorted(splits, key=attrgetter("bound")):
        if split.taken:
            postponed.append(split)
        else:
            yield split
    yield from postponed


def _steps_before_successor(record: Record, graph: SetGraph) -> float:
    """A listing is all or nothing, and may not run far past the next method's turn."""
    left = max(0, record.schedule.allowance - record.schedule.work)
    # A step goes over the edges between the vertices that have sides.
    return QUICK_STEPS + OVERRUN * left / max(WORK_PER_STEP, int(np.count_nonzero(graph.matrix)))


def _listing_ahead(listings: list[tuple[int, int]], aim: int) -> tuple[int, int]:
    """A cutoff to list for, if steps grow no faster than they last did, and a limit on them."""
    if len(listings) < 2:
        return (0 if listings else aim), QUICK_STEPS
    (before, earlier_steps), (last, steps) = listings[-2:]
    reach = (last - before) * math.log(LISTING_GROWTH, max(steps / earlier_steps, 1.01))
    limit = min(LONG_STEPS, QUICK_STEPS + 4 * LISTING_GROWTH * steps)
    return (aim if aim - last < 1.3 * reach else last + int(reach)), limit


def _add_splits(branching: Branching, weight: int, listings: list[Listing]) -> None:
    known = {split.side for split in branching.splits}
    for sides, cuts, floors in listings:
        for side, cut, floor in zip(sides, cuts.tolist(), floors.tolist(), strict=True):
            if (key := side.tobytes()) not in known:
                branching.splits.append(Split(key, weight * cut, floor))
