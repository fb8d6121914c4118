"""Figures, flags and pages, from stored runs with made-up figures."""

import csv
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from milp.bench.best_known import best_known_table, earlier_rows
from milp.bench.charts import charts_of
from milp.bench.known import BEST_KNOWN, KnownValues
from milp.bench.report import Report
from milp.bench.store import Store

INFINITY = float("inf")


def keep(bench, records):
    store = Store(bench.folder)
    with store.locked():
        for order, record in enumerate(records):
            store.add(replace(record, order=order))


def rows_of(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def contest(record):
    return [
        record("a", "fast", 1, 100, 100),
        record("a", "slow", 8, 100, 100),
        record("b", "fast", 5, 200, 200),
        record("b", "slow", 10, 200, 200),
        record("c", "fast", 20, 300, 300),
        record("c", "slow", 60, 400, 240, history=[[0, 600, 0], [10, 400, 0]]),
        record("d", "recurrence", 2, 50, 50, n=20),
    ]


def test_summary_figures_are_as_worked_out_by_hand(bench, contest):
    keep(bench, contest)
    assert bench() == 0
    fast, slow, _ = rows_of(bench.folder / "summary.csv")
    assert [(row["solved"], row["within_3_s"]) for row in (fast, slow)] == [("3", "1"), ("2", "0")]
    assert float(fast["faster_than_recurrence"]) == pytest.approx(3 * 2 * 3**4 / 26)
    expected = {
        "mean_seconds": (18 * 20 * 70) ** (1 / 3) - 10,
        "mean_gap": 0.4,
        "primal_integral": (8 + 10 + (10 * 0.5 + 50 * 0.25)) / 3,
        "time_ratio": 4,
        "total_time_ratio": 78 / 26,
        "cost_ratio": (4 / 3) ** (1 / 3),
    }
    assert {key: float(slow[key]) for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_worse_tree_has_a_cost_ratio_above_1_in_either_sense(bench, record, sign):
    costs = {"minimize": sorted([100 * sign, 200 * sign])}
    costs["maximize"] = costs["minimize"][::-1]
    keep(
        bench,
        [
            record("a", configuration, 1, cost, None, sense)
            for sense in costs
            for configuration, cost in zip(("better", "worse"), costs[sense], strict=True)
        ],
    )
    assert bench() == 0
    assert float(rows_of(bench.folder / "summary.csv")[1]["cost_ratio"]) == pytest.approx(2)


def test_a_peer_that_gave_no_tree_has_no_time_to_a_proof(bench, record):
    peer = replace(record("a", "louvain", 1, None, None), keywords={"peer": "louvain"})
    keep(bench, [record("a", "default", 1, 100, 100), peer])
    assert bench() == 0
    assert not rows_of(bench.folder / "summary.csv")[1].get("total_time_ratio")


def test_results_of_version_1_are_reported_and_not_run_again(bench):
    shutil.copytree(Path(__file__).with_name("results_version_1"), bench.folder)
    Path("quick.toml").write_text('instances = ["prisms:1"]\ntime_limit = 1\nthreads = 1\n')
    assert bench("quick.toml", "-c", "default", "-c", "triplet/cbc") == 0
    assert "0 to do, 2 stored" in bench.err
    runs = rows_of(bench.folder / "runs.csv")
    assert [(run["outcome"], run["cost"]) for run in runs] == [("optimal", "48")] * 2


def test_charts_plot_times_ratios_and_gaps(contest):
    cactus, profile, gaps = charts_of(Report(contest, KnownValues()).sections[0])
    assert cactus.values["slow"] == [8, 10, INFINITY]
    assert (profile.values["fast"], profile.values["slow"]) == ([1, 1, 1], [8, 2, INFINITY])
    assert gaps.values["slow"] == [0, 0, 40]


@pytest.mark.parametrize(
    ("sense", "cost", "bound", "row", "status", "note"),
    [
        ("minimize", 100, 90, "100,90,", 0, ""),
        ("minimize", 100, 90, "95,92,", 0, "known cost 95; known bound 92"),
        ("minimize", 100, 90, "89,,", 1, "known cost 89"),
        ("minimize", 100, 90, ",101,", 1, "known bound 101"),
        ("minimize", 100.4, 100.4, "100,,0.5", 0, ""),
        ("maximize", 90, 100, "95,98,", 0, "known cost 95; known bound 98"),
        ("maximize", 90, 100, "101,,", 1, "known cost 101"),
        ("maximize", 90, 100, ",89,", 1, "known bound 89"),
    ],
)
def test_runs_are_held_against_a_reference(bench, record, sense, cost, bound, row, status, note):
    keep(bench, [record("g.gml", "mine", 1, cost, bound, sense)])
    text = f"\ufeffInstance, Sense,cost,bound,tolerance\r\nreal/g.gml,{sense},{row}\r\n"
    Path("known.csv").write_text(text)
    assert bench("--reference", "known.csv") == status
    assert bench.out.startswith("FAILED") == bool(status)
    assert rows_of(bench.folder / "runs.csv")[0]["note"] == note
    assert bench() == status, "the folder keeps its reference"


def test_a_refuted_proof_does_not_count_as_solved(bench, record):
    keep(bench, [record("a", "hasty", 1, 9, 9), record("a", "sound", 5, 8, 8)])
    assert bench() == 1
    summary = rows_of(bench.folder / "summary.csv")
    assert [(row["solved"], row["failures"]) for row in summary] == [("0", "1 false"), ("1", "")]


def test_a_row_for_another_folders_file_does_not_apply(bench, record):
    keep(bench, [record("g.gml", "mine", 1, 100, 100)])
    for name, status in ("other/g.gml", 0), ("graphs/real/g.gml", 1), ("g.gml", 1):
        Path("known.csv").write_text(f"instance,cost\n{name},50\n")
        assert bench("--reference", "known.csv") == status


def test_the_shipped_table_knows_a_graph_under_any_name(bench, record):
    from milp.bench.runs import fingerprint
    from milp.io import load

    keep(bench, [replace(record("x", "y", 1, 854, 854), fingerprint=fingerprint(load("karate")))])
    assert bench() == 1
    assert "past a tree of 853 from the best known table" in bench.out


def test_only_certificates_make_a_value_optimal(bench, record):
    certified = {"evidence": "checked certificate"}
    records = [
        record("a", "certify", 1, 10, 10, **certified),
        record("b", "certify", 1, 18, 25, "maximize", **certified),
        record("b", "default", 1, 20, 20, "maximize", evidence="exact arithmetic"),
        record("c", "sparse/cbc", 1, 30, 30, evidence="outside solver"),
    ]
    keep(bench, records)
    assert bench("--write-table", "table.csv") == 0
    values = [(row["cost"], row["bound"], row["status"]) for row in rows_of("table.csv")]
    assert values == [("10", "10", "optimal"), ("20", "25", "open"), ("30", "", "open")]


def test_an_update_keeps_the_better_of_each_figure(bench, record):
    header = "instance,sense,n,m,cost,bound,status,fingerprint,format_version\n"
    rows = [f"{name},minimize,24,30,20,15,open,of {name},1\n" for name in "abcd"]
    Path("table.csv").write_text(header + "".join(rows))
    certified = {"evidence": "checked certificate"}
    records = [
        record("a", "certify", 1, 18, 18, **certified),
        record("b", "certify", 1, 21, 16, **certified),
        record("c", "default", 1, 19, 19, evidence="exact arithmetic"),
        record("e", "certify", 1, 9, 8, **certified),
    ]
    keep(bench, records)
    assert bench("--update-table", "table.csv") == 0
    after = rows_of("table.csv")
    values = [" ".join(row[key] for key in ("cost", "bound", "status")) for row in after]
    assert values == ["18 18 optimal", "20 16 open", "19 15 open", "20 15 open", "9 8 open"]
    keep(bench, [record("d", "certify", 1, 25, 21, **certified)])
    assert bench("--update-table", "table.csv") == 1 and rows_of("table.csv") == after


def test_an_update_skips_what_the_table_has_proved(bench):
    shutil.copy(BEST_KNOWN, "table.csv")
    assert bench("karate", "-c", "certify", "--update-table", "table.csv") == 0
    assert not bench.stored() and "has the optimum" in bench.err
    assert best_known_table([], earlier_rows(BEST_KNOWN)) == BEST_KNOWN.read_text()


def test_a_newer_or_damaged_result_is_named(bench, contest):
    keep(bench, contest[:1])
    (path,) = bench.folder.glob("runs/*.json")
    newer = json.dumps(json.loads(path.read_text()) | {"format_version": 2})
    for text, cause in (newer, "newer hcmilp"), (newer[:50], "delete it"):
        path.write_text(text)
        assert bench() == 2
        assert path.name in bench.err and cause in bench.err


NAMES = ["=1+1", "<img src=x onerror=document.write(1)>", "</table><script>x()</script>", 'a,"b']


@pytest.fixture
def hostile(bench, record):
    records = [record(name, "mine", 1, 10, 10) for name in [*NAMES, "\x1b[2J\r=2"]]
    records.append(record(NAMES[2], NAMES[3], 1, 9, 5))
    keep(bench, [replace(r, setting=replace(r.setting, suite=NAMES[1])) for r in records])
    assert bench() == 1


def test_names_stay_text_in_the_csv_and_the_terminal(bench, hostile):
    names = [row["instance"] for row in rows_of(bench.folder / "runs.csv")]
    assert names[:5] == ["'=1+1", *NAMES[1:], r"\x1b[2J\r=2"]
    assert "\x1b" not in bench.out and "\r" not in bench.out


def test_names_stay_text_in_a_browser(bench, hostile, tmp_path):
    browser = shutil.which("chromium")
    if not browser and not os.environ.get("HCMILP_REQUIRE_BROWSER"):
        pytest.skip("needs chromium")
    flags = "headless disable-gpu no-first-run disable-background-networking dump-dom"
    flags += " disable-component-update disable-sync" + " no-sandbox" * (os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/c"]
    # Chromium's socket needs a short path.
    environment = {key: value for key, value in os.environ.items() if key != "TMPDIR"}
    command.append((bench.folder / "report.html").as_uri())
    shown = subprocess.check_output(command, env=environment, timeout=120)
    page = BeautifulSoup(shown, "html.parser")
    assert not page.select("script, img, link, [src], [href]")
    assert set(NAMES) <= {cell.text for cell in page.select("td")}
    assert page.h2.text == NAMES[1] and NAMES[2] in page.select_one("h1 + .failed").text
    assert len(page.select("figure svg")) == 3
    assert all(NAMES[3] in chart.text for chart in page.select("figure svg"))
