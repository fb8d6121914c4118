"""The LP as a bound on a run: how finely to group the witnesses, and when to stop.

Finer groups give a stronger LP, and slower rounds. The groups are the finest that leave time for
enough rounds, at the pace that has been measured.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from milp.bounds.quick import repulsion_floor
from milp.core.arrays import Flags, Ints
from milp.core.problem import Problem
from milp.core.tree import Layout
from milp.packing.groups import Groups, fewest_groups, grouped
from milp.packing.proof import walk_arrays
from milp.packing.relaxation import LAST_SWEEPS, STRAIGHT_ROUNDS, SWEEPS, Relaxation, Solution
from milp.runtime.run import Proof, Run
from milp.runtime.threads import Workers

# A bound on a problem of small components, and its proof, found within that many seconds.
GroupBounder = Callable[[Problem, float], tuple[int, Proof | None]]

# Seconds of one thread for each variable in a round, until that has been measured.
FIRST_PACE = 2e-7
# Groups are chosen to leave time for ROUNDS, and chosen again if that turns out to be too few.
ROUNDS, TOO_FEW_ROUNDS = 24, 8
# A variable takes 17 bytes, and about four terms.
MOST_VARIABLES = 40_000_000
FEWEST_GROUPS = 200
# Numbers of groups within this factor of each other do about as well.
LEEWAY = 1.3
# The bound on the groups themselves may take this share of the time.
GROUP_SHARE = 0.04
# Gains shrink, so all that are to come add up to about this many times the mean of the last WINDOW.
GAINS_TO_COME, WINDOW = 10, 5
# Cycles and concluding may add this factor to that.
DOUBT = 1.05
# Concluding adds a percent or so to the bound, which a run that is stopped early should have too.
CONCLUDE_EVERY = 20
# The share of the gap that those rounds must close: if something stronger can follow, and if not.
LEAST_GAIN, LAST_GAIN = 0.04, 0.002
# A round may take this much longer than the last did.
SAFETY = 1.2


class PackingBound:
    """Raises a run's bound, on all of its threads. A negative edge is charged at all vertices."""

    def __init__(self, run: Run, bound_groups: GroupBounder) -> None:
        self._run, self._bound_groups = run, bound_groups
        problem = run.problem
        self._problem = _with_edges(problem, problem.weights > 0)
        self._floor = repulsion_floor(run)
        self._pace = FIRST_PACE / run.options.threads
        self._relaxation: Relaxation | None = None
        self._inner: tuple[int, Proof | None] = 0, None
        # Only more groups than these can do better than what has been tried.
        self._exhausted = 0

    def is_affordable(self, seconds: float) -> bool:
        """Whether that time allows groups that are worth a try."""
        problem, most = self._problem, self._most_groups(seconds)
        if not problem.m or most < max(self._exhausted + 1, min(FEWEST_GROUPS, problem.n)):
            return False
        return most == problem.n or self._fewest_groups <= LEEWAY * most

    @cached_property
    def _fewest_groups(self) -> int:
        return fewest_groups(self._problem, Layout(self._run.parent), self._typical_z())

    def raise_until(self, end: float, hands_over: bool) -> None:
        """Returns early where the LP has converged, or will not better the run's bound.

        It gives up sooner if it `hands_over` to a stronger method.
        """
        run = self._run
        while not run.over and self.is_affordable(end - run.seconds):
            most = self._most_groups(end - run.seconds)
            current = self._relaxation
            if current is None or most > LEEWAY * len(current.groups.weight):
                groups = grouped(self._problem, Layout(run.parent), most, self._typical_z())
                if len(groups.weight) <= LEEWAY * self._exhausted:
                    return
                # Let go of the old one first, so that memory never holds both.
                self._relaxation = current = None
                self._relaxation = current = self._start(groups, end - run.seconds)
            if self._improve(current, end, hands_over):
                return
            self._relaxation = current = None

    def _most_groups(self, seconds: float) -> int:
        variables = min(seconds / ROUNDS / self._pace, MOST_VARIABLES)
        most = int(variables / max(self._problem.m, self._problem.n))
        # Pooling a few vertices would save little time, and cost the terms their simple form.
        return self._problem.n if LEEWAY * most > self._problem.n else most

    def _start(self, groups: Groups, seconds: float) -> Relaxation:
        run, problem = self._run, self._problem
        run.details["groups"] = len(groups.weight)
        inside = groups.of[problem.tails] == groups.of[problem.heads]
        self._inner = 0, None
        if inside.any():
            self._inner = self._bound_groups(_with_edges(problem, inside), GROUP_SHARE * seconds)
        return Relaxation(
            problem, groups, self._typical_z(), Workers(run.options.threads, run.halt)
        )

    def _typical_z(self) -> float:
        dearest = self._problem.total_vertex_weight * int(self._problem.weights.sum())
        return self._problem.cost(self._run.parent) / dearest

    def _improve(self, relaxation: Relaxation, end: float, hands_over: bool) -> bool:
        """Rounds until the end. False if they were given up, for other groups or for good."""
        run, groups = self._run, len(relaxation.groups.weight)
        rounds_left, concluded = math.inf, self._floor
        while rounds_left > 1:
            started = run.seconds
            relaxation.separate()
            self._report(relaxation)
            separated = run.seconds
            relaxation.ascend()
            if run.over:
                return True
            seconds, sweep = run.seconds - started + 1e-6, (run.seconds - separated) / SWEEPS
            # Concluding ends with an evaluation, which takes one thread about two sweeps' work.
            concluding = SAFETY * (LAST_SWEEPS + 2 * run.options.threads) * sweep + 0.05
            rounds_left = (end - concluding - run.seconds) / (SAFETY * seconds)
            self._pace = seconds / (self._problem.m * groups)
            # The first round says little, since it also has to get its memory.
            slow = len(relaxation.values) == 2 and rounds_left < TOO_FEW_ROUNDS
            if slow and self._most_groups(end - run.seconds) < groups:
                return False
            if self._is_hopeless(relaxation.values, rounds_left):
                self._exhausted = groups
                return False
            if len(relaxation.values) % CONCLUDE_EVERY == 0 and rounds_left > TOO_FEW_ROUNDS:
                # Only concluded values compare, since the rounds between start from more and fall.
                before, concluded = concluded, self._conclude(relaxation)
                can_refine = self._most_groups(end - run.seconds) > LEEWAY * groups
                least = LEAST_GAIN if can_refine or hands_over else LAST_GAIN
                if concluded - before < least * (run.cost - concluded):
                    self._exhausted = groups
                    return False
        self._conclude(relaxation)
        return True

    def _is_hopeless(self, values: list[int], rounds_left: float) -> bool:
        """Whether the early rounds show that the LP will not pass the run's bound."""
        if not STRAIGHT_ROUNDS + WINDOW < len(values) <= CONCLUDE_EVERY:
            return False
        gain = (values[-1] - values[-1 - WINDOW]) / WINDOW
        hoped = max(values) + max(gain, 0) * min(GAINS_TO_COME, rounds_left + WINDOW)
        return self._bound(int(DOUBT * hoped)) < self._run.bound

    def _conclude(self, relaxation: Relaxation) -> int:
        relaxation.conclude()
        self._report(relaxation)
        return self._bound(relaxation.best.value)

    def _bound(self, value: int) -> int:
        return self._floor + self._inner[0] + value

    def _report(self, relaxation: Relaxation) -> None:
        best, proof = relaxation.best, None
        if self._run.options.certify:
            parts = relaxation.problem, relaxation.groups, relaxation.capacities
            proof = partial(_proof, partial(walk_arrays, *parts), best, self._inner[1])
        if best.tiles:
            self._run.raise_bound(self._bound(best.value), proof)


def _with_edges(problem: Problem, kept: Flags) -> Problem:
    tails, heads, weights = problem.tails[kept], problem.heads[kept], problem.weights[kept]
    return replace(problem, tails=tails, heads=heads, weights=weights, offset=0)


def _proof(
    write: Callable[..., dict[str, Ints]], solution: Solution, inner: Proof | None
) -> tuple[str, dict[str, Ints]]:
    rule, inner_arrays = inner() if inner else ("edges", {})
    arrays = {f"inner.{name}": values for name, values in inner_arrays.items()}
    arrays["inner_rule"] = np.frombuffer(rule.encode(), np.int8)
    return "walks", write(solution.tiles) | arrays
