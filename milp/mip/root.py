"""The LP of a whole problem, as the rows and reduced costs that an outside solver starts from."""

import numpy as np

from milp.core.arrays import Floats
from milp.core.problem import Problem
from milp.graphs.subgraph import subgraph_of
from milp.lp.dual import Inequalities, inequalities
from milp.lp.relaxation import Relaxation
from milp.runtime.run import Run


class RootRelaxation:
    """For every tree, scale × (cost − offset) = value + Σ multiplier × slack + reduced-cost terms.

    Those terms are `reduced[e, k]` where that is positive and z[e, k] is 1, and minus it where it
    is negative and z[e, k] is 0. The problem has an edge, and no negative weight.
    """

    def __init__(self, run: Run, problem: Problem, seconds: float) -> None:
        """Improve until the bound meets the run's target, or stalls, or that time has passed."""
        graph = subgraph_of(problem.matrix(), problem.vertex_weights)
        self._own_edge = graph.edge[problem.tails, problem.heads]
        self._problem_edge = np.argsort(self._own_edge)
        self._edge = self._problem_edge[graph.edge]
        self._relaxation = Relaxation(graph)
        end = run.seconds + seconds
        cutoff = run.target - problem.offset
        while self._relaxation.can_improve(cutoff):
            self._relaxation.improve(cutoff)
            if run.over or run.seconds > end:
                break
        dual = self._relaxation.lemma
        self.scale, self.value = dual.scale, dual.value
        self.bound = problem.offset + dual.bound
        self.reduced = dual.reduced_costs(graph)[self._own_edge]
        self.rows = inequalities(dual.rows, self._edge)
        self.z = self._relaxation.z[self._own_edge]
        self.multipliers = dual.rows.multiplier

    def violated_rows(self, z: Floats) -> Inequalities:
        """Rows that cut off the point z[e, k]. None is no proof that the point is a tree."""
        point = np.ascontiguousarray(z[self._problem_edge], np.float32)
        return inequalities(self._relaxation.violated_rows(point), self._edge)
