"""`milp.solve` as a caller sees it: endings, options, threads."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracles import optimum, random_matrix

import milp
from milp.cli.main import main

# Far beyond every method.
HARD = "gnp:60:0.3:1"


@pytest.mark.parametrize(
    ("graph", "cost"),
    [("karate", 853), ("karate-weighted", 2229), ("lesmis-weighted", 10212), ("prisms:3", 432)],
)
def test_published_optima(graph, cost):
    result = milp.solve(graph)
    assert (result.status, result.cost, result.bound, result.gap) == ("optimal", cost, cost, 0)
    assert (result.stop_reason, result.evidence) == ("proved", "exact arithmetic")


@pytest.mark.parametrize("method", ["auto", "branch", "heuristic"])
def test_a_time_limit_leaves_a_tree_and_an_open_gap(method):
    result = milp.solve(HARD, method=method, time_limit=0.3)
    assert (result.status, result.stop_reason) == ("feasible", "time_limit")
    assert result.bound < result.cost == milp.score(HARD, result)


@pytest.mark.parametrize("method", ["branch", "subsets"])
def test_a_run_cut_short_at_any_moment_has_a_true_bound(method):
    true = milp.solve("gnp:21:0.4:3").cost
    for limit in np.geomspace(1e-4, 0.1, 12):
        result = milp.solve("gnp:21:0.4:3", method=method, time_limit=limit)
        assert result.bound <= true <= result.cost
        assert (result.status == "optimal") == (result.bound == result.cost)


def test_a_gap_ends_the_run():
    result = milp.solve(HARD, gap=0.3)
    assert (result.status, result.stop_reason) == ("feasible", "gap")
    assert 0 < result.gap <= 0.3


def test_progress_only_improves_and_stop_ends_the_run():
    seen, stop = [], threading.Event()

    def watch(point):
        seen.append(point)
        if len(seen) == 2:
            stop.set()

    result = milp.solve(HARD, progress=watch, stop=stop)
    assert result.stop_reason == "interrupted"
    _, costs, bounds = map(np.diff, zip(*seen, *result.history[-1:], strict=True))
    assert (costs <= 0).all() and (bounds >= 0).all()


def test_ctrl_c_keeps_the_best_tree():
    script = f"import milp; print(milp.solve({HARD!r}, progress=lambda _: print()).stop_reason)"
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().strip() == b"interrupted"


def test_one_thread_and_a_seed_repeat_a_run():
    first, second = (milp.solve("davis", threads=1, seed=5) for _ in range(2))
    assert (first.cost, first.newick, first.details) == (1116, second.newick, second.details)


def test_calls_from_several_threads_at_once():
    matrices = [random_matrix(seed, 13, "integer") for seed in range(24)]
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda matrix: milp.solve(matrix, maximize=False), matrices)
    assert [result.bound for result in results] == [optimum(matrix) for matrix in matrices]


@pytest.mark.parametrize("method", ["auto", "branch", "subsets", "heuristic", "milp"])
@pytest.mark.parametrize("matrix", [[[0]], np.zeros((2, 2)), np.zeros((5, 5)), [[0, 3], [3, 0]]])
def test_the_smallest_graphs(matrix, method):
    result = milp.solve(np.array(matrix), method=method, maximize=False)
    assert (result.status, result.cost) == ("optimal", np.sum(matrix))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--time-limit", "0"], "time limit"),
        (["--time-limit", "nan"], "time limit"),
        (["--gap", "1"], "gap"),
        (["--threads", "0"], "threads"),
        (["--seed", "-1"], "seed"),
        (["--method", "subsets"], "up to 26 vertices"),
        (["--method", "branch", "--solver", "cbc"], "goes with method milp"),
        (["--minimize", "--maximize"], "not allowed"),
    ],
)
def test_bad_options_get_one_line(capsys, options, complaint):
    assert main(["solve", "karate", *options]) == 2
    out, err = capsys.readouterr()
    assert not out and complaint in err.splitlines()[-1]


@pytest.mark.parametrize(
    "option",
    [
        {"warm_start": "nonsense"},
        {"maximize": "no"},
        {"plain": [True]},
        {"threads": True},
        {"seed": 1.5},
        {"time_limit": "60"},
        {"method": ["auto"]},
        {"solver_option": "no sign"},
        {"log": 3},
        {"start": 3},
        {"certify": True},
        {"progress": "yes"},
        {"stop": True},
    ],
)
@pytest.mark.parametrize("function", [milp.solve, milp.certify])
def test_nonsense_is_refused(function, option):
    with pytest.raises(milp.InputError):
        function("path:3", **option)


@pytest.mark.parametrize("method", ["auto", "heuristic", "milp"])
def test_the_answer_is_never_worse_than_any_kind_of_start(method, tmp_path):
    best = milp.solve("karate")
    milp.save(best, tmp_path / "tree.json")
    for start in (best, best.tree, best.newick, best.linkage, tmp_path / "tree.json"):
        assert milp.solve("karate", start=start, method=method, time_limit=1e-9).cost == 853


@pytest.mark.parametrize(
    "start", ["((0,1,2),(3,4,5,6),7);", "(((0,(1))),2,3,4,5,6,7);", "(0,1,2,3,4,5,6,7);"]
)
def test_a_start_need_not_be_binary(start, caplog):
    result = milp.solve("cycle:8", start=start, time_limit=1e-9)
    assert result.cost <= milp.score("cycle:8", start)
    assert milp.solve("cycle:8", start=start).status == "optimal"
    assert "not binary" not in caplog.text


def test_a_start_past_every_binary_tree_is_pointed_out(caplog):
    assert milp.solve("complete:4", start="(0,1,2,3);", maximize=True).cost == 20
    assert "not binary" in caplog.text


def test_interim_results_are_verified():
    seen, stop = [], threading.Event()
    final = milp.solve(HARD, interim=lambda result: (seen.append(result), stop.set()), stop=stop)
    assert milp.score(HARD, seen[0]) == seen[0].cost >= final.cost


def test_importing_the_package_loads_no_solver():
    script = "import json, sys, milp; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert not {"numba", "scipy", "pulp", "ortools", "highspy"} & set(loaded)
