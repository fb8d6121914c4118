"""When the search pauses to look for a better tree.

A better tree lowers every cutoff, and where no proof is in sight it is most of what the user gets.
So attempts grow rarer as they fail, but slowly while the gap is wide. They are timed by counted
work, which keeps a search on one thread repeatable.
"""

from collections.abc import Callable
from functools import partial

from milp.branching.dispatch import Local
from milp.runtime.run import Run

# The least work between attempts, per vertex squared: about four times an attempt's own.
WORK_BETWEEN = 40_000
# Each failure adds as much again, up to LONGEST_WAIT times. With a wide gap, each SLOWER do.
LONGEST_WAIT, SLOWER, WIDE_GAP = 10, 20, 0.01
BOUNDING_WAIT = 4
# A thread that has had nothing to do for this long makes an attempt.
IDLE_SECONDS = 0.02


class Annealing:
    """`anneal(seed)` makes one attempt to offer the run a better tree.

    Until the components have had their own bounding, which can use every core and often ends the
    search, the gap says little and attempts are rarer.
    """

    def __init__(self, run: Run, anneal: Callable[[int], None]) -> None:
        self._run, self._anneal = run, anneal
        self._attempts = self._failures = self._work_used = 0
        self._cost = run.cost

    def attempt_for_work(self, work: int, bounding: bool) -> Local | None:
        """An attempt, if the search's work so far has earned one."""
        run = self._run
        wide = run.cost - run.bound > WIDE_GAP * abs(run.cost)
        waits = 1 + self._failures // (SLOWER if wide else 1)
        waits = min(max(waits, BOUNDING_WAIT * bounding), LONGEST_WAIT)
        due = waits * WORK_BETWEEN * run.problem.n**2
        if work - self._work_used <= due:
            return None
        # One long subproblem can earn several attempts, which must not delay a near proof.
        self._work_used = self._work_used + due if wide else work
        return self._attempt()

    def attempt_for_idling(self, seconds: float, bounding: bool) -> Local | None:
        patience = IDLE_SECONDS * 2 ** min(self._failures, 5) if bounding else IDLE_SECONDS
        return self._attempt() if seconds >= patience else None

    def _attempt(self) -> Local:
        self._attempts += 1
        self._failures = 1 if self._run.cost < self._cost else self._failures + 1
        self._cost = self._run.cost
        return Local(partial(self._anneal, self._run.options.seed + self._attempts))
