"""Raising the bound of a cluster: by its table, or by its LP and then by its root splits."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from operator import attrgetter

from milp.branching.memo import Catalogue, Cluster, OutOfRoom, Split
from milp.branching.splits import list_splits, rules_of
from milp.core.arrays import Ints
from milp.graphs.subgraph import subgraph_of
from milp.lp.dual import Dual
from milp.lp.relaxation import Point, Relaxation
from milp.runtime.run import Run
from milp.runtime.threads import ALONE, Workers
from milp.subsets.table import SubsetTable

# Work is counted in steps of about a nanosecond, so that choices do not depend on the clock.
WORK_PER_SUBSET = 25
WORK_PER_ASSIGNMENT = 1000
# The share of a table's work that the LP search may spend first, in the hope of needing less.
LP_SHARE = 0.4
QUICK_ASSIGNMENTS = 100_000
MAX_ASSIGNMENTS = 30_000_000
# Each listing of a set's splits starts afresh, so it aims at this many times the steps of the last.
LISTING_GROWTH = 6
# Sets of this size recur often and take microseconds, so they are solved whatever the budget.
TINY_SIZE = 10
# All threads list a set's splits once that has taken this many steps.
SHARED_LISTING = 50_000

Start = tuple[Point, Ints] | None


class Effort(IntEnum):
    """How far to go: the parent's dual as it is, the set's own LP, or its splits too."""

    INHERIT = 0
    RELAX = 1
    BRANCH = 2


@dataclass
class Shared:
    """What the threads of one search share. They hold `turn` except while inside a kernel.

    Sets of up to `table_size` vertices are tabled, and up to `table_limit` where that pays.
    """

    run: Run
    catalogue: Catalogue
    table_size: int
    table_limit: int
    publish: Callable[[], None]
    take_break: Callable[[], None]
    turn: threading.Condition = field(default_factory=threading.Condition)
    all_threads_taken: bool = False
    work: int = 0


class Descent:
    """One thread's walk down from a component, to raise bounds to the budgets of one pass.

    A later pass will ask for up to `slack` more, so tables and LPs aim for that at once. The walk
    goes round clusters that another thread is working on.
    """

    def __init__(self, shared: Shared, slack: int) -> None:
        self._shared = shared
        self._run = shared.run
        self._slack = slack
        self.work = 0

    def raise_bound(self, cluster: Cluster, budget: int, effort: Effort, start: Start) -> bool:
        """Work until the cluster is solved or at the budget. False if something is in the way."""
        cluster.visitors += 1
        try:
            return self._visit(cluster, budget, effort, start)
        finally:
            cluster.visitors -= 1

    def _visit(self, cluster: Cluster, budget: int, effort: Effort, start: Start) -> bool:
        while not cluster.reaches(budget):
            if cluster.busy or cluster.blocked_in is self or self._run.over:
                return False
            goal = min(budget + self._slack, cluster.cost)
            if self._table_is_cheaper(cluster):
                self._tabulate(cluster, goal, is_component=start is None)
            elif cluster.point is None:
                self._relax(cluster, goal, effort, start)
                if effort == Effort.INHERIT:
                    break
            elif effort < Effort.BRANCH:
                break
            elif cluster.listed_below < min(budget, goal):
                self._list(cluster, cluster.point, min(budget, goal), goal)
            elif not self._branch(cluster, cluster.point, budget):
                cluster.blocked_in = self
        return True

    @contextmanager
    def _working_on(self, cluster: Cluster) -> Iterator[Ints]:
        """Let the other threads walk while this one computes with the cluster's matrix."""
        shared, before = self._shared, self.work
        cluster.busy = True
        shared.turn.release()
        try:
            yield shared.catalogue.induced(cluster.vertices)
        finally:
            shared.turn.acquire()
            cluster.busy = False
            cluster.work += self.work - before
            shared.turn.notify_all()
            shared.work += self.work - before

    def _table_is_cheaper(self, cluster: Cluster) -> bool:
        small = len(cluster.vertices) <= self._shared.table_size
        return small or cluster.work > cluster.work_before_table

    def _tabulate(self, cluster: Cluster, goal: int, is_component: bool) -> None:
        n, options = len(cluster.vertices), self._run.options
        self._shared.all_threads_taken |= is_component
        with self._working_on(cluster) as matrix:
            table = SubsetTable(matrix, self._run, options.threads if is_component else 1)
            table.search(cluster.cost if n <= TINY_SIZE else goal)
            tree = table.tree() if table.solved else None
            lemmas = table.lemmas() if options.certify else None
            self.work += WORK_PER_SUBSET << n
        self._shared.all_threads_taken &= not is_component
        if table.bound > cluster.bound:
            cluster.bound, cluster.table = table.bound, lemmas
        if tree is not None:
            cluster.cost, cluster.best = table.bound, tree

    def _relax(self, cluster: Cluster, goal: int, effort: Effort, start: Start) -> None:
        with self._working_on(cluster) as matrix:
            if len(matrix) <= self._shared.table_limit:
                cluster.work_before_table = _work_before_table(matrix)
            graph = subgraph_of(matrix)
            relaxation = Relaxation(graph, start, self._lanes(start is None))
            while effort > Effort.INHERIT and relaxation.can_improve(goal):
                relaxation.improve(goal)
                if start is None:
                    with self._shared.turn:
                        self._adopt(cluster, relaxation.lemma)
                        self._shared.publish()
                        # A better tree may have come meanwhile.
                        goal = min(goal, cluster.cost)
                if self._run.over:
                    break
            self.work += relaxation.work
        self._adopt(cluster, relaxation.lemma)
        if relaxation.lemma.bound < goal and effort > Effort.INHERIT:
            cluster.point = relaxation.point
        if cluster.point or cluster.dual:
            self._shared.catalogue.note_stored((cluster.point or relaxation.lemma).nbytes)

    def _lanes(self, shared: bool) -> Workers:
        return Workers(self._run.options.threads, self._run.halt) if shared else ALONE

    def _adopt(self, cluster: Cluster, dual: Dual) -> None:
        if dual.bound > cluster.bound:
            cluster.bound = dual.bound
            cluster.dual = dual if self._run.options.certify else None

    def _list(self, cluster: Cluster, point: Point, budget: int, goal: int) -> None:
        """List the splits for this pass, and for as many later ones as looks cheap."""
        _, scale, value = point.lemma
        with self._working_on(cluster) as matrix:
            graph = subgraph_of(matrix)
            lanes = self._lanes(any(steps >= SHARED_LISTING for _, steps in cluster.listings))
            ahead = _listing_ahead(cluster.listings, goal)
            for below, limit in [ahead] * (ahead[0] > budget) + [(budget, MAX_ASSIGNMENTS)]:
                listing, steps = list_splits(
                    graph, point.lemma, below, limit, self._run.halt, lanes
                )
                self.work += WORK_PER_ASSIGNMENT * steps
                if listing:
                    break
        if listing is None:
            if len(cluster.vertices) > self._shared.table_limit:
                raise OutOfRoom
            cluster.work_before_table = -1
            return
        splits = {split.side: split for split in cluster.splits}
        sides = [side.tobytes() for side in listing.side]
        for side, cut, forced in zip(
            sides, listing.cut.tolist(), listing.forced.tolist(), strict=True
        ):
            if side not in splits:
                splits[side] = Split(side, cut, len(side) * cut, -(-(value + forced) // scale))
        added = len(splits) - len(cluster.splits)
        cluster.splits = list(splits.values())
        cluster.listings.append((below, steps))
        self._shared.catalogue.note_stored(added * Split.size(len(cluster.vertices)))

    def _branch(self, cluster: Cluster, point: Point, budget: int) -> bool:
        unblocked = True
        for split in sorted(cluster.splits, key=attrgetter("bound")):
            if split.bound >= min(budget, cluster.cost) or cluster.reaches(budget):
                continue
            before = self.work
            unblocked &= self._raise_split(cluster, point, split, min(budget, cluster.cost))
            cluster.work += self.work - before
            if split.total < cluster.cost and all(part.cluster.solved for part in split.parts):
                cluster.cost, cluster.best = split.total, split
            self._shared.take_break()
            if self._table_is_cheaper(cluster):
                return True
            if self._run.over:
                break
        least = min([cluster.listed_below, *(split.bound for split in cluster.splits)])
        cluster.bound = max(cluster.bound, least)
        return unblocked

    def _raise_split(self, cluster: Cluster, point: Point, split: Split, budget: int) -> bool:
        """Cheap bounds on both sides come first, since each leaves the other less to prove."""
        if not split.parts:
            split.parts = self._shared.catalogue.parts(cluster.vertices, *split.sides())
        small, large = split.parts
        steps = [(part, effort) for effort in (Effort.RELAX, Effort.BRANCH) for part in split.parts]
        if len(small.positions) > TINY_SIZE and not (small.cluster.solved or large.cluster.bound):
            steps.insert(0, (large, Effort.INHERIT))
        for (side, positions), effort in steps:
            shortfall = budget - split.total
            if shortfall <= 0:
                break
            if not self.raise_bound(side, side.bound + shortfall, effort, (point, positions)):
                return False
        return True


def _listing_ahead(listings: list[tuple[int, int]], goal: int) -> tuple[int, int]:
    """A budget to list for, if steps grow no faster than they last did, and a limit on them."""
    if len(listings) < 2:
        return (0 if listings else goal), QUICK_ASSIGNMENTS
    (before, earlier_steps), (last, steps) = listings[-2:]
    reach = (last - before) * math.log(LISTING_GROWTH, max(steps / earlier_steps, 1.01))
    limit = min(MAX_ASSIGNMENTS, QUICK_ASSIGNMENTS + 4 * LISTING_GROWTH * steps)
    return (goal if goal - last < 1.3 * reach else last + int(reach)), limit


def _work_before_table(matrix: Ints) -> float:
    """Twins make subsets alike. The LP search meets one of each kind, and a table all of them."""
    rank, alike = [0] * len(matrix), 1.0
    for v, twin in enumerate(rules_of(matrix, 0).twin.tolist()):
        rank[v] = 1 + (rank[twin] if twin >= 0 else 0)
        alike *= 2 * rank[v] / (rank[v] + 1)
    return LP_SHARE * WORK_PER_SUBSET * 2 ** len(matrix) * alike**0.5
