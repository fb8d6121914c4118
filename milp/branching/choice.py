"""Which bounding method a set gets.

The LP is cheap, and strong on sparse and clustered graphs. The semidefinite bound is stronger and
dearer, and a table is exact. The work of those two is known beforehand, so the method before each
gets a share of that, in the hope of needing less. Sides keep their parent's semidefinite bound.
"""

import math
from typing import NamedTuple

import numpy as np

from milp.branching.bounding import Method
from milp.branching.records import Record, SetGraph
from milp.branching.rules import rules_of
from milp.graphs.components import Components
from milp.lp.relaxation import Relaxation
from milp.sdp import inequalities
from milp.sdp.relaxation import SemidefiniteRelaxation
from milp.subsets.table import WORK_PER_SUBSET, SubsetTable

# Past these, one round of a component's LP takes seconds and hundreds of megabytes.
MAX_VERTICES = 400
MAX_VARIABLES = 5_000_000
# The shares of a table's and of a semidefinite bound's work that the method before may spend.
TABLE_SHARE, SEMIDEFINITE_SHARE = 0.4, 0.3
# From cold, the semidefinite bound takes this work times n³. From this size on, a table takes more.
SEMIDEFINITE_WORK, SEMIDEFINITE_SIZE = 8000, 22
# Below this mean degree it is slower to converge and adds less, so the LP gets longer.
SPARSE_DEGREE = 6
LEAST_GAIN = 0.1


def within_reach(components: Components) -> bool:
    variables = components.sizes * components.edge_counts
    return bool(components.sizes.max() <= MAX_VERTICES and variables.max() <= MAX_VARIABLES)


class Choice(NamedTuple):
    """Sets of up to `table_size` vertices are tabled, and up to `table_limit` where that pays."""

    table_size: int
    table_limit: int

    def method_for(self, record: Record, parents_method: Method | None) -> Method:
        """Asked before each step on a set. A new answer ends the branching of the last."""
        schedule = record.schedule
        if record.size <= self.table_size or SubsetTable in schedule.methods:
            return SubsetTable
        untried = SemidefiniteRelaxation not in schedule.methods
        if untried and parents_method is SemidefiniteRelaxation:
            return SemidefiniteRelaxation
        if schedule.work <= schedule.allowance:
            return schedule.methods[-1] if schedule.methods else Relaxation
        if untried and _suits_semidefinite(record.size):
            return SemidefiniteRelaxation
        return SubsetTable if record.size <= self.table_limit else Relaxation

    def begin(self, record: Record, method: Method, graph: SetGraph) -> None:
        """Note the set's method, and the work, branching included, after which that gives way."""
        schedule, n = record.schedule, record.size
        if schedule.methods[-1:] == (method,):
            return
        schedule.methods += (method,)
        rivals = [math.inf]
        if method is not SubsetTable and n <= self.table_limit:
            rivals.append(TABLE_SHARE * (WORK_PER_SUBSET << n) * _share_unlike(graph) ** 0.5)
        if SemidefiniteRelaxation not in schedule.methods and _suits_semidefinite(n):
            sparsity = max(1, SPARSE_DEGREE * n / np.count_nonzero(graph.matrix))
            rivals.append(SEMIDEFINITE_SHARE * SEMIDEFINITE_WORK * n**3 * sparsity**3)
        schedule.allowance = schedule.work + min(rivals)

    def review(self, record: Record, gain: int, gap: int) -> None:
        """The semidefinite bound makes sides dear, so it stays only if it closed part of a gap."""
        methods = record.schedule.methods
        if methods[-2:] == (Relaxation, SemidefiniteRelaxation) and gain < LEAST_GAIN * gap:
            record.schedule.allowance = -1


def _suits_semidefinite(size: int) -> bool:
    return SEMIDEFINITE_SIZE <= size <= inequalities.MAX_VERTICES


def expected_work(method: Method, size: int) -> int:
    """Roughly, to tell whether a set is worth handing to a worker."""
    if method is SubsetTable:
        return WORK_PER_SUBSET << size
    return 10**6 + (300 if method is Relaxation else 1000) * size**3


def _share_unlike(graph: SetGraph) -> float:
    """Twins make subsets alike. The LP search meets one of each kind, and a table all of them."""
    rank, alike = [0] * len(graph.matrix), 1.0
    for v, twin in enumerate(rules_of(*graph, 0).twin.tolist()):
        rank[v] = 1 + (rank[twin] if twin >= 0 else 0)
        alike *= 2 * rank[v] / (rank[v] + 1)
    return alike
