"""Real runs: answers, failures, isolation and resuming."""

import json
import shlex
import signal
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from oracles import optimum, random_matrix

import milp
from milp.core.options import available_cores

TREE = "((1,2),(3,4));"  # of path:4, which it costs 8


def shell(name, script):
    return "--command", f"{name}=sh -c {shlex.quote(script)}"


def printing(name, text):
    return shell(name, f"echo {shlex.quote(text)}")


@pytest.fixture
def only_commands():
    Path("four.toml").write_text('instances = ["path:4"]\nconfigurations = []\nthreads = 1\n')
    return "four.toml"


def test_every_exact_solver_finds_the_optimum_in_both_senses(bench):
    matrices = {kind: random_matrix(3, 7, kind, 0.8) for kind in ("integer", "real", "negative")}
    Path("graphs").mkdir()
    for kind, matrix in matrices.items():
        np.save(f"graphs/{kind}.npy", matrix)
    chosen = [f"-c{name}" for name in ("default", "certify", "recurrence", "triplet/cpsat")]
    assert bench("graphs", *chosen, "--minimize", "--maximize") == 0
    assert len(bench.stored()) == 24
    for run in bench.stored():
        setting, answer = run["setting"], run["answer"]
        best = optimum(matrices[Path(setting["instance"]).stem], setting["sense"] == "maximize")
        assert (answer["outcome"], answer["cost"]) == ("optimal", pytest.approx(best))
        assert run["machine"]["versions"]["numba"]


def test_peers_score_as_their_own_libraries_trees_do(bench):
    import networkx
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform
    from sknetwork.hierarchy import Paris, dasgupta_cost

    matrix = networkx.to_numpy_array(networkx.karate_club_graph())
    trees = {
        "paris": Paris().fit_predict(matrix),
        "average": linkage(squareform(matrix.max() - matrix, checks=False), "average"),
    }
    assert bench("karate-weighted", "-c", "peers", "--threads", 1) == 0
    answers = bench.answers()
    assert [answer["outcome"] for answer in answers.values()] == ["feasible"] * 7
    for name, tree in trees.items():
        expected = dasgupta_cost(matrix, tree) * matrix.sum() / 2
        assert answers[name]["cost"] == pytest.approx(expected)


def test_ward_clusters_the_standardized_rows(bench):
    from scipy.cluster.hierarchy import ward
    from scipy.stats import zscore

    rows = np.random.default_rng(0).random((30, 3)) * [1, 10, 1000]
    np.save("rows.npy", rows)
    assert bench("rows.npy", "--features", "rbf", "-c", "ward", "--threads", 1) == 0
    expected = milp.score(rows, ward(zscore(rows)), features="rbf")
    assert bench.answers()["ward"]["cost"] == pytest.approx(expected)


def test_plain_runs_and_solver_options_reach_the_outside_solvers_alone(bench):
    words = "prisms:1", "-c", "average", "-c", "triplet/highs", "--threads", 1
    assert (
        bench(*words) == bench(*words, "--plain", "--log", "--solver-option", "presolve=off") == 0
    )
    answers = bench.answers()
    assert answers["triplet/highs"]["details"]["assisted"] and len(answers) == 3
    plain = answers["triplet/highs,plain,log,solver-option=presolve=off"]
    assert (plain["outcome"], plain["cost"], plain["details"]["assisted"]) == ("optimal", 48, False)
    assert {"nodes", "root_bound"} <= plain["details"].keys()
    (log,) = bench.folder.glob("runs/*plain*.log")
    assert "HiGHS" in log.read_text()


def test_vertex_weights_and_required_clusters_make_other_problems(bench):
    Path("study").mkdir()
    Path("study/weights.csv").write_text("0,0.3333333333\n1,1\n2,2\n3,1\n4,5\n")
    Path("study/ends.nwk").write_text("((0,4),1);")
    Path("study/x.toml").write_text(
        'instances = ["path:5", {graph = "path:5", vertex_weights = "weights.csv"}, '
        '{graph = "path:5", require = "ends.nwk"}]'
    )
    assert bench("study/x.toml", "-cdefault", "-crecurrence", "-caverage", "--threads", 1) == 0
    runs = sorted(bench.stored(), key=lambda run: run["order"])
    assert [run["answer"]["outcome"] for run in runs] == [
        *("optimal", "optimal", "feasible"),
        *("optimal", "refused", "feasible"),
        *("optimal", "refused", "refused"),
    ]
    assert len({run["fingerprint"] for run in runs}) == 3
    assert runs[3]["setting"]["instance"] == "path:5 (vertex_weights=weights.csv)"
    matrix = np.eye(5, k=1) + np.eye(5, k=-1)
    best = optimum(matrix, False, np.array([0.3333333333, 1, 2, 1, 5]))
    assert runs[3]["answer"]["cost"] == pytest.approx(best)


def test_a_command_gets_the_graph_and_the_settings(bench):
    matrix = random_matrix(1, 4, "real", 1.0)
    np.save("graph.npy", matrix)
    script = f'cp "$1" given.mtx; echo "$2 $3 $4 $5" > given.txt; echo "{TREE}"'
    line = f"mine=sh -c '{script}' sh {{graph}} {{sense}} {{seed}} {{threads}} {{time_limit}}"
    assert bench("graph.npy", "--command", line, "-c", "mine,threads=1", "--maximize") == 0
    from scipy.io import mmread

    assert np.array_equal(mmread("given.mtx").toarray(), matrix)
    assert Path("given.txt").read_text() == "maximize 0 1 60\n"
    expected = 2 * matrix.sum() - 2 * (matrix[0, 1] + matrix[2, 3])
    assert bench.answers()["mine"]["cost"] == pytest.approx(expected)


