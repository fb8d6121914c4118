"""Vertex weights and required clusters, from the input to the certificate."""

from dataclasses import replace

import numpy as np
import pytest
from forging import certificate_of, opened, verdict_on
from oracles import (
    VERTEX_WEIGHT_KINDS,
    WEIGHT_KINDS,
    all_trees,
    clusters_of,
    instance_of,
    optimum,
    plain_cost,
    random_clusters,
    random_matrix,
    random_vertex_weights,
)
from shapes import SHAPES, shuffled

import milp
from milp.cli.main import main
from milp.core.problem import integer_problem
from milp.core.tree import Tree, balanced_parents, children_of
from milp.core.verify import verified_cost


def assert_proved(matrix, pi, required, maximize, **options):
    result, _ = certificate_of(
        instance_of(matrix, pi, required), maximize=maximize, threads=1, **options
    )
    best = optimum(matrix, maximize, pi, required)
    assert (result.status, result.evidence) == ("optimal", "checked certificate")
    assert result.cost == pytest.approx(best, rel=1e-9)
    assert result.cost == pytest.approx(plain_cost(matrix, result.tree.parent, pi), rel=1e-12)
    clusters = clusters_of(result.tree.parent, len(matrix))
    assert all(cluster in clusters for cluster in required)


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("require", [False, True])
def test_seeded_graphs_agree_with_the_recurrence(require, maximize):
    for seed in range(60):
        n = 3 + seed % 9
        matrix = random_matrix(seed, n, WEIGHT_KINDS[seed % 5])
        pi = random_vertex_weights(seed, n, VERTEX_WEIGHT_KINDS[seed % 4])
        required = random_clusters(seed, n) if require else []
        assert_proved(matrix, pi, required, maximize, warm_start=seed % 7 < 3)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_rules_on_splits_hold_with_weights(weak_duals, shape):
    for seed in range(12):
        matrix = shuffled(shape, seed)[:10, :10]
        pi = random_vertex_weights(seed, 10, "few" if seed % 3 else "integer")
        required = [{0, 1}, {2, 3}] if seed % 2 else []
        assert_proved(matrix, pi, required, seed % 4 == 3, method="branch", warm_start=False)


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("vertex_kind", ["real", "skewed"])
@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_rounded_weights_keep_each_cost_within_the_stated_error(kind, vertex_kind, maximize):
    matrix, pi = random_matrix(2, 5, kind, 0.8), random_vertex_weights(2, 5, vertex_kind)
    instance, sign = instance_of(matrix, pi), -1 if maximize else 1
    problem, units = integer_problem(instance, "maximize" if maximize else "minimize")
    for parent in all_trees(5):
        cost, true = problem.cost(parent), plain_cost(matrix, parent, pi)
        assert verified_cost(instance, Tree(instance.names, parent)) == pytest.approx(true, 1e-12)
        assert not problem.can_shift or problem.nonnegative().cost(parent) == cost
        assert abs(units.to_user(cost) - true) <= abs(units.unit) * units.error + 1e-13 * abs(true)
        assert units.to_user(cost) == pytest.approx(true, rel=1e-3)
    result, _ = certificate_of(instance, maximize=maximize, threads=1)
    best = optimum(matrix, maximize, pi)
    assert sign * result.bound <= sign * best + 1e-13 * abs(best) and result.gap < 1e-5


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("kind", ["unweighted", "integer", "decimal"])
def test_degrees_give_isolated_vertices_no_weight(kind, maximize):
    matrix = np.pad(random_matrix(1, 7, kind, 0.6), (0, 2))
    for text, required in ((None, []), ("((0,7),(1,2,8));", [{0, 7}, {1, 2, 8}])):
        graph = milp.load(instance_of(matrix), vertex_weights="degree", require=text)
        result, _ = certificate_of(graph, maximize=maximize)
        assert result.status == "optimal"
        assert result.cost == pytest.approx(optimum(matrix, maximize, matrix.sum(1), required))


@pytest.mark.parametrize("maximize", [False, True])
def test_the_heuristic_keeps_the_clusters_and_certifies_its_bound(maximize):
    matrix, pi = random_matrix(0, 13, "integer", 0.5), random_vertex_weights(0, 13, "integer")
    required = [set(range(6))]
    result, _ = certificate_of(
        instance_of(matrix, pi, required), maximize=maximize, method="heuristic", gap=0.4
    )
    low, high = sorted([result.bound, result.cost])
    assert low <= optimum(matrix, maximize, pi, required) <= high and result.gap <= 0.4


