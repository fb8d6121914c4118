"""Exported models, solved by stand-alone solvers and decoded."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import highspy
import numpy as np
import oracles
import pulp
import pytest

import milp
from milp.cli.main import main
from milp.mip.formulations import MODELS

CATALOGUE = Path(__file__).parents[2] / "models"


def by_cbc(model, solution):
    command = [pulp.PULP_CBC_CMD.pulp_cbc_path, model, "-cuts", "off", "-solve", "-solu", solution]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    verdict = solution.read_text().partition("\n")[0]
    assert verdict.startswith("Optimal")
    return float(verdict.split()[-1])


def by_highs(model, solution):
    highs = highspy.Highs()
    highs.silent()
    assert highs.readModel(str(model)) == highspy.HighsStatus.kOk
    highs.run()
    highs.writeSolution(str(solution), 0)
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue()


@pytest.mark.parametrize("model", ["triplet", "ultrametric"])
@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("solver", [by_cbc, by_highs])
@pytest.mark.parametrize(
    ("n", "kind", "scale", "maximize"),
    [(5, "negative", 1, False), (5, "real", 1e-9, True), (2, "decimal", 1, False)],
)
def test_a_round_trip_gives_the_optimum(tmp_path, model, suffix, solver, n, kind, scale, maximize):
    matrix = oracles.random_matrix(2, n, kind, 0.9) * scale
    names = ("End\nMinimize", 'é\r"' * 2000, "x_0_1_2 1", "\\", "*")[:n]
    instance = replace(oracles.instance_of(matrix), names=names)
    path, solution = tmp_path / f"model{suffix}", tmp_path / "solution"
    exported = milp.export(instance, path, model=model, maximize=maximize)
    best = pytest.approx(oracles.optimum(matrix, maximize), rel=1e-8, abs=0)
    assert exported.factor * solver(path, solution) == best
    assert milp.decode(instance, solution, model=model, maximize=maximize).cost == best


@pytest.mark.parametrize("model", MODELS)
def test_the_catalogue_is_current_and_solves(tmp_path, model):
    path, solution = tmp_path / "model.lp", tmp_path / "solution"
    exported = milp.export("cycle:4", path, model=model)
    listed = CATALOGUE / f"{model}.lp"
    # Which rows are generated depends on the processor's rounding.
    end = "Subject To" if exported.relaxation else "End"
    assert path.read_text().partition(end)[0] == listed.read_text().partition(end)[0]
    for file in (path, listed):
        assert by_highs(file, solution) == pytest.approx(12)
        assert milp.decode("cycle:4", solution, model=model).cost == 12


def test_the_commands_say_that_a_sparse_model_is_a_relaxation(tmp_path, capsys):
    path, solution = tmp_path / "model.mps", tmp_path / "solution"
    assert main(["export", "florentine", "--model", "sparse", "-o", str(path)]) == 0
    assert "relaxation" in capsys.readouterr().err and "relaxation" in path.read_text()
    objective = by_cbc(path, solution)
    assert main(["decode", "florentine", str(solution), "--model", "sparse", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["details"]["objective"] == objective <= result["cost"]
    assert milp.score("florentine", result["newick"]) == result["cost"]


def test_a_solution_that_is_no_tree_is_repaired_and_says_so(tmp_path, caplog):
    (tmp_path / "solution").write_text("one 1")
    result = milp.decode("karate", tmp_path / "solution", model="sparse")
    assert (result.cost, result.status, result.details["repaired"]) == (853, "feasible", True)
    assert "is no tree" in caplog.text


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(4))
def test_an_exported_model_keeps_vertex_weights_and_required_clusters(tmp_path, model, seed):
    matrix, maximize = oracles.random_matrix(seed, 6, "integer", 0.5), seed == 3
    pi = None if model == "ultrametric" else np.random.default_rng(seed).integers(1, 9, 6)
    required = [[{0, 5}], [{1, 2, 4}, {0, 3}], [{2, 3}, {0, 2, 3, 5}], [{0, 1, 2}]][seed]
    graph = oracles.instance_of(matrix, pi, required)
    path, solution = tmp_path / "model.lp", tmp_path / "solution"
    exported = milp.export(graph, path, model=model, maximize=maximize)
    objective = round(exported.factor * by_highs(path, solution))
    result = milp.decode(graph, solution, model=model, maximize=maximize)
    assert result.cost == oracles.optimum(matrix, maximize, pi, required)
    assert all(cluster in oracles.clusters_of(result.tree.parent, 6) for cluster in required)
    assert objective == result.cost or result.details["repaired"]


@pytest.mark.parametrize(
    "text",
    [
        "# Objective value = 8\nx_0_1_2 0\nx_0_2_1 1\nx_1_2_0 -0\n",
        "objective value: 8\nx_0_2_1     0.9999999 \t(obj:0)\n",
        '<variable name="x_0_2_1" index="1" value="1"/>',
        "\ufeffx_0_2_1,1e0\r\n",
    ],
)
def test_the_decoded_tree_is_the_solutions_own_however_it_is_written(tmp_path, text):
    (tmp_path / "solution").write_text(text)
    result = milp.decode("path:3", tmp_path / "solution", model="triplet")
    assert (result.cost, result.status) == (6, "feasible")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Infeasible", "found no values"),
        ("x_0_1_2 0.5\nx_0_2_1 0.5", "not 0 or 1"),
        ("x_0_1_2 1\nx_0_2_1 1", "break 1 row"),
        ("u_0_1_2 1", "not in this model"),
    ],
)
def test_a_bad_solution_gets_one_line(tmp_path, capsys, text, complaint):
    (tmp_path / "solution").write_text(text)
    assert main(["decode", "path:3", str(tmp_path / "solution"), "--model", "triplet"]) == 2
    assert complaint in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(("graph", "name"), [("path:3", "model.txt"), ("path:500", "model.lp")])
def test_a_refused_export_writes_nothing(tmp_path, graph, name):
    assert main(["export", graph, "--model", "triplet", "-o", str(tmp_path / name)]) == 2
    assert not list(tmp_path.iterdir())
