"""Every row that separation generates holds for every tree."""

import numpy as np
import pytest
from oracles import points_of_all_trees, random_matrix

from milp.lp.relaxation import Relaxation
from milp.lp.rows import DETOUR, LEAST, MARK_SHIFT, SECOND_WALK, unpack
from milp.lp.subgraph import subgraph_of

N = 7


def generated_rows(seed):
    """Those of the LP's own rounds, and those that cut off arbitrary points."""
    rng = np.random.default_rng(seed)
    matrix = random_matrix(seed, N, "integer", rng.choice([0.2, 0.5, 1.0]))
    matrix += np.eye(N, k=1) + np.eye(N, k=-1)
    graph = subgraph_of(matrix.astype(np.int64))
    relaxation = Relaxation(graph)
    yield from (dual.rows for dual in relaxation.improve(10**6))
    for low, high in ((0, 1), (0, 0.4), (0.4, 0.7), (0.5, 0.55)):
        z = rng.uniform(low, high, relaxation.z.shape).astype(np.float32)
        z[np.arange(len(z)), graph.tails] = z[np.arange(len(z)), graph.heads] = 1
        yield relaxation.violated_rows(z)


@pytest.mark.parametrize("first_seed", [0, 20])
def test_every_row_holds_for_every_tree(first_seed):
    points, kinds, marks = points_of_all_trees(N), set(), set()
    for seed in range(first_seed, first_seed + 20):
        for rows in generated_rows(seed):
            values = points[unpack(rows.term)]
            values[rows.start[:-1][rows.kind == DETOUR]] *= -1
            for kind, first, end in zip(rows.kind, rows.start, rows.start[1:], strict=False):
                assert values[first:end].sum(0, np.int8).min() >= LEAST[kind]
            kinds |= set(rows.kind.tolist())
            marks |= set((rows.term >> MARK_SHIFT).tolist())
    assert kinds >= {0, 1, 2, 3} and SECOND_WALK in marks
