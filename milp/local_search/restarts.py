"""Fresh starts, each annealed briefly.

Annealing hardly changes the top splits of a large tree. Where graphs have many near-equal ones, the
best of several short attempts ends better than one long attempt does.
"""

import itertools
import math
from dataclasses import replace

from milp.graphs.adjacency import Adjacency
from milp.local_search.anneal import Annealer, keep_improving
from milp.local_search.starts import offer_cuts
from milp.parts.solving import Turn
from milp.runtime.run import Run
from milp.runtime.threads import side_by_side

SECONDS_PER_EDGE = 6e-5
FEWEST_ATTEMPTS = 4
# If the attempts so far cost the same to within this share, more of them would gain nothing.
LEAST_SPREAD = 0.004


def try_other_starts(run: Run, graph: Adjacency, seconds: float) -> None:
    """On all threads, for at most that long, and not at all if that allows too few attempts."""
    each, threads = SECONDS_PER_EDGE * run.problem.m, run.options.threads
    if math.ceil(FEWEST_ATTEMPTS / threads) * each > seconds:
        return
    end, seeds = run.seconds + seconds, itertools.count(run.options.seed + 1)
    costs: list[int] = []

    def attempts() -> None:
        while run.seconds + each < end and not run.over:
            if len(costs) >= FEWEST_ATTEMPTS and max(costs) - run.cost < LEAST_SPREAD * abs(
                run.cost
            ):
                return
            costs.append(_attempt(run, graph, next(seeds) % 2**31, each))

    side_by_side(run, [attempts] * threads)


def _attempt(run: Run, graph: Adjacency, seed: int, seconds: float) -> int:
    turn = Turn(run, run.problem, replace(run.options, time_limit=2 * seconds, seed=seed))
    offer_cuts(turn, graph)
    keep_improving(turn, seconds - turn.seconds, seed, graph)
    annealer = Annealer(run, seed, graph)
    annealer.restart(turn.parent)
    annealer.offer_fused()
    return turn.cost
