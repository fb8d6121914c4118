"""The pair bound in the solver, as rows, and in the checker."""

import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from oracles import all_trees, clusters_of, instance_of, optimum, random_matrix
from scipy.linalg import block_diag

import milp
from milp.blocks import pair_bound as block_bound
from milp.blocks import solving as blocks
from milp.blocks.pair_bound import block_rows, pair_bound
from milp.blocks.pairs import pair_table
from milp.blocks.pieces import block_of
from milp.blocks.trees import woven_trees
from milp.check import blocks as rule
from milp.check.common import Arrays, Graph, Refusal
from milp.core.options import Options
from milp.core.problem import Problem, integer_problem
from milp.runtime.run import Run

PRISM = nx.to_numpy_array(nx.circular_ladder_graph(3))


def shuffled(matrices, seed=0):
    matrix = block_diag(*matrices)
    order = np.random.default_rng(seed).permutation(len(matrix))
    return matrix[np.ix_(order, order)]


def problem_of(matrix):
    tails, heads = np.nonzero(np.triu(matrix, 1))
    return Problem(len(matrix), tails, heads, matrix[tails, heads].astype(np.int64))


def seeded_blocks(seed, n):
    """Weights to minimize: a background less the gains in unequal blocks, some of them alike."""
    rng = np.random.default_rng(seed)
    kind, gains = ("unweighted", "integer", "negative")[seed % 3], []
    while left := n - sum(map(len, gains)):
        size = int(rng.integers(1, min(left, n // 2) + 1))
        gains.append(random_matrix(seed + rng.integers(2), size, kind, 0.8))
    return rng.choice([0, 0, 1, 7, -2]) * (1 - np.eye(n)) - shuffled(gains, seed)


def checked(problem, block, background):
    graph = Graph(problem.n, problem.tails, problem.heads, problem.weights)
    return rule.lower_bound(
        graph, Arrays({"block": np.array(block), "background": np.array(background, ndmin=1)})
    )


def run_on(data, sense="maximize"):
    run = Run(*integer_problem(milp.load(data), sense), Options(certify=True))
    blocks.solve(run)
    return run


def leaves_under(parent, n):
    clusters = sorted(clusters_of(parent, n), key=len)
    return {p: next(c for c in clusters if set(p) <= c) for p in combinations(range(n), 2)}


@pytest.mark.parametrize(("own", "cross"), [(1, 1), (0, 1), (1, 4)])
def test_the_pair_table_is_the_best_of_all_trees(own, cross):
    first, second = (
        random_matrix(seed, 3, "negative", 1).astype(np.int64) for seed in (own, cross)
    )
    matrix = block_diag(first, second)
    best = max(
        sum(
            matrix[u, v] * (own if leaf // 3 == u // 3 else cross)
            for (u, v), cluster in leaves_under(parent, 6).items()
            for leaf in cluster
        )
        for parent in all_trees(6)
    )
    assert pair_table(block_of(first).pieces, block_of(second).pieces, own, cross)[-1, -1] == best


def test_pieces_ignore_the_order_of_vertices():
    kinds = {block_of(shuffled([PRISM], seed).astype(np.int64)).kind for seed in range(20)}
    assert len(kinds) == 1 and len(block_of(PRISM.astype(np.int64)).pieces.size) == 12
    assert block_of(2 * PRISM.astype(np.int64)).kind not in kinds


def test_bound_trees_and_checker_agree_with_the_recurrence():
    found = tight = reached = 0
    for seed in range(200):
        matrix = seeded_blocks(seed, 6 + seed % 6)
        problem, least = problem_of(matrix), optimum(matrix)
        if bound := pair_bound(problem):
            assert bound.value <= least
            assert bound.value == least or bound.partition.block.max() > 1
            assert bound.value == checked(problem, *bound.partition[:2])
            costs = [problem.cost(tree) for tree in woven_trees(problem.n, bound.kinds, bool)]
            assert min(costs) >= least
            found, tight = found + 1, tight + (bound.value == least)
            reached += min(costs) == least
    assert found > 150 and tight > 0.6 * found and reached > 0.9 * found


def test_loose_edges_leave_the_bound_valid_and_checkable():
    rng = np.random.default_rng(0)
    for _ in range(10):
        gains = block_diag(*[rng.integers(1, 3) * (1 - np.eye(3)) for _ in range(10)])
        # Edges from even triangles to odd ones, at most one a vertex, close no new triangle.
        even, odd = (rng.permutation(np.arange(30).reshape(5, 2, 3)[:, k].ravel()) for k in (0, 1))
        gains[even, odd] = gains[odd, even] = rng.integers(-1, 4, 15)
        run = run_on(instance_of(gains))
        assert checked(run.problem, **run.proof()[1]) == run.bound <= run.cost


def test_every_row_holds_for_every_tree_and_for_one_exactly():
    trees, tried = [leaves_under(parent, 6) for parent in all_trees(6)], 0
    for seed in range(18):
        signed = problem_of(seeded_blocks(seed, 6))
        for problem in (signed, signed.nonnegative()):
            ends = list(zip(problem.tails.tolist(), problem.heads.tolist(), strict=True))
            for row in block_rows(problem):
                terms = list(zip(*(array.tolist() for array in row[:3]), strict=True))
                sums = (sum(c for e, leaf, c in terms if leaf in tree[ends[e]]) for tree in trees)
                assert min(sums) == row.least
                tried += 1
    assert tried > 50


@pytest.mark.parametrize(
    ("matrices", "maximum"),
    [
        ([PRISM] * 100, 480_000),
        ([2.5 * PRISM] * 7, 2.5 * 48 * 49),
        ([nx.to_numpy_array(nx.petersen_graph())] * 5, 138 * 25),
        ([PRISM] * 20 + [1 - np.eye(3)] * 7, 25_192),
        ([PRISM] * 20 + [nx.to_numpy_array(nx.cycle_graph(6))] * 7, 32_724),
    ],
)
def test_shuffled_blocks_are_solved_with_a_proof(matrices, maximum):
    run = run_on(instance_of(shuffled(matrices)))
    assert run.over and run.units.to_user(run.cost) == maximum
    name, arrays = run.proof()
    assert name == "blocks" and checked(run.problem, **arrays) == run.bound == run.cost


def test_the_join_of_100_six_cycles():
    run = run_on("join:100:cycle:6", "minimize")
    assert run.cost == run.bound == (600**3 - 600) // 3 - 480_000
    assert checked(run.problem, **run.proof()[1]) == run.bound


def test_copies_part_ways_where_factorizing_is_not_optimal():
    run = run_on("copies:6:split:2:3")
    assert run.bound < run.cost == -9 * 130 < -36 * 32 and not run.over


def test_a_certificate_of_blocks_is_checked_and_fits_no_other_graph(tmp_path):
    path, matrix = tmp_path / "proof", shuffled([PRISM] * 10)
    result = milp.certify(matrix, maximize=True, certificate=path)
    assert (result.bound, result.method, result.evidence) == (4800, "blocks", "checked certificate")
    assert milp.check_certificate(matrix, path).valid
    assert not milp.check_certificate(shuffled([PRISM] * 10, seed=1), path).valid


def test_the_solver_keeps_within_the_checkers_limits():
    most_splits = block_bound.MAX_SPLITS + block_bound.MAX_KINDS
    assert most_splits <= rule.MAX_SPLITS and block_bound.MAX_PIECE_WORK <= rule.MAX_PIECE_WORK
    assert most_splits**2 + 10**4 * most_splits <= rule.MAX_PAIR_WORK
    varied = [random_matrix(0, 12, "integer", 1)] + [PRISM] * 3
    assert run_on(instance_of(block_diag(*varied))).proof is None


@pytest.mark.parametrize("solver", ["cbc", "cpsat"])
def test_outside_solvers_prove_five_prisms(solver):
    result = milp.solve("prisms:5", solver=solver, time_limit=600)
    assert (result.cost, result.status) == (1200, "optimal")


def test_other_graphs_load_no_kernel():
    script = """
import sys
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.runtime.run import Run
from milp.generators import builtin
from milp.blocks import solving as blocks
for name in ("grid:9:9", "gnp:30:0.5:1", "similarity:30:1", "complete:20", "planted:99:3:1"):
    for sense in ("minimize", "maximize"):
        run = Run(*integer_problem(builtin(name), sense), Options())
        blocks.solve(run)
        assert run.proof is None
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_partition_and_no_background_proves_too_much():
    rng = np.random.default_rng(0)
    for seed in range(150):
        n = 3 + seed % 6
        matrix = seeded_blocks(seed, n) if seed % 2 else random_matrix(seed, n, "negative")
        block = np.unique([0, 1, *rng.integers(0, 3, n - 2)], return_inverse=True)[1]
        background = int(rng.choice(matrix.ravel()))
        assert checked(problem_of(matrix), rng.permutation(block), background) <= optimum(matrix)


def test_a_proof_says_nothing_false_once_it_or_the_graph_is_changed():
    matrix = -block_diag(PRISM, PRISM)
    block = np.repeat([0, 1], 6)
    assert checked(problem_of(matrix), block, 0) == -192
    for vertex in range(12):
        assert checked(problem_of(matrix), block ^ (np.arange(12) == vertex), 0) <= -192
    for u, v in combinations(range(12), 2):
        changed = matrix.copy()
        changed[u, v] = changed[v, u] = matrix[u, v] - 1
        assert checked(problem_of(changed), block, 0) <= optimum(changed) < -192


@pytest.mark.parametrize(
    ("block", "background"),
    [
        ([0] * 14, [0]),
        ([0] * 13 + [1], [0]),
        ([0] * 7 + [1] * 6, [0]),
        ([0] * 7 + [2] * 7, [0]),
        ([0] * 7 + [-1] * 7, [0]),
        ([0] * 7 + [2**62] * 7, [0]),
        ([0] * 7 + [1] * 7, [2**62]),
        ([0] * 7 + [1] * 7, [-(2**63)]),
        ([0] * 7 + [1] * 7, [0, 0]),
    ],
)
def test_a_malformed_proof_is_refused(block, background):
    with pytest.raises(Refusal):
        checked(problem_of(-nx.to_numpy_array(nx.path_graph(14))), block, background)


def test_the_checker_refuses_overflow_and_endless_work():
    heavy = Problem(24, np.array([0]), np.array([1]), np.array([2**51]))
    with pytest.raises(Refusal, match="overflow"):
        checked(heavy, np.arange(24) // 12, 2**51)
    for size, count, cause in ((12, 200, "varied"), (6, 400, "splits"), (6, 165, "too long")):
        varied = [random_matrix(seed, size, "integer", 1) for seed in range(count)]
        with pytest.raises(Refusal, match=cause):
            checked(problem_of(block_diag(*varied)), np.arange(size * count) // size, 0)
