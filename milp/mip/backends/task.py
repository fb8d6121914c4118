"""What a back end is asked, and how it answers."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from milp.core.arrays import Ints
from milp.core.errors import SolverError
from milp.mip.backends.parameters import Leeway, Parameter, Roles
from milp.mip.model import Constraints, ListedRow, Model

POLL_SECONDS = 0.02
# How long a solver gets to hand over its last solution. Their own time limits are too soft to use.
WIND_UP_SECONDS = 0.5
# Far above the solvers' absolute tolerances, which are 1e-6 or less.
LEAST_MARGIN = 0.02


class Task(NamedTuple):
    """Solve the model. If there is a `cutoff`, only objectives up to it are of interest.

    A `plain` task leaves the solver on its defaults. `tight` says that the rows were picked to make
    the LP bound close, and that many are slack. The user's `parameters` override all others.
    With `log`, the solver prints its log. A solver with lazy rows asks `missing_rows`, if given,
    about each solution; other solvers pass it over.
    """

    model: Model
    cutoff: int | None
    threads: int
    seed: int
    plain: bool
    tight: bool
    parameters: Mapping[str, Any]
    leeway: Leeway
    log: bool
    missing_rows: Callable[[Ints], Constraints] | None

    def lazy_rows(self, point: ArrayLike) -> list[ListedRow]:
        """Rows that cut off an integer point of the solver's."""
        if self.missing_rows is None:
            return []
        return list(self.missing_rows(np.rint(point).astype(np.int64)).listed())


class Listener(NamedTuple):
    """Hears from a solver as it goes, on any thread.

    `bound(b, at_root)` says that no solution has an objective below b, and whether the solver has
    yet to branch. `nodes` gets the solver's own count so far.
    """

    solution: Callable[[Ints], None]
    bound: Callable[[int, bool], None]
    nodes: Callable[[int], None]
    stopped: Callable[[], bool]


class Backend(Protocol):
    """The module of one solver."""

    ROLES: Roles

    def parameter(self, key: str, text: str) -> Parameter:
        """Raises KeyError if the solver has no such option, and ValueError for a bad value."""

    def solve(self, task: Task, listener: Listener) -> bool:
        """Whether the search ran to its end. Returns soon after `listener.stopped()`."""


class Objective:
    """A task's objective as a solver gets it, and the solver's claims in the task's terms again.

    A solver is trusted to tell objectives apart that differ by one part in 2^bits of Σ|cost|: see
    docs/solvers.md. Larger costs are divided by a unit, and every claim is weakened by a margin of
    up to half that unit. Otherwise nothing is lost, since objectives are integers.
    """

    def __init__(self, task: Task, listener: Listener, bits: int) -> None:
        self._task, self._listener, model = task, listener, task.model
        total = int(np.abs(model.costs).sum())
        self._unit = 1 << max(total.bit_length() - bits, 0)
        self._margin = max(total / self._unit / 2 ** (bits + 1), LEAST_MARGIN)
        self._best = math.inf if task.cutoff is None else task.cutoff + 1
        self.costs = model.costs / self._unit
        # With the constant, the solver's log and gap speak of costs. It must not cost precision.
        self.constant = model.offset if total + abs(model.offset) < 2 ** min(bits, 24) else 0
        self._hidden = model.offset - self.constant
        self.cutoff: float | None = None
        if task.cutoff is not None:
            self.cutoff = (task.cutoff - self._hidden) / self._unit + self._margin

    def found(self, point: ArrayLike) -> int:
        """Report a solution. Returns its exact objective."""
        values = np.rint(point).astype(np.int64)
        objective = self._task.model.objective(values)
        self._best = min(self._best, objective)
        self._listener.solution(values)
        return objective

    def progress(self, bound: float, nodes: int, relative_error: float = 1e-7) -> None:
        """Report the solver's own bound, which may be infinite, and its nodes."""
        self._listener.nodes(nodes)
        # Solvers write "no bound" as 1e20 or more.
        if abs(bound) < 1e19:
            bound = bound - self._margin - relative_error * abs(bound)
            self.claim(self._hidden + math.ceil(bound * self._unit), nodes <= 1)

    def finished(self, optimum: ArrayLike | None, nodes: int) -> bool:
        """Report a search that ran to its end. None: it found nothing of interest."""
        self._listener.nodes(nodes)
        if optimum is not None:
            self.claim(self.found(optimum) - self._unit // 2, nodes <= 1)
        elif self._task.cutoff is not None:
            self.claim(self._task.cutoff + 1, nodes <= 1)
        elif not (self._listener.stopped() or any(self._task.leeway)):
            raise SolverError("it found no solution, although every tree is one")
        return True

    def claim(self, bound: int, at_root: bool) -> None:
        """No bound passes the best objective, less the leeway that the user's options gave."""
        relative, absolute = self._task.leeway
        if absolute == math.inf or relative >= 1:
            return
        if self._best < math.inf:
            # Some solvers divide by the bound, which is the larger in size if both are negative.
            seen = self._best - self._hidden
            share = relative if seen > 0 else relative / (1 - relative)
            room = max(absolute * self._unit, share * max(abs(seen), 1))
            bound = min(bound, int(self._best) - math.floor(min(room, 2**62)))
        self._listener.bound(bound, at_root)


def echo(line: str) -> None:
    """Print a line of a solver's log. A full disk must not end the solve."""
    with suppress(OSError):
        print(line, flush=True)
