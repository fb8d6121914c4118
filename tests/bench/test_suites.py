"""The shipped suites and table, users' suites, and bad input."""

import csv
from pathlib import Path

import pytest
from oracles import optimum

from milp.bench.configurations import configurations_named
from milp.bench.known import BEST_KNOWN
from milp.bench.plan import plan
from milp.bench.sources import graph_of
from milp.bench.suites import shipped_names, suites_named
from milp.core.errors import InputError
from milp.core.problem import integer_problem


def planned(*words):
    return plan(suites_named(list(words)), {}, local=False)


def test_the_quick_suite_has_both_solvers_on_every_model():
    runs = planned("quick")
    models = "triplet", "ultrametric", "sparse"
    wanted = {"default"} | {f"{model}/{solver}" for model in models for solver in ("cbc", "cpsat")}
    assert {run.setting.configuration for run in runs} == wanted
    assert len(runs) >= 8 * len(wanted)
    assert (min(run.n for run in runs), max(run.n for run in runs)) == (6, 34)


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_suite_loads(name):
    assert planned(name)


def test_the_table_covers_the_full_suite_and_agrees_with_the_recurrence():
    with BEST_KNOWN.open() as file:
        rows = {(row["fingerprint"], row["sense"]): row for row in csv.DictReader(file)}
    runs = planned("full")
    assert len({run.fingerprint for run in runs}) >= 100
    for run in runs:
        row = rows[run.fingerprint, run.setting.sense]
        if row["status"] == "optimal":
            assert row["cost"] == row["bound"]
        if run.n <= 12:
            problem, units = integer_problem(graph_of(run.case.source, {}), run.setting.sense)
            assert float(row["cost"]) == units.to_user(round(optimum(problem.matrix())))


def test_a_folder_skips_what_is_no_graph_and_says_so(caplog):
    Path("mine").mkdir()
    for name, text in {"a.txt": "x y\ny z", "README": "two words", "b.gml": "graph ["}.items():
        Path("mine", name).write_text(text)
    assert [run.setting.instance for run in planned("mine")] == ["a.txt"]
    assert "skipped mine/b.gml" in caplog.text


def test_a_folder_with_a_shipped_suites_name_is_not_passed_over():
    Path("dense").mkdir()
    shipped = len(planned("dense"))
    Path("dense/g.txt").write_text("a b\n")
    with pytest.raises(InputError, match=r"\./dense for yours, or dense\.toml"):
        planned("dense")
    assert (len(planned("./dense")), len(planned("dense.toml"))) == (1, shipped)
    Path("quick/runs").mkdir(parents=True)
    Path("quick/runs.csv").write_text("a,b\n")
    assert len(planned("quick")) > 1, "a folder of results is no rival"


def test_a_configuration_takes_the_options_of_solve():
    words = "sparse/cbc, plain,threads=2,solver-option=a=1,solver_option=b=2", "branch,gap=0.1"
    outside, inside = configurations_named(words, {})
    assert (outside.name, outside.threads) == (
        "sparse/cbc,plain,solver-option=a=1,solver_option=b=2",
        2,
    )
    assert (outside.keywords["plain"], outside.keywords["solver_option"]) == (True, ["a=1", "b=2"])
    assert inside.keywords == {"method": "branch", "gap": 0.1}


def test_ward_is_a_peer_on_features_alone():
    for graph, count in ("iris:9:1", 8), ("karate", 7):
        Path("x.toml").write_text(f'instances = ["{graph}"]\nconfigurations = ["peers"]')
        assert len(planned("x.toml")) == count


def test_files_of_one_name_go_by_their_folders():
    for weight, folder in enumerate("ab", 1):
        Path(folder).mkdir()
        Path(folder, "g.txt").write_text(f"x y {weight}\n")
    assert [run.setting.instance for run in planned("a/g.txt", "b/g.txt")] == ["a/g.txt", "b/g.txt"]


def test_a_suite_file_finds_its_files_beside_itself():
    Path("study/graphs").mkdir(parents=True)
    Path("study/graphs/one.txt").write_text("a b 2\nb c 3\n")
    Path("study/two.txt").write_text("a b 2\n")
    Path("study/mine.toml").write_text(
        'instances = ["two.txt", "grid:{2,3}:{4, 5}"]\ninclude = ["graphs"]\n'
        'senses = ["maximize"]\nseeds = 2\nreading = {unweighted = true}\n'
    )
    runs = planned("study/mine.toml")
    names = ["two.txt", "grid:2:4", "grid:2:5", "grid:3:4", "grid:3:5", "one.txt"]
    assert [run.setting.instance for run in runs[::2]] == names
    assert {(run.setting.sense, run.setting.seed) for run in runs} == {
        ("maximize", 0),
        ("maximize", 1),
    }
    assert runs[-1].fingerprint == planned("path:3")[0].fingerprint


@pytest.mark.parametrize(
    ("words", "file", "cause"),
    [
        ([], "", "holds no results"),
        (["quik"], "", "no suite, folder, file or built-in"),
        (["karate", "-c", "simplex"], "", "unknown configuration 'simplex'"),
        (["karate", "-c", "default,branch"], "", "give each its own -c"),
        (["karate", "-c", "default,log=x"], "", "one of the options"),
        (["karate", "-c", "default,gap=wide"], "", "gap takes a number"),
        (["karate", "-c", "branch,plain"], "", "goes with method milp"),
        (["karate", "-c", "average,gap=0.1"], "", "no option but threads"),
        (["karate", "-c", "sparse/highs,solver-option=nope=1"], "", "highs has no option 'nope'"),
        (["karate", "--plain"], "", "needs an outside solver"),
        (["karate", "--update-table", "x.toml"], "instance,cost\na,1\n", "cannot be updated"),
        (["x.toml"], "instances = [{header = true}]", "needs a name"),
        (["karate", "--threads", "1000"], "", "need as many cores"),
        (["karate", "--time-limit", "inf"], "", "finite time limit"),
        (["karate", "--memory-limit", "0"], "", "positive GiB"),
        (["karate", "--seeds", "0"], "", "number of seeds"),
        (["karate", "--command", "./tool {graph}"], "", "one-word name"),
        (["karate", "--command", "mine=./absent"], "", "is no executable"),
        (["karate", "--reference", "x.toml"], "file,best\n", "must name the columns"),
        (["karate", "--reference", "x.toml"], "instance,cost\na,1\nb,nan\n", "line 3: 'nan'"),
        (["x.toml"], "instances = [", "not valid TOML"),
        (["x.toml"], "instances = [1]", "must be a list of names"),
        (["x.toml"], "timelimit = 1", "unknown key 'timelimit'"),
        (["x.toml"], "format_version = 2", "newer hcmilp"),
        (["x.toml"], 'include = ["x.toml"]', "includes itself"),
        (["x.toml"], "", "empty"),
    ],
)
def test_bad_input_is_one_line_before_anything_runs(bench, words, file, cause):
    Path("x.toml").write_text(file)
    assert bench(*words) == 2
    assert cause in bench.err and bench.err.count("\n") == 1
    assert not bench.folder.exists()
