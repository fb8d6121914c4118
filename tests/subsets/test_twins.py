"""The table of twins, in the solver and in the checker."""

import numpy as np
import pytest
from forging import certificate_of, opened, verdict_on
from oracles import WEIGHT_KINDS, instance_of, optimum, plain_cost, random_matrix

from milp.check import twins
from milp.check.common import Refusal
from milp.check.facts import VertexSet
from milp.graphs.subgraph import subgraph_of
from milp.runtime.threads import Workers
from milp.subsets.twins import TwinTable


def blown_up(seed, n, classes, kind):
    """Each class has a weight of its own inside, and a vertex weight that one vertex may break."""
    rng = np.random.default_rng(seed)
    between = random_matrix(seed, classes + 1, kind, 0.9)
    between = between[1:, 1:] + np.diag(between[0, 1:] * rng.integers(0, 2, classes))
    label = rng.integers(0, classes, n)
    weights = rng.integers(1, 1 + 3 ** (seed % 2), classes)[label]
    weights[0] += seed % 3 == 2
    return between[np.ix_(label, label)] * (1 - np.eye(n)), weights


def test_both_recurrences_agree_with_the_plain_one():
    for seed in range(60):
        matrix, weights = blown_up(seed, 2 + seed % 10, 2 + seed % 4, "integer")
        graph, best = (matrix.astype(np.int64), weights), optimum(matrix, False, weights)
        table = TwinTable(subgraph_of(*graph))
        assert table.lemma.bound == twins.optimum(VertexSet(*graph)) == best
        assert plain_cost(matrix, table.tree, weights) == best


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_the_search_agrees_in_both_senses(monkeypatch, weak_duals, kind):
    monkeypatch.setattr("milp.branching.choice.QUICK_SIZE", 3)
    monkeypatch.setattr("milp.branching.choice.TABLE_SHARE", 1e-9)
    used = 0
    for seed in range(8):
        (matrix, weights), maximize = blown_up(seed, 10, 4, kind), seed % 4 > 1
        graph = instance_of(matrix, weights)
        result, content = certificate_of(graph, maximize=maximize, method="branch", threads=1)
        true = pytest.approx(optimum(matrix, maximize, weights), rel=1e-9)
        assert result.cost == true and result.bound == true
        used += any(opened(content)[1].get("by_twins", ()))
    assert used >= 2


def test_a_halted_table_claims_nothing():
    graph = subgraph_of(np.kron(1 - np.eye(2, dtype=int), np.ones((4, 4), int)))
    table = TwinTable(graph, None, Workers(1, np.ones(1, np.uint8)))
    assert (table.lemma.bound, table.tree) == (0, None)


def test_a_large_bipartite_graph_is_proved_and_no_more_can_be_claimed():
    result, content = certificate_of("bipartite:18:25", threads=1)
    header, arrays = opened(content)
    assert result.status == "optimal" and arrays["by_twins"].tolist() == [1]
    header["bound"] += 1
    arrays["bound"] += 1
    assert "falls short" in verdict_on("bipartite:18:25", header, arrays).reason


def test_a_set_with_too_few_twins_is_refused():
    matrix = random_matrix(0, 40, density=0.5).astype(np.int64)
    with pytest.raises(Refusal, match="too few twins"):
        twins.optimum(VertexSet(matrix, np.ones(40, np.int64)))
