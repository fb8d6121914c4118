"""Parts add up to the whole, within its time."""

import math
import time

import numpy as np
import pytest
from forging import opened, verdict_on
from oracles import clusters_of, instance_of, optimum, random_clusters, random_matrix
from scipy.linalg import block_diag

import milp
from milp.api import solving
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.core.tree import Layout
from milp.graphs.components import Components
from milp.methods import method_named
from milp.parts.merges import induced_merges, merged
from milp.parts.solving import solve_parts
from milp.runtime.run import Run


def by_components(run):
    solve_parts(run, Components(run.problem).label, method_named("subsets"))


def certified(instance, tmp_path, **options):
    result = milp.certify(instance, certificate=tmp_path / "proof", threads=1, **options)
    return result, *opened((tmp_path / "proof").read_bytes())


def run_on(matrix, **options):
    return Run(*integer_problem(instance_of(matrix), "minimize"), Options(**options))


@pytest.mark.parametrize("seed", range(10))
def test_a_restricted_tree_has_the_clusters_that_are_left(seed):
    problem, _ = integer_problem(
        instance_of(np.zeros((20, 20)), None, random_clusters(seed, 20)), "minimize"
    )
    parent, leaves = problem.first_tree(), np.random.default_rng(seed).permutation(20)[:9]
    small = merged(9, induced_merges(Layout(parent), leaves, np.zeros(9, int)))
    left = {frozenset(cluster & set(leaves.tolist())) for cluster in clusters_of(parent, 20)}
    found = {frozenset(leaves[list(cluster)].tolist()) for cluster in clusters_of(small, 9)}
    assert found == left - {frozenset()}


@pytest.mark.parametrize("seed", range(10))
def test_components_inside_required_clusters_are_certified(seed, monkeypatch, tmp_path):
    monkeypatch.setattr(solving, "method_named", lambda _: by_components)
    matrix = block_diag(*(random_matrix(seed + size, size, "integer", 0.8) for size in (4, 4, 5)))
    required = [set(range(8))] if seed % 2 else []
    result, header, _ = certified(instance_of(matrix, None, required), tmp_path)
    assert (result.status, header["rule"]) == ("optimal", "parts")
    assert result.cost == optimum(matrix, False, None, required)


def test_time_that_a_part_leaves_passes_on():
    matrix, limits = block_diag(*(random_matrix(1, n, density=0.9) for n in (6, 7, 8))), []

    def method(turn):
        limits.append(turn.options.time_limit)
        method_named("subsets")(turn)

    run = run_on(matrix, time_limit=1e6, threads=1)
    solve_parts(run, Components(run.problem).label, method)
    assert run.bound == run.cost and run.stop_reason == "gap"
    assert len(limits) == 3 and limits[-1] > 0.99e6


def test_a_part_that_runs_out_of_time_goes_on_from_its_tree_and_bound():
    matrix, seen = block_diag(*(random_matrix(1, n, density=0.6) for n in (8, 9))), []

    def method(turn):
        seen.append((turn.problem.n, turn.bound - turn.problem.trivial_bound()))
        if len(seen) > 2:
            return method_named("subsets")(turn)
        turn.raise_bound(turn.bound + 1)
        return turn.stop("time_limit")

    run = run_on(matrix, time_limit=math.inf, threads=1)
    solve_parts(run, np.repeat([0, 1], [8, 9]), method)
    assert seen == [(8, 0), (9, 0), (8, 1), (9, 1)]
    assert run.bound == run.cost == optimum(matrix[:8, :8]) + optimum(matrix[8:, 8:])


def test_the_gap_holds_for_the_whole_when_the_parts_costs_cancel():
    matrix = block_diag(*(sign * random_matrix(1, 9, "integer", 0.7) for sign in (1, -1)))
    instance = instance_of(matrix, None, [set(range(9)), set(range(9, 18))])
    result = milp.solve(instance, gap=0.3, threads=1)
    assert result.gap <= 0.3 and result.stop_reason in ("gap", "proved")


def test_the_whole_sees_progress_and_halts_a_parts_kernels():
    run = run_on(block_diag(*[random_matrix(1, 8, density=0.6)] * 2), time_limit=1e6, threads=1)
    before = run.bound

    def method(turn):
        turn.raise_bound(turn.bound + 1)
        while run.bound == before:
            time.sleep(0.005)
        run.stop("interrupted")
        while not turn.halt[0]:
            time.sleep(0.005)

    solve_parts(run, np.repeat([0, 1], 8), method)
    assert (run.bound, run.stop_reason) == (before + 1, "interrupted")


def test_a_failure_in_a_part_reaches_the_caller():
    instance = instance_of(random_matrix(0, 40, density=0.5), None, [set(range(30))])
    with pytest.raises(milp.InputError, match="subsets"):
        milp.solve(instance, method="subsets")


@pytest.mark.parametrize("maximize", [False, True])
def test_no_change_to_the_parts_proves_too_much(maximize, tmp_path):
    matrix, required = random_matrix(2, 11, "integer", 0.7), [set(range(5)), {5, 6, 7}]
    instance, rng = instance_of(matrix, None, required), np.random.default_rng(0)
    result, header, arrays = certified(instance, tmp_path, maximize=maximize)
    assert result.status == "optimal"
    header["bound"] += 1
    for _ in range(150):
        name = rng.choice([name for name in arrays if name != "tree" and len(arrays[name])])
        changed = arrays | {each: arrays[each].copy() for each in (name, "part")}
        for values in (changed[name], changed["part"]):
            values[rng.integers(len(values))] += rng.integers(-2, 3)
        assert not verdict_on(instance, header, changed).valid


def test_a_part_of_negative_weights_must_be_a_whole_group(tmp_path):
    """Alone, the one edge would earn 2 when maximizing, but it can earn 4."""
    instance = instance_of(np.diag([1, 0, 0], 1))
    _, header, arrays = certified(instance, tmp_path, maximize=True)
    arrays |= {"part": np.array([0, 0, -1, -1]), "rules": np.frombuffer(b"edges", np.int8)}
    verdict = verdict_on(instance, header | {"rule": "parts", "bound": -2}, arrays)
    assert "not a group" in verdict.reason
