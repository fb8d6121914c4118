"""Bounds that hold at every size, in exact arithmetic, and rise with time."""

from typing import TYPE_CHECKING

from milp.bounds.triples import raise_triple_bounds
from milp.graphs.adjacency import Adjacency
from milp.runtime.run import Run

if TYPE_CHECKING:
    from milp.bounds.flows import FlowBound

# Flows come no nearer to the cost than this, so they cannot better a bound that already has.
FLOW_REACH = 0.85
# Past this many edges, flows take much memory and add little in any likely time.
FLOW_EDGE_LIMIT = 2_500_000


class QuickBounds:
    """The triples' bound, and then flows, on one thread."""

    def __init__(self, run: Run, graph: Adjacency) -> None:
        self._run, self._graph = run, graph
        self._has_triples = False
        self._flows: FlowBound | None = None

    def raise_until(self, end: float) -> None:
        """Returns early where more time would not help, as on dense graphs."""
        run, problem = self._run, self._run.problem
        if problem.n < 3 or not problem.m or run.over:
            return
        if not self._has_triples:
            raise_triple_bounds(run, self._graph, run.seconds + run.seconds_left / 4)
            self._has_triples = True
        if run.seconds < end and problem.m <= FLOW_EDGE_LIMIT and has_room_below(run, FLOW_REACH):
            from milp.bounds.flows import FlowBound

            self._flows = self._flows or FlowBound(run)
            self._flows.raise_until(end)


def repulsion_floor(run: Run) -> int:
    """The cost with all negative edges at the root and no others, which flows and paths add to."""
    problem = run.problem
    return problem.offset + problem.total_vertex_weight * int(problem.weights.clip(max=0).sum())


def has_room_below(run: Run, reach: float) -> bool:
    """Whether the bound is short of that share of the way from the floor to the cost."""
    floor = repulsion_floor(run)
    attracts = run.problem.weights.max() > 0
    return bool(attracts and not run.over and run.bound - floor < reach * (run.cost - floor))