@pytest.mark.parametrize(
    ("text", "clusters"),
    [
        ("(0,1,2);", []),
        ("3;", []),
        ("((0,1));", [{0, 1}]),
        ("((((0),(1))),((2,3)x:1,4));", [{0, 1}, {2, 3}, {2, 3, 4}]),
        ("((0,1,2,3,4,5));", []),
    ],
)
def test_the_root_and_nodes_of_one_child_require_nothing(text, clusters):
    required = milp.load("path:6", require=text).required
    assert ([] if required is None else clusters_of(required, 6)[6:-1]) == clusters


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"vertex_weights": {"0": 1, "1": 2}}, "vertex 2 has no"),
        ({"vertex_weights": {"0": 1, "1": 2, "2": 1, "x": 1}}, "x is given"),
        ({"vertex_weights": b"0,1\n1,2\n2,1\n1,3\n"}, "1 is given a vertex weight more than once"),
        ({"vertex_weights": [1, 0, 1]}, "weight of 1 is 0, but"),
        ({"vertex_weights": [1, 1, -2.5]}, "weight of 2 is -2.5, but"),
        ({"vertex_weights": [1, 1, 1e300]}, "weight of 2 is 1e.300, but"),
        ({"require": "((0,x),1);"}, "leaf x is not in the graph"),
        ({"require": "((0,1),1);"}, "leaf 1 is in the tree more than once"),
        ({"require": "((0,1),2);", "start": "(0,(1,2));"}, "cluster that joins '0' and '1'"),
    ],
)
def test_bad_names_and_weights_are_named(options, complaint):
    with pytest.raises(milp.InputError, match=complaint):
        milp.solve("path:3", **options)


@pytest.mark.parametrize("vertex_weights", ["degree", [np.pi, 1, 2**0.5]])
def test_a_graph_without_edges_costs_nothing(vertex_weights):
    result, _ = certificate_of(instance_of(np.zeros((3, 3))), vertex_weights=vertex_weights)
    assert (result.status, result.cost) == ("optimal", 0)


def test_a_degree_that_is_not_positive_is_named():
    with pytest.raises(milp.InputError, match="degree of 1 is -1"):
        milp.load(instance_of(np.diag([1, -2, 3], 1)), vertex_weights="degree")


def test_the_verifier_finds_every_tree_that_lacks_a_cluster():
    required = [{0, 3}, {0, 1, 3, 5}]
    instance = instance_of(np.ones((6, 6)), None, required)
    for parent in all_trees(6):
        tree, clusters = Tree(instance.names, parent), clusters_of(parent, 6)
        if all(cluster in clusters for cluster in required):
            assert verified_cost(instance, tree) == 70
        else:
            with pytest.raises(milp.VerificationError, match="required cluster"):
                verified_cost(instance, tree)


def test_a_certificate_is_bound_to_its_weights_and_clusters():
    graph, given = "grid:2:3", {"vertex_weights": "degree", "require": "((0,5),(1,2,4));"}
    content, plain = certificate_of(graph, **given)[1], certificate_of(graph)[1]
    for changes, complaint in (
        ({"vertex_weights": None}, "for vertex weights, and none were given"),
        ({"vertex_weights": [1, 2, 3, 4, 5, 6]}, "other vertex weights"),
        ({"require": None}, "for required clusters, and none were given"),
        ({"require": "((0,5),(1,2));"}, "other required clusters"),
    ):
        assert complaint in milp.check_certificate(graph, content, **given | changes).reason
    for option, value in given.items():
        assert "without" in milp.check_certificate(graph, plain, **{option: value}).reason
    header, arrays = opened(content)
    arrays["tree"] = children_of(balanced_parents(6))
    assert "lacks a required" in verdict_on(milp.load(graph, **given), header, arrays).reason


def test_a_certificate_holds_for_any_order_of_vertices_and_clusters():
    matrix, order = random_matrix(4, 9, "real", 0.6), np.random.default_rng(0).permutation(9)
    content = certificate_of(
        instance_of(matrix), vertex_weights="degree", require="(((0,1),2,8),(3,4),(5,6));"
    )[1]
    other = replace(instance_of(matrix[np.ix_(order, order)]), names=tuple(map(str, order)))
    verdict = milp.check_certificate(
        other, content, vertex_weights="degree", require="(7,(6,5),(4,3),(8,(1,0),2));"
    )
    assert verdict.valid


def test_the_commands_take_both_and_keep_their_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"w.csv": "name,count\n3,4\n0,1\n1,2\n2,3\n", "r.nwk": "((0,2),1);"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    given = ["path:4", "--vertex-weights", "w.csv", "--require", "r.nwk"]
    assert main(["certify", *given, "--certificate", "proof", "-o", "tree.nwk"]) == 0
    assert main(["check", *given, "proof"]) == 0
    assert main(["check", *given[:3], "proof"]) == 1
    capsys.readouterr()
    assert main(["score", *given[:3], "tree.nwk"]) == 0
    assert "22" in capsys.readouterr().out
    assert main(["solve", *given, "-o", "r.nwk"]) == 2
    assert main(["certify", *given, "--certificate", "w.csv"]) == 2
    assert files == {name: (tmp_path / name).read_text() for name in files}