def test_failures_are_recorded_and_the_rest_go_on(bench, only_commands):
    hoard = f"{sys.executable} -c 'import time; x = b\"x\" * 2**28; time.sleep(600)'"
    commands = [
        shell("exits", "echo out of luck >&2; exit 3"),
        shell("kills-its-run", "sleep 0.1; kill -SEGV $PPID; sleep 600"),
        ("--command", f"hoards={hoard}"),
        printing("good", TREE),
    ]
    assert bench(only_commands, *np.ravel(commands), "--memory-limit", 0.1) == 0
    answers = bench.answers()
    assert {name: answer["outcome"] for name, answer in answers.items()} == {
        "exits": "crashed",
        "kills-its-run": "crashed",
        "hoards": "memory",
        "good": "feasible",
    }
    assert answers["exits"]["message"] == "exit status 3: out of luck"
    assert answers["good"]["cost"] == 8


def test_a_hanging_run_is_killed_with_its_children(bench, only_commands):
    hang = shell("hangs", "sleep 600 & echo $! > pid; wait")
    assert bench(only_commands, *hang, "--time-limit", 0.1) == 0
    assert bench.answers()["hangs"]["outcome"] == "timeout"
    bench.until(lambda: not bench.is_running(int(Path("pid").read_text())))


def test_false_answers_fail_the_benchmark(bench, only_commands):
    lies = {
        "silent": "",
        "short": "((1,2),3);",
        "twice": "((1,2),(3,3));",
        "cheaper": json.dumps({"newick": TREE, "cost": 7}),
        "past-itself": json.dumps({"newick": TREE, "bound": 9}),
        "wordy": json.dumps({"newick": TREE, "bound": "8"}),
    }
    assert bench(only_commands, *np.ravel([printing(*lie) for lie in lies.items()])) == 1
    assert {name: a["outcome"] for name, a in bench.answers().items()} == dict.fromkeys(
        lies, "false"
    )
    assert bench.out.startswith("FAILED: 6 ")


def test_a_star_is_no_answer_when_maximizing(bench, only_commands):
    assert bench(only_commands, *printing("star", "(1,2,3,4);"), "--minimize", "--maximize") == 1
    outcomes = {run["setting"]["sense"]: run["answer"]["outcome"] for run in bench.stored()}
    assert outcomes == {"minimize": "feasible", "maximize": "false"}


def test_a_bound_past_another_runs_tree_fails_the_benchmark(bench, only_commands):
    proud = printing("proud", json.dumps({"newick": "(((1,2),3),4);", "bound": 9}))
    assert bench(only_commands, *proud) == 0
    assert bench(only_commands, *printing("good", TREE), "--write-table", "table.csv") == 1
    assert (
        "proud on path:4 (minimize, seed 0): its bound 9 is past a tree of 8 from good"
        in (bench.out.splitlines()[1])
    )
    assert not Path("table.csv").exists()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_an_ended_harness_leaves_nothing_and_resumes(
    bench, only_commands, own_temporary_folder, ending
):
    stall = "[ {seed} -lt 2 ] || [ -e go ] || { sleep 600 & echo $! >> pids; wait; }"
    script = f"{stall}; echo {{seed}} >> finished; echo '{TREE}'"
    words = only_commands, *shell("mine", script), "--seeds", 4
    harness = bench.start(*words)
    bench.until(lambda: len(bench.stored()) == 2 and Path("pids").exists())
    assert bench(*words) == 2 and "another benchmark is writing" in bench.err
    before = bench.stored()
    harness.send_signal(ending)
    assert harness.wait() == (130 if ending == signal.SIGINT else -ending)
    bench.until(lambda: not any(bench.is_running(int(p)) for p in Path("pids").read_text().split()))
    bench.until(lambda: not list(own_temporary_folder.glob("hcmilp-*")))
    Path("go").touch()
    assert bench(*words) == 0
    assert sorted(Path("finished").read_text().split()) == ["0", "1", "2", "3"]
    assert len(bench.stored()) == 4 and all(run in bench.stored() for run in before)


def test_a_changed_graph_is_run_again(bench):
    for weight, options, cost in (2, [], 14), (5, [], 20), (5, ["--unweighted"], 12):
        Path("graph.txt").write_text(f"a b {weight}\nb c 1\nc d 1\na c 1\n")
        assert bench("graph.txt", *printing("mine", TREE), "-c", "mine", *options) == 0
        assert [run["answer"]["cost"] for run in bench.stored()] == [cost]


@pytest.mark.skipif(sys.platform != "linux", reason="runs are pinned to cores on Linux only")
def test_runs_never_share_a_core_even_across_benchmarks(bench, only_commands):
    report = "import os, time; start = time.time(); time.sleep(0.15); "
    report += "print([start, time.time(), *os.sched_getaffinity(0)], file=open('spans', 'a')); "
    command = "--command", f'mine={sys.executable} -S -c "{report}print({TREE!r})"'
    other = bench.spawn("-m", "milp", "bench", only_commands, *command, "--seeds", 8, "-o", "other")
    bench.until(Path("spans").exists)
    wide = min(available_cores(), 2)
    assert bench(only_commands, *command, "--seeds", 3, "--threads", wide) == other.wait() == 0
    spans = [json.loads(line) for line in Path("spans").read_text().splitlines()]
    assert sorted(len(span) - 2 for span in spans) == [1] * 8 + [wide] * 3
    for one, another in combinations(spans, 2):
        assert one[1] <= another[0] or another[1] <= one[0] or not {*one[2:]} & {*another[2:]}
