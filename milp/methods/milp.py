"""An integer program on an outside solver, which is asked for a tree better than the best known."""

import math

import numpy as np

from milp.backends import DEFAULT_SOLVER, check_solver, worker
from milp.backends.task import Listener, Task
from milp.core.arrays import Flags, Ints
from milp.core.result import REAL_GAP
from milp.core.run import Run
from milp.formulations import DEFAULT_MODEL, formulate
from milp.formulations.base import Formulation, LeafFormulation
from milp.linear import Model
from milp.methods.strengthening import pair_rows


def solve(run: Run) -> None:
    solver = check_solver(run.options.solver or DEFAULT_SOLVER)
    name = run.options.model or DEFAULT_MODEL
    run.method = f"{name}/{solver}"
    formulation = formulate(name, run.problem)
    if run.options.warm_start:
        from milp.heuristics.anneal import quick_tree

        quick_tree(run)
    extra = None
    if isinstance(formulation, LeafFormulation) and len(extra := pair_rows(formulation)):
        # These rows often settle the matter with none of the model's many others.
        Closing(run, solver, formulation, formulation.loose_model().with_rows(extra)).ask()
        if run.over:
            return
    model = formulation.model()
    Closing(run, solver, formulation, model.with_rows(extra) if extra else model).close()
    if not run.over:
        run.stop("precision")


def goal(run: Run) -> int:
    """The bound to prove. With rounded weights, the gap that counts as optimal need not close."""
    if not run.units.error:
        return run.target
    allowed = math.floor(REAL_GAP / 2 * abs(run.cost) - 2 * run.units.error)
    return min(run.target, run.cost - allowed)


class Closing:
    """Solves a model again and again, while its answers are not what they seem.

    An answer may break a row that the model lacks, which is then added. Or it may be no better
    than the best tree, by less than the solver can tell, and is then cut off in exact terms.
    """

    def __init__(self, run: Run, solver: str, formulation: Formulation, model: Model) -> None:
        self.run, self.solver, self.formulation, self.model = run, solver, formulation, model
        self.free: Flags = np.ones(model.variables, bool)
        self.fixed: Ints = np.zeros(model.variables, np.int64)
        self._near_misses: list[Ints] = []
        run.details.update(variables=model.variables, rows=len(model.rows))

    def close(self) -> None:
        while not self.done and (answers := self.ask()) and not self.done:
            if not self._learn(answers[-1]):
                return

    @property
    def done(self) -> bool:
        return self.run.over or self.run.bound >= goal(self.run)

    def ask(self) -> list[Ints]:
        """One call of the solver. Its trees and bounds go to the run."""
        run, cutoff, answers = self.run, goal(self.run) - 1, []
        model = self.model.restricted(self.free, self.fixed)
        for values in self._near_misses:
            model = model.better_than(values[self.free])

        def on_solution(found: Ints) -> None:
            values = self.fixed.copy()
            values[self.free] = found[: self.free.sum()]
            answers.append(values)
            run.offer_tree(self.formulation.decode(values))

        def on_bound(bound: int) -> None:
            run.raise_bound(min(model.offset + bound, cutoff + 1), evidence="outside solver")

        options = run.options
        task = Task(model.costs, model.rows, cutoff - model.offset, options.threads, options.seed)
        worker.solve(self.solver, task, Listener(on_solution, on_bound, lambda: self.done))
        return answers

    def _learn(self, values: Ints) -> bool:
        """Whether there was a way to rule this answer out."""
        if self.model.objective(values) >= goal(self.run):
            self._near_misses.append(values)
            return True
        rows = self.formulation.missing_rows(values)
        self.model = self.model.with_rows(rows)
        self.run.details["rows"] = len(self.model.rows)
        return len(rows) > 0
