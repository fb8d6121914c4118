"""Recording a search's task graph, and replaying it on more workers."""

import pytest
from oracles import instance_of, optimum, random_matrix

from milp.bench.replay import Node, longest_chain, recorded, replayed_seconds
from milp.branching.choice import Choice
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.runtime.cluster_pool import ClusterPool
from milp.runtime.run import Run


@pytest.mark.parametrize(("workers", "seconds"), [(1, 15), (2, 9), (4, 6), (256, 6)])
def test_a_fork_and_a_join(workers, seconds):
    nodes = [Node((), here=2), *[Node((0,), away=3)] * 4, Node((1, 2, 3, 4), here=1)]
    assert replayed_seconds(nodes, workers, handover=0, travel=0) == seconds


def test_handing_over_limits_many_short_tasks():
    nodes = [Node(()), *[Node((0,), away=1)] * 100]
    assert replayed_seconds(nodes, 256, handover=0.5, travel=2) == 53


def test_the_splits_of_a_recorded_search_are_side_by_side(monkeypatch, weak_duals):
    monkeypatch.setattr(ClusterPool, "overhead", 0)
    matrix = random_matrix(1, 12, "integer", 0.6)
    run = Run(*integer_problem(instance_of(matrix), "minimize"), Options(threads=1))
    nodes = recorded(run, Choice(3, 3))
    assert run.bound == optimum(matrix)
    counted = [Node(node.after, away=bool(node.here or node.away)) for node in nodes]
    tasks = sum(node.away for node in counted)
    assert replayed_seconds(counted, 1, 0, 0) == tasks > 1.5 * longest_chain(counted)
