"""The LP of a whole problem, as the rows and reduced costs that an outside solver starts from."""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.problem import Problem
from milp.lp.relaxation import Relaxation
from milp.lp.rows import DETOUR, LEAST, Rows, dual_value, unpack
from milp.lp.subgraph import subgraph_of
from milp.runtime.run import Run


class Inequalities(NamedTuple):
    """Row r says Σ coefficient × z[column] ≥ least[r], over the entries start[r]:start[r + 1].

    Column e·n + k is 1 if k lies under the ancestor of the problem's edge e, as the ends of e do.
    A column may come twice in a row.
    """

    start: Ints
    column: Ints
    coefficient: Ints
    least: Ints


class RootRelaxation:
    """For every tree, scale × (cost − offset) = value + Σ multiplier × slack + reduced-cost terms.

    Those terms are `reduced[e, k]` where that is positive and z[e, k] is 1, and minus it where it
    is negative and z[e, k] is 0. The problem has an edge, and no negative weight.
    """

    def __init__(self, run: Run, problem: Problem, seconds: float) -> None:
        """Improve until the bound meets the run's target, or stalls, or that time has passed."""
        self._graph = graph = subgraph_of(problem.matrix())
        self._own_edge = graph.edge[problem.tails, problem.heads]
        self._problem_edge = np.argsort(self._own_edge)
        self._relaxation = Relaxation(graph)
        end = run.seconds + seconds
        for _ in self._relaxation.improve(run.target - problem.offset):
            if run.over or run.seconds > end:
                break
        dual = self._relaxation.best
        reduced = np.empty((problem.m, problem.n), np.int64)
        self.scale, self.value = dual.scale, dual_value(graph, dual.rows, dual.scale, reduced)
        self.bound = problem.offset + dual.bound
        self.reduced = reduced[self._own_edge]
        self.rows = self._inequalities(dual.rows)
        self.z = self._relaxation.z[self._own_edge]
        self.multipliers = dual.rows.multiplier

    def violated_rows(self, z: Floats) -> Inequalities:
        """Rows that cut off the point z[e, k]. None is no proof that the point is a tree."""
        point = np.ascontiguousarray(z[self._problem_edge], np.float32)
        return self._inequalities(self._relaxation.violated_rows(point))

    def _inequalities(self, rows: Rows) -> Inequalities:
        a, b, k = unpack(rows.term)
        column = self._problem_edge[self._graph.edge[a, b]] * len(self._graph.edge) + k
        coefficient = np.ones(len(column), np.int64)
        coefficient[rows.start[:-1][rows.kind == DETOUR]] = -1
        return Inequalities(rows.start, column, coefficient, np.array(LEAST)[rows.kind])
