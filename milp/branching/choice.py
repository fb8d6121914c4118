"""Which bounding method a set gets.

The LP is strong on sparse and clustered graphs, and the table on random and regular ones. A table's
work is known beforehand, so the LP search gets a share of that, in the hope of needing less.
"""

import math
from typing import NamedTuple

from milp.branching.bounding import Method
from milp.branching.records import Record, SetGraph
from milp.branching.rules import rules_of
from milp.graphs.components import Components
from milp.lp.relaxation import Relaxation
from milp.subsets.table import WORK_PER_SUBSET, SubsetTable

# Past these, one round of a component's LP takes seconds and hundreds of megabytes.
MAX_VERTICES = 400
MAX_VARIABLES = 5_000_000
LP_SHARE = 0.4


def within_reach(components: Components) -> bool:
    variables = components.sizes * components.edge_counts
    return bool(components.sizes.max() <= MAX_VERTICES and variables.max() <= MAX_VARIABLES)


class Choice(NamedTuple):
    """Sets of up to `table_size` vertices are tabled, and up to `table_limit` where that pays."""

    table_size: int
    table_limit: int

    def method_for(self, record: Record, parents_method: Method | None) -> Method:
        """Asked before each step on a set. A new answer ends the branching of the last."""
        if record.size <= self.table_size or record.schedule.work > record.schedule.allowance:
            return SubsetTable
        return Relaxation

    def allowance(self, method: Method, graph: SetGraph) -> float:
        """The work on a set, its branching included, after which the method gives way."""
        n = len(graph.matrix)
        if method is SubsetTable:
            return -1
        if n > self.table_limit:
            return math.inf
        return LP_SHARE * (WORK_PER_SUBSET << n) * _share_unlike(graph) ** 0.5


def expected_work(method: Method, size: int) -> int:
    """Roughly, to tell whether a set is worth handing to a worker."""
    return WORK_PER_SUBSET << size if method is SubsetTable else 10**6 + 300 * size**3


def _share_unlike(graph: SetGraph) -> float:
    """Twins make subsets alike. The LP search meets one of each kind, and a table all of them."""
    rank, alike = [0] * len(graph.matrix), 1.0
    for v, twin in enumerate(rules_of(*graph, 0).twin.tolist()):
        rank[v] = 1 + (rank[twin] if twin >= 0 else 0)
        alike *= 2 * rank[v] / (rank[v] + 1)
    return alike
