"""Whatever the default method proves, it certifies, and the certificate fits that graph alone."""

import json
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from forging import certificate_of, opened
from oracles import WEIGHT_KINDS, instance_of, optimum, random_matrix
from shapes import SHAPES, shuffled

import milp
from milp.cli.main import main


def assert_certifies(matrix, maximize, **options):
    graph = instance_of(matrix)
    result, content = certificate_of(graph, maximize=maximize, **options)
    verdict = milp.check_certificate(graph, content)
    assert (verdict.status, result.evidence) == ("optimal", "checked certificate")
    assert verdict.bound == pytest.approx(optimum(matrix, maximize), rel=1e-9)


@pytest.mark.parametrize("method", ["auto", "branch"])
@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_seeded_graphs(weak_duals, kind, method):
    for seed in range(22):
        matrix = random_matrix(seed, 1 + seed % 11, kind)
        assert_certifies(matrix, seed % 2 == 1, method=method, warm_start=seed % 4 < 2)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_reductions(weak_duals, shape):
    for seed in range(12):
        assert_certifies(shuffled(shape, seed), seed % 4 == 3, method="branch")


@pytest.mark.parametrize(
    ("graph", "rule"),
    [("karate", "sets"), ("davis", "sets"), ("gnp:20:0.5:1", "sets"), ("prisms:9", "blocks")],
)
def test_larger_graphs(graph, rule):
    result, content = certificate_of(graph)
    assert (result.status, opened(content)[0]["rule"]) == ("optimal", rule)


@pytest.mark.parametrize("options", [{"time_limit": 1e-4}, {"time_limit": 0.2}, {"gap": 0.08}])
def test_a_run_that_stops_early_certifies_its_bound(options):
    result, content = certificate_of("gnp:34:0.3:1", **options)
    verdict = milp.check_certificate("gnp:34:0.3:1", content)
    assert (verdict.status, verdict.cost, verdict.bound) == ("feasible", result.cost, result.bound)


@pytest.fixture
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = nx.relabel_nodes(nx.karate_club_graph(), "m{}".format)
    nx.write_weighted_edgelist(graph, "club.txt")
    assert main(["certify", "club.txt", "--certificate", "club.cert"]) == 0
    return graph


def test_another_order_or_format_is_the_same_graph(club):
    Path("reversed.txt").write_text("\n".join(Path("club.txt").read_text().splitlines()[::-1]))
    nx.write_graphml(club, "club.graphml")
    for path in ("reversed.txt", "club.graphml"):
        verdict = milp.check_certificate(path, "club.cert")
        assert (verdict.status, verdict.bound) == ("optimal", 2229)


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: graph.add_edge("m0", "m1", weight=4.000001),
        lambda graph: graph.add_edge("m0", "m33", weight=1),
        lambda graph: graph.remove_edge("m0", "m1"),
        lambda graph: nx.relabel_nodes(graph, {"m9": "m99"}, copy=False),
        lambda graph: graph.add_edge("m0", "new", weight=1),
    ],
)
def test_another_graph_is_refused(club, capsys, change):
    change(club)
    nx.write_weighted_edgelist(club, "other.txt")
    capsys.readouterr()
    assert main(["check", "other.txt", "club.cert", "--json"]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["valid"] is False and "another graph" in err


def test_a_tree_from_elsewhere_gets_its_distance_from_optimal(club, capsys):
    Path("flat.nwk").write_text(f"({','.join(club)});")
    capsys.readouterr()
    assert main(["certify", "club.txt", "flat.nwk", "--certificate", "c", "--json"]) == 0
    answer, flat = json.loads(capsys.readouterr().out), 34 * club.size("weight")
    assert (answer["given_cost"], answer["given_gap"]) == (flat, (flat - 2229) / flat)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--certificate", "club.txt"],
        ["tree.nwk", "--certificate", "tree.nwk"],
        ["--certificate", "out.json", "-o", "out.json"],
    ],
)
def test_the_certificate_overwrites_no_other_file_of_the_run(club, arguments):
    Path("tree.nwk").write_text(f"({','.join(club)});")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["certify", "club.txt", *arguments]) == 2
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_the_checker_needs_numpy_alone(tmp_path):
    graph = milp.load("karate")
    milp.certify(graph, certificate=tmp_path / "proof")
    np.savez(tmp_path / "graph", graph.names, graph.tails, graph.heads, graph.weights)
    script = (
        "import json, sys, numpy, milp.check\n"
        "names, *edges = numpy.load('graph.npz').values()\n"
        "verdict = milp.check.check(names.tolist(), *edges, open('proof', 'rb'))\n"
        "print(json.dumps([verdict.bound, list(sys.modules)]))"
    )
    bound, loaded = json.loads(
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    )
    assert bound == 853
    assert not {"numba", "scipy", "pulp", "ortools", "highspy"} & set(loaded)
    assert all(name.startswith("milp.check") for name in loaded if name.startswith("milp."))


def test_a_flat_tree_past_the_bound_has_no_gap():
    details = milp.certify("complete:4", "(0,1,2,3);", maximize=True).details
    assert (details["given_cost"], details["given_gap"]) == (24, None)
