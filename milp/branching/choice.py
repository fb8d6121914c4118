"""Which bounding method a set gets.

The LP is cheap, and strong on sparse and clustered graphs. The semidefinite bound is stronger and
dearer, and the tables are exact. Their work is known beforehand, so the method before each gets
a share of that, in the hope of needing less. Sides keep their parent's semidefinite bound.
"""

import math
from typing import NamedTuple

import numpy as np

from milp.branching.bounding import Method
from milp.branching.records import Record, SetGraph
from milp.core.arrays import Ints
from milp.lp.relaxation import Relaxation
from milp.sdp import inequalities
from milp.sdp.relaxation import SemidefiniteRelaxation
from milp.subsets import twins
from milp.subsets.table import QUICK_SIZE, WORK_PER_SUBSET, SubsetTable
from milp.subsets.twins import TwinTable

# The shares of a table's and of a semidefinite bound's work that the method before may spend.
TABLE_SHARE, SEMIDEFINITE_SHARE = 0.4, 0.15
# From cold, the semidefinite bound takes this work times n³. From this size on it beats a table.
SEMIDEFINITE_WORK, SEMIDEFINITE_SIZE = 8000, 25
# The LP's branching gets this much besides, in which it finishes most small graphs.
LEAST_WAIT = 3 * 10**8
# On large sets the share stops at this, so that the semidefinite bound has time within a minute.
LONGEST_WAIT = 4 * 10**9
# Below this mean degree it is slower to converge and adds less, so the LP gets longer: by the
# ratio of the degrees, once for every so many vertices.
SPARSE_DEGREE, SPARSE_SIZE = 6, 14
# The LP's share is as stated at this gap, and goes with its inverse within these factors.
USUAL_GAP, LEAST_PATIENCE, MOST_PATIENCE = 0.0045, 0.2, 6
# The share of the gap that the semidefinite bound must close, or else the LP comes back.
LEAST_GAIN = 0.1


class Choice(NamedTuple):
    """Sets of up to `table_size` vertices are tabled, and up to `table_limit` where that pays.

    A semidefinite bound that could not get far with the run's `most_work` is not begun.
    """

    table_size: int
    table_limit: int
    most_work: float = math.inf

    def method_for(self, record: Record, parents_method: Method | None) -> Method:
        """Asked before each step on a set. A new answer ends the branching of the last."""
        schedule = record.schedule
        if record.size <= self.table_size:
            return SubsetTable
        if schedule.successor and schedule.work > schedule.allowance:
            return schedule.successor
        if parents_method is SemidefiniteRelaxation and schedule.methods in ((), (Relaxation,)):
            return SemidefiniteRelaxation
        return schedule.methods[-1] if schedule.methods else Relaxation

    def begin(self, record: Record, method: Method, graph: SetGraph) -> None:
        """Note a set's new method, its successor, and the work after which that takes over."""
        record.schedule.methods += (method,)
        self._plan(record, graph, record.schedule.work, 1)

    def weigh_gap(self, record: Record, graph: SetGraph, cutoff: int) -> None:
        """The smaller the gap that its first LP leaves, the longer a set may go on with that.

        Without a tree the cutoff may be far above the optimum, so a large gap then means nothing.
        """
        bounds = record.bounds
        if record.schedule.methods == (Relaxation,):
            least = MOST_PATIENCE / 2 if bounds.tree is None else LEAST_PATIENCE
            patience = USUAL_GAP * bounds.lower / max(1, cutoff - bounds.lower)
            self._plan(record, graph, 0, min(max(patience, least), MOST_PATIENCE))

    def weigh_gain(self, record: Record, gain: int, gap: int) -> None:
        """The semidefinite bound makes sides dear, so it stays only if it closed part of a gap."""
        schedule = record.schedule
        if schedule.methods == (Relaxation, SemidefiniteRelaxation) and gain < LEAST_GAIN * gap:
            schedule.successor, schedule.allowance = schedule.successor or Relaxation, -1

    def leaves_to_parent(self, side: Record, parent: Record, parents_method: Method) -> bool:
        """A cold semidefinite bound is better spent on a parent of about the side's size.

        If so, the parent's LP ends here, and the side will start from the parent's new point.
        """
        plan = parent.schedule
        cold = side.schedule.methods[-1] is SemidefiniteRelaxation is not parents_method
        if not cold or parent.size**3 > 2 * side.size**3:
            return False
        if plan.successor is SemidefiniteRelaxation:
            plan.allowance = -1
        return plan.allowance < 0 or plan.methods[-1] is not parents_method

    def _plan(self, record: Record, graph: SetGraph, since: int, patience: float) -> None:
        schedule, n = record.schedule, record.size
        schedule.successor, schedule.allowance = None, math.inf
        if schedule.methods[-1] in (SubsetTable, TwinTable):
            return
        label = twins.twin_classes(*graph)
        waits: dict[Method, float] = {}
        if n <= self.table_limit:
            waits[SubsetTable] = TABLE_SHARE * (WORK_PER_SUBSET << n) * _share_unlike(label) ** 0.5
        if n > QUICK_SIZE:
            waits[TwinTable] = TABLE_SHARE * twins.expected_work(label)
        in_time = SEMIDEFINITE_WORK * n**3 < self.most_work
        if in_time and SEMIDEFINITE_SIZE <= n <= inequalities.MAX_VERTICES:
            sparsity = max(1, SPARSE_DEGREE * n / np.count_nonzero(graph.matrix))
            usual = min(SEMIDEFINITE_SHARE * SEMIDEFINITE_WORK * n**3, LONGEST_WAIT)
            if SemidefiniteRelaxation not in schedule.methods:
                wait = usual * patience * sparsity ** (n / SPARSE_SIZE)
                waits[SemidefiniteRelaxation] = wait + LEAST_WAIT * min(1, patience)
        if min(waits.values(), default=math.inf) < math.inf:
            schedule.successor = min(waits, key=waits.__getitem__)
            schedule.allowance = since + waits[schedule.successor]


def expected_work(method: Method, size: int) -> int:
    """Roughly, to tell whether a set is worth handing to a worker."""
    if method is SubsetTable:
        return WORK_PER_SUBSET << size
    return 10**6 + (1000 if method is SemidefiniteRelaxation else 100) * size**3


def _share_unlike(label: Ints) -> float:
    """Twins make subsets alike. The LP search meets one of each kind, and a table all of them."""
    return math.prod(2**size / (size + 1) for size in np.bincount(label).tolist())
