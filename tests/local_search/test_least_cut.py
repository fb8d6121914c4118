"""The multilevel cut, on graphs whose sparsest cut is known by construction."""

import math

import networkx as nx
import numpy as np
import pytest

import milp
from milp.api.solving import started_run
from milp.core.options import Options
from milp.graphs.adjacency import adjacency
from milp.local_search.least_cut import least_cut


def sides_of(graph, sizes=None, stop=False):
    instance = milp.load(graph)
    run = started_run(instance, False, Options(time_limit=math.inf))
    if stop:
        run.stop("interrupted")
    lists = adjacency(instance.n, instance.tails, instance.heads, run.problem.weights)
    side = least_cut(run, lists, np.ones(instance.n, np.int64) if sizes is None else sizes)
    return side, int((side[instance.tails] != side[instance.heads]).sum())


@pytest.mark.parametrize("seed", range(3))
def test_two_planted_halves_are_found(seed):
    graph = nx.planted_partition_graph(2, 300, 0.06, 0.002, seed)
    side, _ = sides_of(graph)
    assert (side == side[0]).tolist() == [True] * 300 + [False] * 300


def test_a_long_grid_is_cut_across_its_middle():
    side, across = sides_of("grid:10:200")
    assert across <= 12 and 0.3 < side.mean() < 0.7


def test_sizes_move_the_middle():
    sizes = np.repeat([9, 1], [100, 900])
    side, across = sides_of("path:1000", sizes)
    assert across == 1 and 0.35 < sizes[side].sum() / sizes.sum() < 0.65


@pytest.mark.parametrize("graph", ["wheel:5000", "copies:2000:path:2", "path:2"])
@pytest.mark.parametrize("stop", [False, True])
def test_graphs_that_do_not_match_well_still_get_two_sides(graph, stop):
    assert 0.09 < sides_of(graph, stop=stop)[0].mean() < 0.91
