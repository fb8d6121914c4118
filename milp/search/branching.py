"""Raising the bound of a cluster: by its table, or by its LP and then by its root splits."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from operator import attrgetter

import numpy as np

from milp.core.arrays import Ints
from milp.core.run import Run
from milp.kernels.rows import dual_value
from milp.kernels.splits import list_splits
from milp.kernels.subgraph import subgraph_of
from milp.search.clusters import Catalogue, Cluster, Split
from milp.search.relaxation import P, Dual, Point, Relaxation
from milp.search.table import SubsetTable

import collections,time
ST=collections.Counter()
LISTING_STEPS = 50_000_000
TINY_SIZE = 10

Start = tuple[Point, Ints] | None


class Effort(IntEnum):
    INHERIT = 0
    RELAX = 1
    BRANCH = 2


class TooManySplits(Exception):
    """A set has more root splits within its budget than can be listed."""


@dataclass
class Shared:
    """What the threads of one search share. They hold `turn` except while inside a kernel."""

    run: Run
    catalogue: Catalogue
    table_size: int
    table_limit: int
    publish: Callable[[], None]
    between_kernels: Callable[[int], None]
    turn: threading.Condition = field(default_factory=threading.Condition)
    stuck: bool = False


class Descent:
    """One thread's walk down from a component, to raise bounds to the budgets of one pass.

    A later pass will ask for up to `slack` more, so tables and LPs aim for that at once. The walk
    goes round clusters that another thread is working on.
    """

    def __init__(
        self, shared: Shared, slack: int
    ) -> None:
        self._shared = shared
        self._run = shared.run
        self._slack = slack
        self.work = 0

    def raise_bound(
        self, cluster: Cluster, budget: int, start: Start = None, effort: Effort = Effort.BRANCH
    ) -> bool:
        """Solve the cluster or bring its bound to the budget. False if something is in the way."""
        while not cluster.reaches(budget):
            if cluster.busy or cluster.blocked_in is self or self._run.over:
                return False
            goal = min(budget + self._slack, cluster.cost)
            if self._table_is_cheaper(cluster):
                self._tabulate(cluster, goal, start is None)
            elif cluster.point is None:
                self._relax(cluster, goal, start, effort)
                if effort == Effort.INHERIT:
                    break
            elif effort < Effort.BRANCH:
                break
            elif cluster.listed_below < min(budget, cluster.cost):
                self._list(cluster, min(budget, goal), goal)
            elif not self._branch(cluster, budget):
                cluster.blocked_in = self
        return True

    @contextmanager
    def _working_on(self, cluster: Cluster) -> Iterator[Ints]:
        """Let the other threads walk while this one computes with the cluster's matrix."""
        cluster.busy, before = True, self.work
        self._shared.turn.release()
        try:
            yield self._shared.catalogue.induced(cluster.vertices)
            self._shared.between_kernels(self.work - before)
        finally:
            self._shared.turn.acquire()
            cluster.busy = False
            cluster.work += self.work - before
            self._shared.turn.notify_all()

    def _table_is_cheaper(self, cluster: Cluster) -> bool:
        """A table takes a known time. The LP search gets a share of that to finish first."""
        n = len(cluster.vertices)
        if n > self._shared.table_limit:
            return False
        return n <= self._shared.table_size or cluster.work > P["rent"] * 2**n

    def _tabulate(self, cluster: Cluster, goal: int, alone: bool) -> None:
        n = len(cluster.vertices)
        with self._working_on(cluster) as matrix:
            t=time.thread_time()
            table = SubsetTable(matrix, self._run, self._run.options.threads if alone else 1)
            table.search(cluster.cost if n <= TINY_SIZE else goal, self._run.halt)
            tree = table.tree() if table.solved else None
            lemmas = table.lemmas() if self._run.options.certify else None
            self.work += 10 << n
            ST['tab']+=1;ST['tab_t']+=time.thread_time()-t
        if table.bound > cluster.bound:
            cluster.bound, cluster.table = table.bound, lemmas
        if tree is not None:
            cluster.cost, cluster.best = table.bound, tree

    def _relax(self, cluster: Cluster, goal: int, start: Start, effort: Effort) -> None:
        with self._working_on(cluster) as matrix:
            t=time.thread_time()
            relaxation = Relaxation(subgraph_of(matrix), start)
            if effort > Effort.INHERIT:
                for dual in relaxation.improve(goal):
                    ST['rounds']+=1
                    if start is None:
                        with self._shared.turn:
                            self._adopt(cluster, dual)
                            self._shared.publish()
                    if self._run.over:
                        break
            self.work += relaxation.work
            ST['lp']+=1;ST['lp_t']+=time.thread_time()-t;ST['relp']+=cluster.bound>0
            if relaxation.best.bound < goal: ST['stall_t']+=time.thread_time()-t;ST['stall']+=1
        self._adopt(cluster, relaxation.best)
        if relaxation.best.bound < goal and effort > Effort.INHERIT:
            cluster.point = relaxation.point

    def _adopt(self, cluster: Cluster, dual: Dual) -> None:
        if dual.bound > cluster.bound:
            cluster.bound = dual.bound
            cluster.dual = dual if self._run.options.certify else None

    def _list(self, cluster: Cluster, budget: int, goal: int) -> None:
        """List the splits for the last pass if that is quick, or else for this one."""
        assert cluster.point
        dual = cluster.point.dual
        with self._working_on(cluster) as matrix:
            t=time.thread_time()
            graph = subgraph_of(matrix)
            reduced = np.empty(cluster.point.z.shape, np.int64)
            dual_value(graph, dual.rows, dual.scale, reduced)
            for below, limit in ((goal, P["quick"]), (budget, LISTING_STEPS)):
                room = (below - 1) * dual.scale - dual.value + 1
                listing, steps = list_splits(
                    graph, dual.rows, reduced, room, below, limit, self._run.halt
                )
                self.work += 200 * steps
                ST['steps']+=steps
                if listing:
                    break
            ST['list']+=1;ST['list_t']+=time.thread_time()-t
        if listing is None:
            raise TooManySplits
        known = {split.side: split for split in cluster.splits}
        n = len(cluster.vertices)
        for side, cut, forced in zip(listing.side, listing.cut.tolist(), listing.forced.tolist()):
            floor = -(-(dual.value + forced) // dual.scale)
            known.setdefault(side.tobytes(), Split(side.tobytes(), cut, n * cut, floor))
        ST['splits']+=len(known)-len(cluster.splits)
        cluster.splits, cluster.listed_below = list(known.values()), below

    def _branch(self, cluster: Cluster, budget: int) -> bool:
        unblocked = True
        for split in sorted(cluster.splits, key=attrgetter("bound")):
            if split.bound >= min(budget, cluster.cost) or cluster.reaches(budget):
                continue
            before = self.work
            unblocked &= self._raise_split(cluster, split, min(budget, cluster.cost))
            cluster.work += self.work - before
            if split.total < cluster.cost and all(part.cluster.solved for part in split.parts):
                cluster.cost, cluster.best = split.total, split
            if self._table_is_cheaper(cluster):
                return True
        bound = min([cluster.listed_below, *(split.bound for split in cluster.splits)])
        if bound > cluster.bound:
            cluster.bound = bound
        return unblocked

    def _raise_split(self, cluster: Cluster, split: Split, budget: int) -> bool:
        """Cheap bounds on both sides come first, since each leaves the other less to prove."""
        assert cluster.point
        if not split.parts:
            split.parts = self._shared.catalogue.parts(cluster.vertices, *split.sides())
        small, large = split.parts
        steps = [(small, Effort.RELAX), (large, Effort.RELAX), (small, Effort.BRANCH), (large, Effort.BRANCH)]
        if len(small.positions) > TINY_SIZE and not small.cluster.solved and not large.cluster.bound:
            steps.insert(0, (large, Effort.INHERIT))
        for (side, positions), effort in steps:
            if split.total >= budget:
                break
            needed = budget - split.total + side.bound
            if not self.raise_bound(side, needed, (cluster.point, positions), effort):
                return False
        return True
