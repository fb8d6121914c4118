"""The LP of paths and cycles against the recurrence, and its checker against forgeries."""

import numpy as np
import pytest
from oracles import (
    VERTEX_WEIGHT_KINDS,
    WEIGHT_KINDS,
    instance_of,
    optimum,
    points_of_all_trees,
    random_matrix,
    random_vertex_weights,
)

from milp.check import walks
from milp.check.common import Arrays, Graph, Refusal
from milp.core.problem import Problem, integer_problem
from milp.core.tree import Layout
from milp.packing.groups import grouped
from milp.packing.proof import walk_arrays
from milp.packing.relaxation import Relaxation
from milp.packing.rows import edge_of, witness_of
from milp.runtime.threads import ALONE

POINTS = points_of_all_trees(7)
EDGES = np.frombuffer(b"edges", np.int8)


def solved(problem, most_groups, rounds=14):
    groups = grouped(problem, Layout(problem.first_tree()), most_groups, typical_z=0.01)
    relaxation = Relaxation(problem, groups, 0.3, ALONE)
    for _ in range(rounds):
        relaxation.separate()
        relaxation.ascend()
    relaxation.conclude()
    proof = walk_arrays(problem, groups, relaxation.capacities, relaxation.best.tiles)
    return relaxation.best.value, proof | {"inner_rule": EDGES}


def matrix_of(graph):
    return Problem(graph.n, graph.tails, graph.heads, graph.weights).matrix()


def checked(problem, proof, inner=lambda graph: 0):
    graph = Graph(problem.n, problem.tails, problem.heads, problem.weights, problem.vertex_weights)
    arrays = Arrays({name: np.asarray(values, np.int64) for name, values in proof.items()})
    return walks.lower_bound(graph, arrays, lambda _, own, __: inner(own))


def exact(graph):
    return optimum(matrix_of(graph), vertex_weights=graph.vertex_weights)


def small_problems(count):
    for seed in range(count):
        n = 4 + seed % 6
        matrix = np.abs(random_matrix(seed, n, WEIGHT_KINDS[seed % len(WEIGHT_KINDS)]))
        kind = VERTEX_WEIGHT_KINDS[seed // 2 % len(VERTEX_WEIGHT_KINDS)]
        pi = random_vertex_weights(seed, n, kind) if seed % 2 else None
        problem, _ = integer_problem(instance_of(matrix, pi), "minimize")
        if problem.m:
            yield problem, n if seed % 3 == 0 else 2 + seed % 4


def test_the_checker_finds_the_solver_s_value_and_no_tree_is_below_it():
    ratios, cycles, ears, pooled = [], 0, 0, 0
    for problem, most_groups in small_problems(90):
        value, proof = solved(problem, most_groups)
        assert checked(problem, proof) == value
        ratios.append(checked(problem, proof, exact) / exact(problem))
        cycles += (proof["row_kind"] == 2).any()
        ears += (proof["row_kind"] == 3).any()
        pooled += (proof["group_parent"] != np.arange(problem.n)).any()
    assert max(ratios) <= 1 + 1e-12
    assert np.median(ratios) > 0.9 and cycles > 10 and ears > 0 and pooled > 20


def test_no_change_to_a_proof_makes_it_pass_the_optimum():
    rng, accepted, refused = np.random.default_rng(0), 0, 0
    for problem, most_groups in small_problems(18):
        proof, best = solved(problem, most_groups)[1], exact(problem)
        for _ in range(40):
            forged = {name: np.array(values, np.int64) for name, values in proof.items()}
            for name in rng.choice(sorted(set(proof) - {"inner_rule"}), 2):
                if len(values := forged[name]):
                    place = rng.integers(len(values))
                    values[place] += rng.choice([-3, -1, 1, 2, 3, 7 * values[place]])
            try:
                assert checked(problem, forged, exact) <= best * (1 + 1e-12)
                accepted += 1
            except Refusal:
                refused += 1
    assert accepted > 30 and refused > 100


TRIANGLE = Problem(3, np.array([0, 0, 1]), np.array([1, 2, 2]), np.ones(3, np.int64))
# The legs 0 → 1, 2 → 1 and 2 → 0, each witnessed by the vertex that it leaves out.
CYCLE = {
    "group_parent": [0, 1, 2],
    "shift": [10],
    "row_kind": [2],
    "row_multiplier": [1],
    "leg_start": [0, 2, 2],
    "leg_steps": [1, 1, 1],
    "step": [2, 3, 1],
    "inner_rule": EDGES,
}


def test_one_cycle_proves_the_triangle():
    assert checked(TRIANGLE, CYCLE) == 8


def test_overflow_is_paid_for():
    assert checked(TRIANGLE, CYCLE | {"row_multiplier": [5]}) == 6 + 10 - 12


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"step": [2, 3, 4]}, "not closed"),
        ({"leg_start": [0, 1, 2]}, "not closed"),
        ({"step": [8, 3, 1]}, "a step"),
        ({"step": [-1, 3, 1]}, "a step"),
        ({"row_kind": [1]}, "in no row"),
        ({"row_kind": [4]}, "kind of row"),
        ({"row_kind": [3]}, "ear is not closed"),
        ({"row_multiplier": [-1]}, "a multiplier"),
        ({"row_multiplier": [2**51]}, "load is too large"),
        ({"leg_steps": [1, 1, 2]}, "too few steps"),
        ({"group_parent": [0, 0, 2]}, "not distinct"),
        ({"group_parent": [1, 0, 2]}, "not trees"),
        ({"shift": [60]}, "too large"),
        ({"inner_rule": list(b"walks")}, "nests"),
        ({"step": [0] * 3000}, "too many steps"),
    ],
)
def test_forgeries_are_refused_with_the_cause(change, complaint):
    with pytest.raises(Refusal, match=complaint):
        checked(TRIANGLE, CYCLE | change)


