"""A model for somebody else's solver: in the user's units, with the clusters that they require."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from milp.core.arrays import Ints
from milp.mip.formulations import formulate
from milp.mip.model import Constraints
from milp.mip.strengthening import Root, root_of
from milp.runtime.run import Run

# Solvers' tolerances are absolute, so costs are moved into this range by a power of ten.
LARGEST_COST_RANGE = 1e-2, 1e9
# The most time that goes into the rows of a sparse model.
ROOT_SECONDS = 20


class Standalone:
    """A tree's cost is `factor` × (`constant` + `costs` @ x), and that objective is minimized."""

    def __init__(self, run: Run, name: str) -> None:
        self._run, self._base = run, formulate(name, run.problem)
        self.formulation = self._base.with_required_pairs()
        self.model = self.formulation.model().with_rows(self.formulation.required_rows())
        factor = _factor(run) * (1 if run.units.unit > 0 else -1)
        unit = run.units.unit / factor
        self.factor = _plain(factor)
        self.costs = [_plain(unit * cost) for cost in self.model.costs.tolist()]
        self.constant = _plain(unit * self.model.offset)

    def rows(self) -> Constraints:
        """The model's own, and for a relaxation those that carry its LP bound."""
        if not self._root:
            return self.model.rows
        return self.model.rows + self._root.wider_rows().widened(self.model.variables)

    def stronger_rows(self, values: Ints) -> Constraints:
        """Rows of the LP that cut off a solution of a relaxation."""
        if not self._root:
            return Constraints.none(len(values))
        return self._root.violated_rows(values[: self._root.variables]).widened(len(values))

    @cached_property
    def _root(self) -> Root | None:
        return root_of(self._run, self._base, ROOT_SECONDS)


def _factor(run: Run) -> Fraction:
    problem = run.problem
    heaviest = int(np.abs(problem.weights).max(initial=0)) * int(problem.vertex_weights.max())
    largest = float(abs(run.units.unit) * heaviest) or 1
    if LARGEST_COST_RANGE[0] <= largest <= LARGEST_COST_RANGE[1]:
        return Fraction(1)
    return Fraction(10) ** (math.floor(math.log10(largest)) - 3)


def _plain(number: Fraction) -> float:
    return int(number) if number.denominator == 1 else float(number)
