"""The anytime method for graphs of any size: annealing on every thread, and bounds on one."""

from functools import partial

from milp.bounds.quick import raise_bounds
from milp.graphs.adjacency import Adjacency, adjacency
from milp.local_search.anneal import keep_improving
from milp.local_search.starts import offer_cuts, offer_linkage
from milp.runtime.run import Run
from milp.runtime.threads import side_by_side

# Of all processor time, and at most of one thread's.
BOUND_SHARE = 0.25
BOUND_THREAD_SHARE = 0.9
# A longer time limit is worked through in spans that start at this many seconds.
FIRST_SPAN = 60.0
# Below this order the annealer does as well from linkage alone.
CUT_ORDER = 500


def solve(run: Run) -> None:
    problem, options = run.problem, run.options
    run.method = "heuristic"
    if run.over or not problem.m:
        return
    graph = adjacency(problem.n, problem.tails, problem.heads, problem.weights)
    _offer_starts(run, graph)
    seeds = [options.seed + (thread << 31) for thread in range(options.threads)]
    tasks = [partial(keep_improving, run, run.seconds_left, seed, graph) for seed in seeds[1:]]
    side_by_side(run, [partial(_bound_and_improve, run, graph), *tasks])


def _offer_starts(run: Run, graph: Adjacency) -> None:
    if graph.n < CUT_ORDER:
        offer_linkage(run, graph)
    elif run.options.threads > 1:
        side_by_side(run, [partial(start, run, graph) for start in (offer_linkage, offer_cuts)])
    else:
        offer_linkage(run, graph)
        offer_cuts(run, graph)


def _bound_and_improve(run: Run, graph: Adjacency) -> None:
    span, seed = FIRST_SPAN, run.options.seed
    share = min(BOUND_SHARE * run.options.threads, BOUND_THREAD_SHARE)
    while not run.over:
        span = min(span, run.seconds_left)
        end = run.seconds + span
        # A decent tree first, in case this is the only thread and the run is cut short.
        keep_improving(run, min(span / 30, run.problem.m / 100_000), seed, graph)
        raise_bounds(run, share * span, graph)
        keep_improving(run, end - run.seconds, seed + 1, graph)
        span, seed = 4 * span, seed + 2