def test_a_group_s_tree_must_follow_the_edges():
    path = Problem(3, np.array([0, 1]), np.array([1, 2]), np.ones(2, np.int64))
    with pytest.raises(Refusal, match="lacks an edge"):
        checked(path, {"group_parent": [0, 1, 0], "shift": [0], "inner_rule": EDGES})


def test_rows_are_checked_alike_in_batches_of_any_size(monkeypatch):
    problem, _ = integer_problem(instance_of(random_matrix(1, 90, density=0.05)), "minimize")
    value, proof = solved(problem, 70, rounds=9)
    monkeypatch.setattr(walks, "BATCH", 97)
    assert len(proof["row_kind"]) > 3 * 97
    assert checked(problem, proof) == value > problem.trivial_bound()


# The square 0–1–2–3, and 4 hanging from 1. The legs are 0 → 1 → 2, 0 → 3 → 2 and 4 → 1.
PENDANT = Problem(5, np.array([0, 0, 1, 1, 2]), np.array([1, 3, 2, 4, 3]), np.ones(5, np.int64))
EAR = CYCLE | {
    "group_parent": range(5),
    "row_kind": [3],
    "leg_start": [0, 0, 4],
    "leg_steps": [2, 2, 1],
    "step": [1, 3, 5, 5, 0],
}


def test_an_ear_needs_a_path_of_its_own_that_its_third_leg_meets():
    assert checked(PENDANT, EAR) == 10 + 2
    with pytest.raises(Refusal, match="not on it"):
        checked(PENDANT, EAR | {"step": [2, 3, 5, 5, 0]})
    with pytest.raises(Refusal, match="does not end on its path"):
        checked(PENDANT, EAR | {"step": [4, 3, 2, 5, 0]})


def test_every_row_holds_for_every_tree():
    kinds = set()
    for seed in range(24):
        matrix = random_matrix(seed, 7, density=0.4)
        problem, _ = integer_problem(
            instance_of(matrix, 1 + np.arange(7) % (1 + seed % 3)), "minimize"
        )
        groups = grouped(problem, Layout(problem.first_tree()), 7 - seed % 3, typical_z=0.01)
        share = (
            np.eye(len(groups.weight))[groups.of].T
            * problem.vertex_weights
            / groups.weight[:, None]
        )
        z = np.einsum("ekt,gk->egt", POINTS[problem.tails, problem.heads], share)
        relaxation = Relaxation(problem, groups, 0.3, ALONE)
        for turn in range(4):
            # Arbitrary lengths bring out rows of all shapes.
            relaxation.with_cycles = True
            relaxation.level[:] = (
                np.random.default_rng([seed, turn]).random(relaxation.level.size) ** 4
            )
            relaxation.separate()
            (rows,) = relaxation._tiles
            for r, kind in enumerate(rows.kind):
                own = slice(rows.start[r], rows.start[r + 1])
                term = rows.term[own].astype(np.int64)
                coefficient = (
                    rows.share[own] / walks.WHOLE if len(rows.share) else np.ones(len(term))
                )
                sums = coefficient @ z[edge_of(term, problem.m), witness_of(term, problem.m)]
                assert sums.min() >= min(kind, 2) - 1e-9
                kinds.add((kind, len(rows.share) > 0))
            rows.multiplier[:] = rows.kind == walks.PATH
    assert len(kinds) == 6
