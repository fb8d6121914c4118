"""Small problems whose negative weights cannot be shifted away, by the plain recurrence.

The shift grows with the cube of the vertex weights, so heavy or real ones leave it no room.
"""

from milp.core.problem import Problem
from milp.core.rounding import UNSHIFTED_ORDER
from milp.runtime.run import Run


def is_for(problem: Problem) -> bool:
    return problem.n <= UNSHIFTED_ORDER and not problem.can_shift


def solve(run: Run) -> None:
    from milp.subsets.recurrence import optimal_tree

    problem = run.problem
    cost, parent = optimal_tree(problem.matrix(), problem.vertex_weights)
    run.offer_tree(parent, problem.offset + cost)
    run.raise_bound(problem.offset + cost, lambda: ("recurrence", {}))
