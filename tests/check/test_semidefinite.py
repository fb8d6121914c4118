"""Semidefinite lemmas: what the checker proves from any multipliers, and what it refuses."""

import numpy as np
import pytest
from forging import certificate_of, opened, verdict_on
from oracles import instance_of, optimum, points_of_all_trees, random_matrix

from milp.check import inequalities, semidefinite
from milp.check.common import Array, Refusal
from milp.check.facts import VertexSet
from milp.check.prices import TripletPricing
from milp.sdp import inequalities as solvers
from milp.sdp.prices import least_slacks


def test_the_solver_and_the_checker_agree_on_the_inequalities():
    assert inequalities.WRITTEN == solvers.WRITTEN
    assert (inequalities.table().least_slack == least_slacks()).all()


def test_an_inequality_that_a_tree_breaks_is_refused(monkeypatch):
    monkeypatch.setattr(inequalities, "WRITTEN", ("+01|2 -01|3 -02|3 <= 0",))
    with pytest.raises(Refusal, match="does not hold"):
        inequalities.table.__wrapped__()


@pytest.mark.parametrize("seed", range(8))
def test_value_and_price_stay_below_every_tree_for_any_multipliers(seed):
    n, rng = 6, np.random.default_rng(seed)
    matrix, pi = random_matrix(seed, n, "integer", 0.7).astype(int), rng.integers(1, 4, n)
    kind = np.sort(rng.integers(0, len(inequalities.WRITTEN), 3 * seed))
    vertices = np.array([rng.permutation(n) for _ in kind], int).reshape(-1, n)
    for row, own in zip(vertices, kind, strict=True):
        row[inequalities.table().size[own] :] = row[0]
    arrays = rng.integers(-2, 3, 2 * n * n), kind, vertices.T.ravel(), rng.integers(0, 6, len(kind))
    packed = (Array(array, 0, len(array)) for array in arrays)
    pricing = TripletPricing(semidefinite.validated_dual(VertexSet(matrix, pi), 3, *packed))

    z = points_of_all_trees(n)
    cost = np.einsum("ab,k,abkt->t", matrix, pi, z) // 2
    side = z[0].all(1).T & (np.arange(n) > 0)
    notes = np.repeat(pricing.first_notes()[None], len(cost), 0)
    charges = np.array([pricing.charge(side & (np.arange(n) <= v), notes, v) for v in range(1, n)])
    assert charges.min() >= 0 and charges.any()
    assert (pricing.value + charges.sum(0) <= 3 * cost).all()


@pytest.fixture
def proof(weak_semidefinite):
    graph = instance_of(random_matrix(1, 9, density=0.6))
    header, arrays = opened(certificate_of(graph, method="branch", threads=1)[1])
    assert verdict_on(graph, header, arrays).status == "optimal"
    assert arrays["rank"][-1] and arrays["triplet_rows"][-1] and arrays["uses"][-2]
    return graph, header, arrays


def last_row(arrays):
    """The places of the root lemma's last row."""
    return arrays["triplet_vertices"][-6 * arrays["triplet_rows"][-1] :].reshape(6, -1)[:, -1]


def claim_more(header, arrays):
    header["bound"] += 1
    arrays["bound"][-1] += 1


def unsort_kinds(_, arrays):
    counts = arrays["triplet_rows"]
    end = counts[: counts.argmax() + 1].sum()
    arrays["triplet_kind"][end - 2 : end] = 1, 0


FORGERIES = {
    "not ruled out": claim_more,
    "a rank is out of range": lambda _, arrays: arrays["rank"].put(-1, 10),
    "factor has the wrong length": lambda _, arrays: arrays["rank"].put(-1, 1),
    "a factor is out of range": lambda _, arrays: arrays["factor"].put(-1, -(2**63)),
    "a number of rows": lambda _, arrays: arrays["triplet_rows"].put(-1, 10**12),
    "a kind of row": lambda _, arrays: arrays["triplet_kind"].put(-1, 99),
    "not sorted": unsort_kinds,
    "a vertex of a row": lambda _, arrays: last_row(arrays).put(1, 256),
    "repeats a vertex": lambda _, arrays: last_row(arrays).put(1, last_row(arrays)[2]),
    "a multiplier is out of range": lambda _, arrays: arrays["triplet_root"].put(-1, 2**30 - 1),
    "a multiplier": lambda _, arrays: arrays["triplet_root"].put(-1, 2**32),
    "the scale is too large": lambda _, arrays: arrays["scale"].put(-1, 2**57),
}


def test_forged_lemmas_are_refused(proof):
    graph, header, arrays = proof
    for reason, forge in FORGERIES.items():
        forged = dict(header), {name: array.copy() for name, array in arrays.items()}
        forge(*forged)
        verdict = verdict_on(graph, *forged)
        assert not verdict.valid and reason in verdict.reason, reason


def test_no_change_of_the_multipliers_proves_a_false_bound(proof):
    graph, header, arrays = proof
    assert header["bound"] == optimum(random_matrix(1, 9, density=0.6))
    claim_more(header, arrays)
    rng = np.random.default_rng(0)
    for name in ("factor", "triplet_root", "scale") * 10:
        values = np.rint(arrays[name] * rng.uniform(0.5, 2, len(arrays[name]))).astype(np.int64)
        assert not verdict_on(graph, header, arrays | {name: values}).valid
