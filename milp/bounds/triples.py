"""Bounds from triples of vertices, of which a tree joins one pair first.

They hold for weights of either sign, and are nearly tight on dense similarities.
docs/certificate-triples.md has the proofs.
"""

import numpy as np

from milp.bounds.triangles import sum_triangles
from milp.check.triples import PAIR_LIMIT
from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.graphs.adjacency import Adjacency, plain
from milp.runtime.run import Proof, Run

SLICE_WORK = 30_000_000
# Triangles are left alone if they could not be summed in time even at this pace.
STEPS_PER_SECOND = 1e9


def raise_triple_bounds(run: Run, graph: Adjacency, end: float) -> None:
    problem, degree = run.problem, np.diff(graph.start)
    tail = np.repeat(np.arange(problem.n), degree)
    positive, negative = _wedge_sums(problem, graph, tail)
    pi = plain(problem.vertex_weights)
    own_ends = int(problem.weights @ (pi[problem.tails] + pi[problem.heads]))
    by_wedges = own_ends - (-2 * (positive + negative) // 3)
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
        part, vertex = sum_triangles(forward, pi, vertex, row, SLICE_WORK)
        triangles += part
    proof = _proof(triangles=True) if checkable else None
    run.raise_bound(problem.trivial_bound() + positive - triangles, proof)


def _proof(triangles: bool) -> Proof:
    return lambda: ("triples", {"triangles": np.array([int(triangles)])})


def _wedge_sums(problem: Problem, graph: Adjacency, tail: Ints) -> tuple[int, int]:
    """Σ lesser term over all two pairs with a common vertex: its positive and negative part."""
    weight, pi = _ranked_arcs(problem, graph, tail)
    running = np.append(0, pi.cumsum())
    positive = np.maximum(weight, 0) @ (running[:-1] - running[graph.start][tail])
    # Missing edges weigh 0, so they rank before the negative ones.
    others = problem.total_vertex_weight - problem.vertex_weights
    negative = np.minimum(weight, 0) @ (running[:-1] + (others - running[graph.start[1:]])[tail])
    return int(positive), int(negative)


def _ranked_arcs(problem: Problem, graph: Adjacency, tail: Ints) -> tuple[Ints, Ints]:
    """Each arc's weight and the π of its head, with a vertex's arcs by their falling ratio."""
    pi = problem.vertex_weights[graph.head]
    if not problem.has_vertex_weights:
        # One sort of plain numbers is ten times as fast.
        base = tail * (2 * int(np.abs(graph.weight).max()) + 1)
        return base - np.sort(base - graph.weight), pi
    # Floats could not tell all ratios apart.
    whole, rest = np.divmod(graph.weight * problem.total_vertex_weight, pi)
    order = np.lexsort((-rest / pi, -whole, tail))
    return graph.weight[order], pi[order]


def _towards_hubs(graph: Adjacency, tail: Ints, degree: Ints) -> Adjacency:
    """Each edge once, towards its end of higher degree, so that no list is long."""
    rank = degree * graph.n + np.arange(graph.n)
    kept = np.flatnonzero(rank[tail] < rank[graph.head])
    return Adjacency(np.searchsorted(kept, graph.start), graph.head[kept], graph.weight[kept])
