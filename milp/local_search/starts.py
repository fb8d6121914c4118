"""First trees for the annealer: average linkage from below, and recursive cuts from above."""

from collections.abc import Callable

import numpy as np

from milp.core.arrays import Flags, Ints
from milp.core.tree import balanced_parents
from milp.graphs.adjacency import Adjacency
from milp.local_search.contraction import contract, merge_densest
from milp.local_search.least_cut import least_cut
from milp.local_search.signed_cut import flip_sweep
from milp.runtime.run import Run

Split = Callable[[Run, Adjacency, Ints], Flags]

# A round of linkage makes every merge that is at least this share as dense as the densest.
LINKAGE_SLACK = 0.6
# Cuts go on down to this share of the vertices, and linkage does the rest.
SMALLEST_PART = 1 / 64
# Cuts may take this share of the time left.
CUT_SHARE = 0.5
# Flipping is given about this many turns of a vertex for each second of the run.
FLIPS_PER_SECOND = 1_000_000
# Annealing finds the perfect cuts of graphs with more arcs a vertex than this.
SPARSE_DEGREE = 16


def offer_linkage(run: Run, graph: Adjacency) -> None:
    run.offer_tree(_average_linkage(run, graph, run.problem.vertex_weights))


def offer_cuts(run: Run, graph: Adjacency) -> None:
    """Balanced least cuts; with negative weights, the most negative cuts."""
    split = _negative_cut if run.problem.weights.min() < 0 else least_cut
    parent = _divide(run, graph, run.problem.vertex_weights, split, CUT_SHARE * run.seconds_left)
    if not run.over:
        run.offer_tree(parent)


def _average_linkage(run: Run, graph: Adjacency, vertex_weights: Ints) -> Ints:
    """Clusters that no positive weight joins are put under a balanced tree."""
    n = joined = graph.n
    size, node, parent = vertex_weights.astype(float), np.arange(n), np.full(2 * n - 1, -1)
    while graph.weight.max(initial=0) > 0 and not run.over:
        leader = np.arange(len(node))
        joined = merge_densest(graph, LINKAGE_SLACK, size, node, leader, parent, joined)
        kept = leader == np.arange(len(node))
        graph, size, node = contract(graph, (np.cumsum(kept) - 1)[leader]), size[kept], node[kept]
    _embed(parent, balanced_parents(len(node)), node, joined, -1)
    return parent


def _divide(run: Run, graph: Adjacency, vertex_weights: Ints, split: Split, seconds: float) -> Ints:
    """Split for about that long. Each side gets half of the time that its parent left."""
    n = joined = graph.n
    started = run.seconds
    wanted = n > SMALLEST_PART * run.problem.n and len(graph.head) and seconds > 0 and not run.over
    side = split(run, graph, vertex_weights) if wanted else None
    # Lopsided cuts are left to linkage, which also keeps this recursion shallow.
    if side is None or not 0.05 < side.mean() < 0.95:
        return _average_linkage(run, graph, vertex_weights)
    parent, each = np.full(2 * n - 1, -1), (seconds - (run.seconds - started)) / 2
    for inside in (side, ~side):
        part = contract(graph, np.where(inside, np.cumsum(inside) - 1, -1))
        subtree = _divide(run, part, vertex_weights[inside], split, each)
        _embed(parent, subtree, np.flatnonzero(inside), joined, 2 * n - 2)
        joined += part.n - 1
    return parent


def _embed(parent: Ints, subtree: Ints, leaves: Ints, first_inner: int, above: int) -> None:
    """Write a tree over the given nodes into `parent`, with its root under `above`."""
    number = np.concatenate([leaves, first_inner + np.arange(len(leaves) - 1), [above]])
    parent[number[:-1]] = number[subtree]


def _negative_cut(run: Run, graph: Adjacency, _vertex_weights: Ints) -> Flags:
    """An edge that the root cuts pays for all vertices, whatever each weighs."""
    if (perfect := _perfect_cut(graph)) is not None:
        return perfect
    rng = np.random.default_rng(run.options.seed)
    side = np.ones(graph.n, np.int64)
    rise = np.diff(np.concatenate([[0], np.cumsum(graph.weight)])[graph.start])
    # The pull on a vertex from a random split is about this strong.
    spread = float(np.linalg.norm(graph.weight)) / graph.n**0.5
    sweeps = int(np.clip(FLIPS_PER_SECOND * run.seconds_left / run.problem.n, 5, 300))
    for temperature in np.linspace(spread, 0, sweeps):
        if run.over:
            break
        flip_sweep(graph, side, rise, temperature * rng.standard_exponential(graph.n))
    return side > 0


def _perfect_cut(graph: Adjacency) -> Flags | None:
    """A cut of all negative edges and no others, which annealing misses on large meshes.

    Give each vertex a copy on either side, and let negative edges change sides. There is such a
    cut if no vertex is then connected to its own copy.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    n, crossing = graph.n, graph.weight < 0
    if len(crossing) > SPARSE_DEGREE * n:
        return None
    heads = np.concatenate([graph.head + n * crossing, graph.head + n * ~crossing])
    starts = np.concatenate([graph.start, graph.start[1:] + len(crossing)])
    copies = csr_array((np.ones(len(heads)), heads, starts), shape=(2 * n, 2 * n))
    left, right = connected_components(copies, directed=False)[1].reshape(2, n)
    side: Flags = left < right
    return side if (left != right).all() else None
