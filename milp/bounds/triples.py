"""Bounds from triples of vertices, of which a tree joins one pair first.

They hold for weights of either sign, and are nearly tight on dense similarities.
docs/certificate-triples.md has the proofs.
"""

import numpy as np

from milp.bounds.triangles import sum_triangles
from milp.check.triples import PAIR_LIMIT
from milp.core.arrays import Ints
from milp.graphs.adjacency import Adjacency
from milp.runtime.run import Proof, Run

SLICE_WORK = 30_000_000
# Triangles are left alone if they could not be summed in time even at this pace.
STEPS_PER_SECOND = 1e9


def raise_triple_bounds(run: Run, graph: Adjacency, end: float) -> None:
    problem, degree = run.problem, np.diff(graph.start)
    tail = np.repeat(np.arange(problem.n), degree)
    positive, negative = _wedge_sums(graph, tail)
    by_wedges = 2 * int(problem.weights.sum()) - (-2 * (positive + negative) // 3)
    run.raise_bound(problem.offset + by_wedges, _proof(triangles=False))

    forward = _towards_hubs(graph, tail, degree)
    later = np.diff(forward.start)
    checkable = int(later @ (later - 1)) // 2 <= PAIR_LIMIT
    in_time = later[forward.head].sum() <= STEPS_PER_SECOND * (end - run.seconds)
    if not in_time or (run.options.certify and not checkable):
        return
    triangles, vertex, row = 0, 0, np.zeros(problem.n, np.int64)
    while vertex < problem.n:
        if run.over:
            return
        part, vertex = sum_triangles(forward, vertex, row, SLICE_WORK)
        triangles += part
    proof = _proof(triangles=True) if checkable else None
    run.raise_bound(problem.trivial_bound() + positive - triangles, proof)


def _proof(triangles: bool) -> Proof:
    return lambda: ("triples", {"triangles": np.array([int(triangles)])})


def _wedge_sums(graph: Adjacency, tail: Ints) -> tuple[int, int]:
    """Σ lesser weight over all two pairs with a common vertex: its positive and negative part."""
    # One sort ranks every vertex's arcs, heaviest first.
    base = tail * (2 * int(np.abs(graph.weight).max()) + 1)
    weight = base - np.sort(base - graph.weight)
    arc = np.arange(len(tail))
    positive = np.maximum(weight, 0) @ (arc - graph.start[tail])
    # Missing edges weigh 0, so they rank before the negative ones.
    negative = np.minimum(weight, 0) @ (arc + (graph.n - 1 - graph.start[1:])[tail])
    return int(positive), int(negative)


def _towards_hubs(graph: Adjacency, tail: Ints, degree: Ints) -> Adjacency:
    """Each edge once, towards its end of higher degree, so that no list is long."""
    rank = degree * graph.n + np.arange(graph.n)
    kept = np.flatnonzero(rank[tail] < rank[graph.head])
    return Adjacency(np.searchsorted(kept, graph.start), graph.head[kept], graph.weight[kept])
