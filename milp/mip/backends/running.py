"""Running a back end where it can be stopped in time, and where its failure harms nothing else."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from milp.core.errors import SolverError
from milp.core.options import Options
from milp.mip.backends import DEFAULT_SOLVER, backend_named
from milp.mip.backends.parameters import checked
from milp.mip.backends.task import WIND_UP_SECONDS, Listener, Task
from milp.runtime.worker import Channel, TaskFailed, Worker

# Up to this many variables and entries, solvers answer a request to stop within moments, and a
# fresh process would cost more than the solve.
SMALL_TASK = 10_000
# How the system ends a process when memory runs out.
_KILLED = -9


class Solver:
    """The solver that a run's options name, with the user's parameters. See `opened_solver`."""

    def __init__(self, options: Options, worker: Worker) -> None:
        self.name = options.solver or DEFAULT_SOLVER
        self.parameters, self.leeway = checked(self.name, options.solver_parameters)
        self._worker = worker

    def solve(self, task: Task, listener: Listener) -> bool:
        """Whether the search ran to its end. Raises SolverError or MemoryError."""
        model, rows = task.model, task.model.rows
        # Solvers disagree on what a model without variables, or a row without entries, means.
        least = model.objective(model.costs < 0)
        hopeless = np.any(rows.matrix.maximum(0).sum(axis=1) < rows.sides)
        if task.cutoff is not None and (hopeless or task.cutoff < least):
            listener.bound(task.cutoff + 1, True)
            return True
        if not model.variables:
            listener.solution(model.costs)
            listener.bound(least, True)
            return True
        # A user's parameters could make a solver print, or keep it from stopping.
        if rows.matrix.nnz + model.variables <= SMALL_TASK and not (task.log or task.parameters):
            return _attempt(self.name, task, listener)
        return self._solve_in_child(task, listener)

    def _solve_in_child(self, task: Task, listener: Listener) -> bool:
        try:
            finished = self._worker.call(
                partial(_relay, self.name, task),
                progress=lambda report: getattr(listener, report[0])(*report[1:]),
                stopped=listener.stopped,
                patience=WIND_UP_SECONDS,
            )
        except TaskFailed as failure:
            if listener.stopped():
                return False
            if self._worker.process and self._worker.process.returncode == _KILLED:
                raise MemoryError from None
            raise SolverError(str(failure)) from None
        return bool(finished)


@contextmanager
def opened_solver(options: Options) -> Iterator[Solver]:
    """Within the block, calls of the solver share one child process, which prints to the log."""
    with ExitStack() as stack:
        log: Any = subprocess.DEVNULL
        if options.log is not None:
            log = stack.enter_context(Path(options.log).open("ab"))
        yield Solver(options, stack.enter_context(closing(Worker(stderr=log))))


def _relay(solver: str, task: Task, channel: Channel) -> bool:
    """The child's side."""

    def sender(kind: str) -> Any:
        return lambda *arguments: channel.progress((kind, *arguments))

    listener = Listener(sender("solution"), sender("bound"), sender("nodes"), channel.stop.is_set)
    return _attempt(solver, task, listener)


def _attempt(solver: str, task: Task, listener: Listener) -> bool:
    try:
        return backend_named(solver).solve(task, listener)
    except (MemoryError, SolverError):
        raise
    except Exception as error:  # each library has classes of its own, or uses this one
        raise SolverError(str(error) or type(error).__name__) from None
