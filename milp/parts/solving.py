"""Sharing a run's time among the parts of its problem, and adding up what they find.

A part gets turns. Each is a run of its own, which begins where the part's last one ended. Small
parts go first, side by side, and the time that they leave passes on to the larger ones.
"""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from milp.core.arrays import Ints
from milp.core.options import Options
from milp.core.problem import Problem
from milp.core.progress import Evidence, StopReason
from milp.parts.division import Division
from milp.parts.groups import Groups, groups_of
from milp.runtime.run import Proof, Run
from milp.runtime.threads import side_by_side

Method = Callable[[Run], None]

POLL_SECONDS = 0.02
# A shorter turn would be over before it had found anything.
SHORTEST_TURN = 0.05
# A short first round gives every part a tree early. With no time limit, each is 4 times the last.
FIRST_ROUND_SHARE, LONGEST_FIRST_ROUND = 0.05, 60.0
# The most of the time that goes into putting the whole tree together.
ASSEMBLY_SHARE = 0.1
# Putting the parts together at the end takes at most this many times as long as dividing did.
CLOSING_FACTOR = 3
# Starting a turn takes about as long as this many vertices and edges add to it.
TURN_SIZE = 100
# Details that count something, and so add up.
COUNTS = ("sets", "nodes")


def solve_parts(run: Run, label: Ints, method: Method, groups: Groups | None = None) -> None:
    """Work on each part with `method`, until all are done or the run is over.

    `label` numbers the parts from 0, as `Division` describes. Without `groups`, it is for the
    problem's own vertices.
    """
    started = run.seconds
    division = Division(run.problem, groups or groups_of(run.problem), label, run.parent)
    run.closing_seconds += CLOSING_FACTOR * (run.seconds - started)
    _Rounds(run, division, method).solve()


class Turn(Run):
    """A run on one part, which ends with the run on the `whole` at the latest."""

    def __init__(self, whole: Run, problem: Problem, options: Options) -> None:
        self.whole = whole
        super().__init__(problem, whole.units, options)
        self.checkpoint, self.cluster = whole.checkpoint, whole.cluster

    @property
    def over(self) -> bool:
        if self.whole.over:
            self.stop(self.whole.stop_reason or "interrupted")
        return super().over


@dataclass(eq=False)
class _Part:
    """What the latest turn has found. `gain` is its bound less the trivial one."""

    number: int
    share: float
    parent: Ints | None = None
    cost: int = 0
    gain: int = 0
    evidence: Evidence = "exact arithmetic"
    proof: Proof | None = None
    rooted: bool = False
    ended: StopReason | None = None


def _parts_by_share(division: Division) -> list[_Part]:
    """Half of the time follows the parts' sizes, and half what they can change in the cost."""
    numbers = range(division.count)
    sizes = np.array([TURN_SIZE + division.size(part) for part in numbers])
    stakes = np.array([1.0 + division.stake(part) for part in numbers])
    shares = (sizes / sizes.sum() + stakes / stakes.sum()) / 2
    return sorted(map(_Part, numbers, shares.tolist()), key=lambda part: part.share)


