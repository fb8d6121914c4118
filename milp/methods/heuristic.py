"""The anytime method for graphs of any size: a good tree by annealing, and a bound beside it.

The tree stops improving long before the bound does. So annealing goes on only while it gains, and
the LP gets the rest of the time. Where the LP is too large, or has converged, flows and annealing
share it.
"""

from dataclasses import replace
from functools import partial

from milp.bounds.quick import QuickBounds
from milp.branching import exact
from milp.core.problem import Problem
from milp.graphs.adjacency import adjacency
from milp.graphs.components import Components
from milp.local_search.anneal import keep_improving
from milp.local_search.restarts import try_other_starts
from milp.local_search.starts import offer_cuts, offer_linkage
from milp.packing.bound import PackingBound
from milp.parts.solving import Turn
from milp.runtime.run import Proof, Run
from milp.runtime.threads import side_by_side
from milp.sdp.spectral import expected_seconds, raise_spectral_bound
from milp.subsets import table

# A time limit of more than LONG_LIMIT spans is worked through in spans, for a good answer early on.
FIRST_SPAN, SPAN_GROWTH, LONG_LIMIT = 60.0, 16, 4
# The most of the time, up to a long limit, that goes into trying other starts.
RESTART_SHARE = 0.13
# Each stage of annealing: its share of a span, and what the stage before must have gained.
STAGES = ((0.015, 0.0), (0.035, 0.0), (0.08, 0.0001), (0.17, 0.0015))
# The LP can count on about this share of a span.
LP_SHARE = 0.8
# Beside annealing, the quick bounds get this share of all threads' time, and of one at most.
BOUND_SHARE, MOST_OF_A_THREAD = 0.45, 0.9
# Below this order the annealer does as well from linkage alone, unless weights are negative.
CUT_ORDER = 500
# The spectral bound is ahead of the triples' where vertices have this many edges on average.
SPECTRAL_DEGREE = 10


def solve(run: Run) -> None:
    run.method = "heuristic"
    if run.over or not run.problem.m:
        return
    anytime, span = Anytime(run), FIRST_SPAN
    anytime.start()
    anytime.try_other_starts(RESTART_SHARE * min(run.seconds_left, LONG_LIMIT * span))
    while not run.over:
        span = span if run.seconds_left > LONG_LIMIT * span else run.seconds_left
        end = run.seconds + span
        anytime.pack(span)
        anytime.anneal(end - run.seconds)
        span *= SPAN_GROWTH


class Anytime:
    """The steps of the method, which the default one also takes before the exact search."""

    def __init__(self, run: Run) -> None:
        self._run, problem = run, run.problem
        self._graph = adjacency(problem.n, problem.tails, problem.heads, problem.weights)
        self._quick = QuickBounds(run, self._graph)
        self._packing = PackingBound(run, self._bound_groups)
        self._turns = 0

    def start(self) -> None:
        """First trees, and the bounds that take one step."""
        run, graph, problem = self._run, self._graph, self._run.problem
        repels = problem.weights.min() < 0
        starts = [offer_linkage] + [offer_cuts] * bool(graph.n >= CUT_ORDER or repels)
        if run.options.threads > 1:
            side_by_side(run, [partial(start, run, graph) for start in starts])
        else:
            for start in starts:
                start(run, graph)
        self._quick.raise_until(0)
        dense = repels or 2 * problem.m >= SPECTRAL_DEGREE * problem.n
        if dense and not run.over and expected_seconds(problem) < min(run.seconds_left / 8, 60):
            raise_spectral_bound(run, run.options.threads)

    def try_other_starts(self, seconds: float) -> None:
        """A decent tree and bound come first, in case the run is cut short."""
        if self._graph.n >= CUT_ORDER:
            self.anneal(seconds / 12)
            try_other_starts(self._run, self._graph, seconds)

    def pack(self, seconds: float, hands_over: bool = False) -> None:
        """Anneal while that pays, and give the LP the rest of the time, if it can use it."""
        run, end, gain = self._run, self._run.seconds + seconds, 1.0
        if not self._packing.is_affordable(LP_SHARE * seconds):
            return
        for share, least_gain in STAGES:
            if gain < least_gain:
                break
            before = run.cost
            self.anneal(share * seconds)
            gain = (before - run.cost) / max(1, abs(before))
        self._packing.raise_until(end, hands_over)

    def anneal(self, seconds: float) -> None:
        """On every thread, one of which first gives the quick bounds their share."""
        run, graph, threads = self._run, self._graph, self._run.options.threads
        end, self._turns = run.seconds + seconds, self._turns + 2
        seeds = [run.options.seed + (thread << 31) + self._turns for thread in range(threads)]

        def bound_and_anneal() -> None:
            # A decent tree first, in case this is the only thread and the run is cut short.
            keep_improving(run, min(seconds / 30, run.problem.m / 100_000), seeds[0], graph)
            share = min(BOUND_SHARE * threads, MOST_OF_A_THREAD)
            self._quick.raise_until(run.seconds + share * seconds)
            keep_improving(run, end - run.seconds, seeds[0] + 1, graph)

        if seconds > 0:
            others = [partial(keep_improving, run, seconds, seed, graph) for seed in seeds[1:]]
            side_by_side(run, [bound_and_anneal, *others])

    def _bound_groups(self, problem: Problem, seconds: float) -> tuple[int, Proof | None]:
        """Groups are small, so the exact search mostly solves them all."""
        run = self._run
        options = replace(run.options, time_limit=max(seconds, 0.05), gap=0, warm_start=False)
        turn = Turn(run, problem, options)
        turn.checkpoint = turn.cluster = None
        turn.offer_tree(run.parent)
        graph = adjacency(problem.n, problem.tails, problem.heads, problem.weights)
        QuickBounds(turn, graph).raise_until(0)
        if not turn.over:
            exact.search(
                turn, Components(problem.nonnegative()), table.QUICK_SIZE, table.QUICK_SIZE
            )
        _, _, bound, _, proof = turn.snapshot()
        if not (proof and options.certify):
            return bound, None
        written = proof()
        return bound, lambda: written
