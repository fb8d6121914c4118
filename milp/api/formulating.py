"""`milp.formulate`: a model as a PuLP problem, to which users add rows of their own."""

from itertools import combinations
from typing import Any

import numpy as np
import pulp

from milp.api.exchange import result_of
from milp.api.solving import started_run
from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.options import Options
from milp.io import load
from milp.mip.backends.files import INTEGER_TOLERANCE
from milp.mip.pulp_problem import add_rows, pulp_problem
from milp.mip.standalone import Standalone
from milp.results.result import Result


def formulate(
    data: Any, model: str = "triplet", *, maximize: bool | None = None, **reading: Any
) -> "Formulated":
    """A model of anything that `milp.load` reads. Add rows, solve `problem`, then `decode()`."""
    return Formulated(load(data, maximize=maximize, **reading), model, maximize)


class Formulated:
    """`problem` is always minimized, and a tree's cost is `factor` times its objective."""

    def __init__(self, instance: Instance, model: str, maximize: bool | None) -> None:
        self._instance, self._name = instance, model
        self._run = started_run(instance, maximize, Options(threads=1))
        self._stated = stated = Standalone(self._run, model)
        self.names, self.factor = instance.names, stated.factor
        self.problem, x = pulp_problem(stated.formulation.names(), stated.costs, stated.rows())
        self.problem.objective += stated.constant
        self._variables = {variable.name: variable for variable in x}
        self._vertices = {name: vertex for vertex, name in enumerate(self.names)}
        self._joins: dict[tuple[int, int, int], pulp.LpAffineExpression] = {}

    def joins_first(self, a: Any, b: Any, c: Any) -> pulp.LpAffineExpression:
        """An expression that is 1 if the vertices a and b join before c does, and otherwise 0."""
        i, j, k = triple = [self._vertex(name) for name in (a, b, c)]
        if len(set(triple)) < 3:
            raise InputError(f"joins_first takes three different vertices, not {a}, {b} and {c}")
        key = min(i, j), max(i, j), k
        if key not in self._joins:
            self._define_joins(sorted(triple))
        return self._joins[key].copy()

    def decode(self) -> Result:
        """The verified tree of the solved problem. It meets every row on `joins_first`.

        A solution of the sparse model may be no tree. The rows that it breaks are then added, and
        the problem is solved again by the same solver, until it is one.
        """
        formulation = self._stated.formulation.with_pairs({key[:2] for key in self._joins})
        x = [self._variables.get(name) for name in formulation.names()]
        while rows := formulation.missing_rows(values := self._values(x)):
            add_rows(self.problem, x, (rows + self._stated.stronger_rows(values)).distinct())
            self.problem.solve(self.problem.solver)
        objective = self.factor * self.problem.objective.valueOrDefault()
        method, tree = f"{self._name}/decoded", formulation.decode(values)
        return result_of(self._instance, self._run, tree, method, objective)

    def _vertex(self, name: Any) -> int:
        if str(name) not in self._vertices:
            raise InputError(f"the graph has no vertex {name!r:.60}")
        return self._vertices[str(name)]

    def _define_joins(self, triple: list[int]) -> None:
        """A model may only promise that a join at 1 is true. With one of three at 1, all are."""
        keys = [(i, j, sum(triple) - i - j) for i, j in combinations(triple, 2)]
        for key in keys:
            join, rows = self._stated.formulation.joins_first(self._variable, *key)
            self._joins[key] = pulp.LpAffineExpression(join)
            for row in rows:
                self.problem.addConstraint(row)
        self.problem.addConstraint(pulp.lpSum(self._joins[key] for key in keys) == 1)

    def _variable(self, name: str) -> pulp.LpVariable:
        if name not in self._variables:
            self._variables[name] = self.problem.add_variable(name, cat=pulp.LpBinary)
        return self._variables[name]

    def _values(self, x: list[pulp.LpVariable | None]) -> Ints:
        """A variable that nothing mentions counts as 1, which in the sparse model asks nothing."""
        if self.problem.status == pulp.LpStatusInfeasible:
            raise InputError("no tree meets the rows of this problem")
        found = (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible)
        if self.problem.sol_status not in found or not self._is_solution():
            raise InputError("this problem has no solution yet: call problem.solve() first")
        values = [1 if v is None or v.varValue is None else v.varValue for v in x]
        return np.rint(values).astype(np.int64)

    def _is_solution(self) -> bool:
        """PuLP keeps its status when rows are added, and when a solver gives up."""
        rows = self.problem.constraints()
        values = (v.varValue or 0 for v in self._variables.values())
        return all(
            row.value() is not None and row.valid(INTEGER_TOLERANCE) for row in rows
        ) and all(abs(value - round(value)) <= INTEGER_TOLERANCE for value in values)
