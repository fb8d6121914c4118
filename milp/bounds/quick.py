"""Bounds that hold at every size, in exact arithmetic, and rise with time."""

from milp.bounds.triples import raise_triple_bounds
from milp.graphs.adjacency import Adjacency, adjacency
from milp.runtime.run import Run

# Flows come no nearer to the cost than this, so they cannot better triples that already have.
FLOW_REACH = 0.85
# Past this many edges, flows take much memory and add little in any likely time.
FLOW_EDGE_LIMIT = 2_500_000


def raise_bounds(run: Run, seconds: float, graph: Adjacency | None = None) -> None:
    """Raise the run's bound on one thread, for at most about that long.

    Returns early where more time would not help, as on dense graphs.
    """
    problem, end = run.problem, run.seconds + min(seconds, run.seconds_left)
    if problem.n < 3 or not problem.m or run.over:
        return
    graph = graph or adjacency(problem.n, problem.tails, problem.heads, problem.weights)
    raise_triple_bounds(run, graph, end)
    attraction, repulsion = (
        int(problem.weights.clip(*side).sum()) for side in ((0, None), (None, 0))
    )
    # Flows charge every negative edge in full, so this is the best that they could do.
    floor = problem.offset + problem.n * repulsion
    promising = attraction and run.bound - floor < FLOW_REACH * (run.cost - floor)
    if promising and problem.m <= FLOW_EDGE_LIMIT and not run.over:
        from milp.bounds.flows import FlowBound

        FlowBound(run).raise_until(end)
