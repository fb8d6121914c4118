"""Listing root splits."""

import numpy as np
import pytest
from oracles import instance_of, random_matrix

from milp.branching.splits import list_splits
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.graphs.subgraph import subgraph_of
from milp.lp.dual import Dual
from milp.lp.rows import blank_rows
from milp.runtime.run import Run
from milp.runtime.threads import ALONE, Workers


@pytest.mark.parametrize("n", [2, 3, 4, 7, 12])
def test_lanes_list_the_same_splits_as_one_thread(n):
    matrix = random_matrix(n, n, "integer", 1.0).astype(np.int64)
    run = Run(*integer_problem(instance_of(matrix), "minimize"), Options())
    listings = [
        list_splits(
            subgraph_of(matrix),
            Dual(blank_rows(), 1, 0),
            10**6,
            10**7,
            np.zeros(1, np.uint8),
            lanes,
        )[0]
        for lanes in (ALONE, Workers(3, run.halt))
    ]
    alone, shared = (sorted(listing.side.tolist()) for listing in listings)
    assert alone and alone == shared
