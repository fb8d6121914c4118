"""Asking an outside solver for a better tree, until it says that there is none."""

import math

import numpy as np

from milp.core.arrays import Flags, Ints
from milp.core.progress import REAL_GAP
from milp.mip.backends import worker
from milp.mip.backends.task import Listener, Task
from milp.mip.formulations.base import Formulation
from milp.mip.model import Model
from milp.mip.strengthening import Root
from milp.runtime.run import Run


def goal(run: Run) -> int:
    """The bound to prove. With rounded weights, the gap that counts as optimal need not close."""
    if not run.units.error:
        return run.target
    allowed = math.floor(REAL_GAP / 2 * abs(run.cost) - 2 * run.units.error)
    return min(run.target, run.cost - allowed)


def is_done(run: Run) -> bool:
    return run.over or run.bound >= goal(run)


class Closing:
    """Solves a model again and again, while the answers are not what they seem.

    An answer may break a row that the model lacks, which is then added. Or it may be no better
    than the best tree, by less than the solver can tell, and is then cut off in exact terms.
    """

    def __init__(
        self,
        run: Run,
        solver: str,
        formulation: Formulation,
        model: Model,
        root: Root | None = None,
    ) -> None:
        self._run, self._solver, self._formulation = run, solver, formulation
        self._model, self._root = model, root
        self._near_misses: list[Ints] = []
        run.details.update(variables=model.variables, rows=len(model.rows))

    def close(self) -> None:
        while not is_done(self._run):
            answers = self.ask()
            if is_done(self._run) or not self._rule_out(answers):
                return

    def ask(self, seconds: float = math.inf) -> list[Ints]:
        """One call of the solver, whose trees and bounds go to the run. Returns its solutions."""
        run, answers = self._run, []
        cutoff, end = goal(run) - 1, run.seconds + seconds
        free, fixed = self._fixed(cutoff)
        model = self._model
        for values in self._near_misses:
            model = model.better_than(values)
        added = (0, model.variables - len(free))
        model = model.restricted(np.pad(free, added, constant_values=True), np.pad(fixed, added))

        def on_solution(found: Ints) -> None:
            values = fixed.copy()
            values[free] = found[: free.sum()]
            answers.append(values)
            run.offer_tree(self._formulation.decode(values))

        def on_bound(bound: int) -> None:
            run.raise_bound(min(model.offset + bound, cutoff + 1), evidence="outside solver")

        threads, seed = run.options.threads, run.options.seed
        task = Task(model.costs, model.rows, cutoff - model.offset, threads, seed, bool(self._root))
        listener = Listener(on_solution, on_bound, lambda: is_done(run) or run.seconds > end)
        worker.solve(self._solver, task, listener)
        return answers

    def _fixed(self, cutoff: int) -> tuple[Flags, Ints]:
        if self._root:
            # Where the LP leaves no room at all, the solver still gets a model to decide on.
            return self._root.fixed(max(cutoff, self._root.bound))
        return np.ones(self._model.variables, bool), np.zeros(self._model.variables, np.int64)

    def _rule_out(self, answers: list[Ints]) -> bool:
        """Whether the solver's best answer cannot come back."""
        if not answers:
            return False
        for values in answers:
            if not self._model.rows.violated_by(values).any():
                rows = self._root.violated_rows(values) if self._root else None
                self._model = self._model.with_rows(rows or self._formulation.missing_rows(values))
        self._run.details["rows"] = len(self._model.rows)
        best = min(answers, key=self._model.objective)
        near_miss = self._model.objective(best) >= goal(self._run)
        if near_miss:
            self._near_misses.append(best)
        return near_miss or bool(self._model.rows.violated_by(best).any())
