"""Asking an outside solver for a better tree, until it says that there is none."""

import math

import numpy as np

from milp.core.arrays import Flags, Ints
from milp.core.progress import REAL_GAP
from milp.mip.backends.running import Solver
from milp.mip.backends.task import Listener, Task
from milp.mip.formulations.base import Formulation
from milp.mip.model import Model
from milp.mip.strengthening import Root
from milp.runtime.run import Run


def wanted_bound(run: Run) -> int:
    """The bound to prove. With rounded weights, the gap that counts as optimal need not close."""
    if not run.units.error:
        return run.target
    allowed = math.floor(REAL_GAP / 2 * abs(run.cost) - 2 * run.units.error)
    return min(run.target, run.cost - allowed)


def is_done(run: Run) -> bool:
    return run.over or run.bound >= wanted_bound(run)


class CuttingPlaneLoop:
    """Solves a model again and again, while the answers are not what they seem.

    An answer may break a row that the model lacks, which is then added. Or it may be no better
    than the best tree, by less than the solver can tell, and is then cut off in exact terms.
    The run's `details` get the model's size, the nodes of all calls, and the best bound from
    before the solver first branched.
    """

    def __init__(self, run: Run, solver: Solver, formulation: Formulation) -> None:
        self._run, self._solver, self._formulation = run, solver, formulation
        self._root: Root | None = None
        self._root_bound, self._has_branched = run.bound, False
        self._near_misses: list[Ints] = []

    def try_once(self, model: Model, seconds: float) -> None:
        self._ask(model, seconds)

    def close(self, model: Model, root: Root | None = None) -> None:
        self._root, self._has_branched = root, False
        self._note_size(model)
        while not is_done(self._run):
            answers = self._ask(model)
            if is_done(self._run) or not answers:
                return
            model = self._with_missing_rows(model, answers)
            best = min(answers, key=model.objective)
            if model.objective(best) >= wanted_bound(self._run) and not any(self._solver.leeway):
                self._near_misses.append(best)
            elif not model.rows.violated_by(best).any():
                return

    def note_root_bound(self, bound: int) -> None:
        self._root_bound = max(self._root_bound, bound)
        self._run.details["root_bound"] = self._run.units.bound_to_user(self._root_bound)

    def _ask(self, model: Model, seconds: float = math.inf) -> list[Ints]:
        """One call of the solver, whose trees and bounds go to the run.

        Returns its solutions, if it ran to its end.
        """
        run, answers, earlier_nodes = self._run, [], self._run.details["nodes"]
        self._note_size(model)
        cutoff, end = wanted_bound(run) - 1, run.seconds + seconds
        free, fixed = self._fixed(model, cutoff)
        for values in self._near_misses:
            model = model.better_than(values)
        added = (0, model.variables - len(free))
        model = model.restricted(np.pad(free, added, constant_values=True), np.pad(fixed, added))

        def stopped() -> bool:
            return is_done(run) or run.seconds > end

        def on_solution(found: Ints) -> None:
            values = fixed.copy()
            values[free] = found[: free.sum()]
            answers.append(values)
            run.offer_tree(self._formulation.decode(values))

        def on_bound(bound: int, at_root: bool) -> None:
            # A solver that was told to stop may take an unfinished search for a finished one.
            if not stopped():
                if at_root and not self._has_branched:
                    self.note_root_bound(min(bound, run.cost))
                run.raise_bound(bound, evidence="outside solver")

        def on_nodes(nodes: int) -> None:
            run.details["nodes"] = max(run.details["nodes"], earlier_nodes + nodes)

        listener = Listener(on_solution, on_bound, on_nodes, stopped)
        finished = self._solver.solve(self._task(model, cutoff), listener)
        self._has_branched |= run.details["nodes"] > earlier_nodes + 1
        return answers if finished else []

    def _task(self, model: Model, cutoff: int) -> Task:
        options = self._run.options
        # Near misses can leave no solution at all, which proves something only with a cutoff.
        unaided = options.plain and not self._near_misses
        lazy = unaided and self._formulation.relaxation
        return Task(
            model=model,
            cutoff=None if unaided else cutoff,
            threads=options.threads,
            seed=options.seed,
            plain=options.plain,
            tight=self._root is not None,
            parameters=self._solver.parameters,
            leeway=self._solver.leeway,
            log=options.log is not None,
            missing_rows=self._formulation.missing_rows if lazy else None,
        )

    def _fixed(self, model: Model, cutoff: int) -> tuple[Flags, Ints]:
        if self._root:
            # Where the LP leaves no room at all, the solver still gets a model to decide on.
            return self._root.fixed(max(cutoff, self._root.bound))
        return np.ones(model.variables, bool), np.zeros(model.variables, np.int64)

    def _with_missing_rows(self, model: Model, answers: list[Ints]) -> Model:
        for values in answers:
            if not model.rows.violated_by(values).any():
                rows = self._root.violated_rows(values) if self._root else None
                model = model.with_rows(rows or self._formulation.missing_rows(values))
        return model

    def _note_size(self, model: Model) -> None:
        self._run.details.update(variables=model.variables, rows=len(model.rows))
