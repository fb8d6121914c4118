"""The steps of the search that take time, as plain data with plain results.

A subproblem holds all that it needs and changes nothing, so any thread or machine may solve it, and
solving it twice does no harm.
"""

import math
from typing import NamedTuple

from milp.branching.bounding import Bounder, Lemma, Method, Point, PricingLemma
from milp.branching.choice import expected_work
from milp.branching.records import SetGraph
from milp.branching.splits import Listing, list_splits
from milp.core.arrays import Ints
from milp.graphs.subgraph import subgraph_of
from milp.runtime.threads import Workers

WORK_PER_STEP = 1000


class Bounded(NamedTuple):
    """A set's bound, with a tree of that cost, or with a point if it is short of the cutoff."""

    bound: int
    lemma: Lemma | None
    tree: Ints | None
    point: Point | None
    work: int


class BoundSet(NamedTuple):
    """Raise a set's bound towards the cutoff. With a cutoff of 0, take what the start gives."""

    method: Method
    graph: SetGraph
    start: tuple[Point, Ints] | None
    cutoff: int
    with_lemma: bool

    @property
    def expected_work(self) -> int:
        return expected_work(self.method, len(self.graph.matrix)) // (1 if self.cutoff else 100)

    def solve(self, workers: Workers) -> Bounded:
        return self.advance(self.begin(workers), workers)

    def begin(self, workers: Workers) -> Bounder:
        return self.method(subgraph_of(*self.graph), self.start, workers)

    def advance(self, bounder: Bounder, workers: Workers, work: float = math.inf) -> Bounded:
        """Go on for about that much work at most."""
        limit = bounder.work + work
        while bounder.can_improve(self.cutoff) and bounder.work < limit and not workers.halted:
            bounder.improve(self.cutoff)
        lemma = bounder.lemma
        point = bounder.point if lemma.bound < self.cutoff else None
        kept = lemma if self.with_lemma else None
        return Bounded(lemma.bound, kept, bounder.tree, point, bounder.work)


class Listed(NamedTuple):
    """There is no listing if it would have been too long."""

    listing: Listing | None
    steps: int

    @property
    def work(self) -> int:
        return WORK_PER_STEP * self.steps


class ListSplits(NamedTuple):
    """List share i of k of the root splits that survive the cutoff, in at most `limit` steps."""

    graph: SetGraph
    lemma: PricingLemma
    cutoff: int
    limit: int
    share: tuple[int, int]
    expected_work: int

    def solve(self, workers: Workers) -> Listed:
        graph = subgraph_of(*self.graph)
        return Listed(
            *list_splits(graph, self.lemma, self.cutoff, self.limit, workers.halt, self.share)
        )