class _Rounds:
    def __init__(self, run: Run, division: Division, method: Method) -> None:
        self._run, self._division, self._method = run, division, method
        self._end = run.options.time_limit - min(run.closing_seconds, run.seconds_left / 10)
        self._parts = _parts_by_share(division)
        self._lock = threading.Lock()
        self._turns: dict[_Part, tuple[Turn, int]] = {}
        self._new_trees: dict[int, Ints] = {}
        self._merges: dict[int, Ints] = {}
        self._largest_turn = 0.0
        self._trivial_to_user = run.units.bound_to_user(division.trivial_bound)

    def solve(self) -> None:
        run, finished = self._run, threading.Event()
        run.details["parts"] = len(self._parts)

        def work() -> None:
            try:
                self._work()
            finally:
                finished.set()

        side_by_side(run, [partial(self._watch, finished), work])
        reasons = {part.ended or "time_limit" for part in self._parts} - {"gap"}
        run.stop("time_limit" if "time_limit" in reasons else min(reasons, default="gap"))

    def _work(self) -> None:
        run, gap = self._run, self._run.options.gap
        length = min(FIRST_ROUND_SHARE * run.seconds_left, LONGEST_FIRST_ROUND)
        if length < SHORTEST_TURN * len(self._parts) and self._end < math.inf:
            length = math.inf
        while not run.over and run.seconds < self._end:
            if gap and all(part.ended for part in self._parts):
                # If costs differ in sign, the whole may be outside a gap that each part is in.
                gap = 0.0
                for part in self._parts:
                    part.ended = None if part.ended == "gap" else part.ended
            unfinished = [part for part in self._parts if not part.ended]
            if not unfinished:
                return
            self._round(unfinished, min(run.seconds + length, self._end), gap)
            length = 4 * length if self._end == math.inf else math.inf

    def _round(self, parts: list[_Part], end: float, gap: float) -> None:
        """Parts too small to keep all threads busy for long get one each."""
        now, total = self._run.seconds, sum(part.share for part in parts)
        threads = self._run.options.threads
        small = [part for part in parts if 2 * threads * part.share <= total]
        if small:
            share = sum(part.share for part in small) / total
            self._share(small, now + share * (end - now), min(threads, len(small)), gap)
        self._share(parts[len(small) :], end, 1, gap)

    def _share(self, parts: list[_Part], end: float, workers: int, gap: float) -> None:
        """Give each part a turn, as long as its share of the time that is left until `end`."""
        run = self._run
        queue = deque(sorted(parts, key=lambda part: part.parent is not None))
        waiting = sum(part.share for part in parts)

        def work() -> None:
            nonlocal waiting
            while not run.over and run.seconds < end:
                with self._lock:
                    if not queue:
                        return
                    part = queue.popleft()
                    wanted = workers * part.share
                    seconds = (end - run.seconds) * wanted / max(waiting, wanted)
                    waiting -= part.share
                if not queue and all(other.ended or other is part for other in self._parts):
                    seconds = self._end - run.seconds
                options = replace(
                    run.options,
                    time_limit=max(seconds, SHORTEST_TURN),
                    gap=gap,
                    threads=run.options.threads // workers,
                    start=None,
                )
                self._take_turn(part, options)

        side_by_side(run, [work] * workers)

    def _take_turn(self, part: _Part, options: Options) -> None:
        turn = Turn(self._run, self._division.problem(part.number), options)
        turn.part, trivial = (*self._run.part, part.number), turn.bound
        if part.parent is None:
            turn.offer_tree(self._division.start(part.number))
        else:
            turn.offer_tree(part.parent, part.cost)
            turn.raise_bound(trivial + part.gain, part.proof, part.evidence)
        with self._lock:
            self._turns[part] = turn, trivial
        try:
            self._method(turn)
        except MemoryError:
            turn.stop("memory_limit")
        turn.stop("time_limit" if turn.over else "finished")
        with self._lock:
            self._collect()
            del self._turns[part]
            self._take_details(part, turn)
        if turn.stop_reason != "time_limit":
            part.ended = turn.stop_reason
        if part.proof and not self._run.over:
            # A written proof is far smaller than the search that it comes from.
            written = part.proof()
            part.proof = lambda: written

    def _take_details(self, part: _Part, turn: Turn) -> None:
        """The largest part speaks for the whole, except in what adds up."""
        run, own = self._run, dict(turn.details)
        own.pop("parts", None)
        for key in own.keys() & COUNTS:
            run.details[key] = run.details.get(key, 0) + own.pop(key)
        root_bound = own.pop("root_bound", None)
        if root_bound is not None and not part.rooted:
            part.rooted = True
            so_far = run.details.get("root_bound", self._trivial_to_user)
            run.details["root_bound"] = so_far + (root_bound - turn.history[0].bound)
        if part.share >= self._largest_turn:
            self._largest_turn, run.method = part.share, turn.method
            run.details |= own
        else:
            run.details |= own | run.details

    def _collect(self) -> None:
        """Note what the turns under way have found."""
        for part, (turn, trivial) in self._turns.items():
            parent, part.cost, bound, part.evidence, proof = turn.snapshot()
            part.gain, part.proof = bound - trivial, proof if turn.options.certify else None
            if parent is not part.parent:
                part.parent = self._new_trees[part.number] = parent

    def _watch(self, finished: threading.Event) -> None:
        """End the turns on time, which their kernels cannot tell, and report to the whole."""
        run, due, was_over = self._run, 0.0, False
        while not finished.wait(POLL_SECONDS):
            with self._lock:
                late = [turn for turn, _ in self._turns.values() if turn.over]
            just_over, was_over = run.over and not was_over, run.over
            if run.seconds >= due or (just_over and late):
                started = run.seconds
                self._report()
                due = started + (run.seconds - started) / ASSEMBLY_SHARE
        self._report()

    def _report(self) -> None:
        run, division = self._run, self._division
        with self._lock:
            self._collect()
            trees, self._new_trees = self._new_trees, {}
            gain = sum(part.gain for part in self._parts)
            proofs = {part.number: part.proof for part in self._parts if part.proof}
            trusted = any(part.evidence == "outside solver" for part in self._parts)
        if trees:
            self._merges |= {part: division.merges(part, parent) for part, parent in trees.items()}
            run.offer_tree(division.whole_tree(list(self._merges.values())))
        run.raise_bound(
            division.trivial_bound + gain,
            partial(division.whole_proof, proofs) if run.options.certify else None,
            "outside solver" if trusted else "exact arithmetic",
        )
