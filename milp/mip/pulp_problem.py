"""The neutral model in PuLP's terms."""

from collections.abc import Sequence

import pulp

from milp.mip.model import Constraints


def pulp_problem(
    names: Sequence[str], costs: Sequence[float], rows: Constraints
) -> tuple[pulp.LpProblem, list[pulp.LpVariable]]:
    problem = pulp.LpProblem("hcmilp", pulp.LpMinimize)
    x = [problem.add_variable(name, cat=pulp.LpBinary) for name in names]
    problem.setObjective(pulp.LpAffineExpression(zip(x, costs, strict=True)))
    add_rows(problem, x, rows)
    return problem, x


def add_rows(problem: pulp.LpProblem, x: Sequence[pulp.LpVariable], rows: Constraints) -> None:
    for columns, factors, side, equal in rows.listed():
        terms = pulp.LpAffineExpression(zip(map(x.__getitem__, columns), factors, strict=True))
        sense = pulp.LpConstraintEQ if equal else pulp.LpConstraintGE
        problem.addConstraint(pulp.LpConstraint(terms, sense, rhs=side))
