"""What a back end is asked, and how it answers."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.mip.model import Rows

POLL_SECONDS = 0.02
# How long a solver gets to hand over its last solution. Their own time limits are too soft to use.
WIND_UP_SECONDS = 0.25
# A floating-point solver is trusted to tell objectives apart that differ by one part in 2^34 of
# Σ|cost|. On near-ties, CBC first went wrong at 2^42 and HiGHS at 2^46: see docs/solvers.md.
TRUSTED_BITS = 34
# Far above the solvers' absolute tolerances, which are 1e-6 or less.
LEAST_MARGIN = 0.02


class Task(NamedTuple):
    """Minimize `costs @ x` over binary x. Only objectives up to `cutoff` are of interest.

    `tight` says that the rows were picked to make the LP bound close, and that many are slack.
    """

    costs: Ints
    rows: Rows
    cutoff: int
    threads: int
    seed: int
    tight: bool = False


class Listener(NamedTuple):
    """A back end reports as it goes, from any thread, and returns soon after `stopped()`.

    A bound b says that no solution has an objective below min(b, cutoff + 1). A search that ran to
    its end reports its optimum, or cutoff + 1 if it found nothing of interest.
    """

    solution: Callable[[Ints], None]
    bound: Callable[[int], None]
    stopped: Callable[[], bool]


class FloatObjective:
    """A task's objective for a floating-point solver, in a unit that the solver can resolve.

    Every claim of the solver is weakened by a margin of up to half that unit. For all but huge
    costs the unit is 1, and then nothing is lost, since objectives are integers.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        total = int(np.abs(task.costs).sum())
        self._unit = 1 << max(total.bit_length() - TRUSTED_BITS, 0)
        self.costs = task.costs / self._unit
        self._margin = max(total / self._unit / 2 ** (TRUSTED_BITS + 1), LEAST_MARGIN)
        self.cutoff = task.cutoff / self._unit + self._margin

    def bound_at_optimum(self, values: Ints) -> int:
        return int(self._task.costs @ values) - self._unit // 2

    def bound_so_far(self, bound: float, relative_error: float = 1e-7) -> int:
        bound = bound - self._margin - relative_error * abs(bound)
        return math.ceil(min(bound * self._unit, self._task.cutoff + 1))
