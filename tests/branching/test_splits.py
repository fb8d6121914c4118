"""Listing root splits."""

import numpy as np
import pytest
from oracles import optimum, random_matrix, random_vertex_weights
from scipy.sparse.csgraph import connected_components
from shapes import SHAPES, shuffled

from milp.branching.splits import list_splits
from milp.graphs.subgraph import subgraph_of
from milp.lp.relaxation import Relaxation
from milp.sdp.relaxation import SemidefiniteRelaxation


def listed(matrix, vertex_weights, cutoff, share=(0, 1)):
    """With no rows in the dual, only the rules prune."""
    graph = subgraph_of(matrix.astype(np.int64), vertex_weights.astype(np.int64))
    lemma = Relaxation(graph).lemma
    return list_splits(graph, lemma, cutoff, 10**7, np.zeros(1, np.uint8), share)[0]


@pytest.mark.parametrize("n", [2, 3, 4, 7, 12])
def test_the_shares_of_a_listing_make_up_the_whole(n):
    graph = random_matrix(n, n, "integer", 1.0), np.ones(n)
    whole = sorted(listed(*graph, 10**6).side.tolist())
    shares = [listed(*graph, 10**6, (share, 3)).side.tolist() for share in range(3)]
    assert whole and whole == sorted(side for share in shares for side in share)


@pytest.mark.parametrize("kind", ["unit", "few", "integer", "skewed"])
@pytest.mark.parametrize("shape", SHAPES[:4])
def test_the_rules_leave_an_optimal_root(shape, kind):
    tried = 0
    for seed in range(40):
        n = 2 + seed % 8
        matrix, weights = shuffled(shape, seed)[:n, :n], random_vertex_weights(seed, n, kind)
        if connected_components(matrix)[0] > 1:
            continue
        best = int(optimum(matrix, False, weights))
        sides, cuts, _ = listed(matrix, weights, best + 1)
        totals = [
            weights.sum() * cut
            + sum(optimum(matrix[np.ix_(own, own)], False, weights[own]) for own in (side, ~side))
            for side, cut in zip(sides == 1, cuts, strict=True)
        ]
        assert min(totals) == best
        tried += 1
    assert tried >= 5


def test_a_cutoff_far_above_any_cost_lists_the_splits_that_a_nearer_one_does():
    """A light side of a heavy set gets one, and times the scale it is past 64 bits."""
    graph = subgraph_of(random_matrix(1, 6, "integer", 1.0).astype(np.int64), np.ones(6, np.int64))
    lemma, halt = SemidefiniteRelaxation(graph).lemma, np.zeros(1, np.uint8)
    near, far = (list_splits(graph, lemma, cutoff, 10**6, halt)[0] for cutoff in (10**4, 2**56))
    assert len(near.side) and np.array_equal(near.side, far.side)
