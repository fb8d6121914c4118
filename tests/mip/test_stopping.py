"""However a run ends, it claims no more than the solver proved, and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import milp
from milp.cli.main import main
from milp.mip.backends import SOLVERS
from milp.runtime import worker

# Far beyond every solver with the ultrametric model, and beyond Gurobi's own licence.
HARD = ["gnp:15:0.5:1", "--model", "ultrametric", "--json"]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return answer


def processes_in(folder):
    """Every process that was started with this folder, or one inside it, as its TMPDIR."""
    found = psutil.process_iter(["environ"])
    return [p for p in found if (p.info["environ"] or {}).get("TMPDIR", "").startswith(str(folder))]


@pytest.fixture
def start(tmp_path):
    folder = tmp_path / "with a space"
    folder.mkdir()
    started = []

    def start(*options):
        command = [sys.executable, "-m", "milp", "solve", *HARD, *options]
        environment = {**os.environ, "TMPDIR": str(folder)}
        started.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
        return started[0], folder

    yield start
    with started[0]:
        started[0].kill()
    assert eventually(lambda: not processes_in(folder) and not list(folder.iterdir()))


@pytest.mark.parametrize("solver", sorted(set(SOLVERS) - {"gurobi"}))
def test_a_time_limit_gives_a_tree_and_an_open_gap(solver):
    before = psutil.Process().children()
    result = milp.solve(HARD[0], model="ultrametric", solver=solver, time_limit=1, threads=1)
    assert (result.status, result.stop_reason) == ("feasible", "time_limit")
    assert result.bound < milp.score(HARD[0], result) == result.cost
    assert eventually(lambda: set(psutil.Process().children()) <= set(before))


def test_ctrl_c_gives_the_best_tree_so_far(start):
    process, folder = start("--solver", "cbc", "--time-limit", "600")
    assert eventually(lambda: any(p.name() == "cbc" for p in processes_in(folder)))
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate(timeout=120)[0])
    assert (result["status"], result["stop_reason"]) == ("feasible", "interrupted")
    assert process.returncode == 0


def test_a_killed_run_takes_cbc_with_it(start):
    process, folder = start("--solver", "cbc", "--time-limit", "600")
    assert eventually(lambda: any(p.name() == "cbc" for p in processes_in(folder)))
    process.kill()


def test_a_solver_that_crashes_proves_nothing_and_keeps_the_tree(monkeypatch):
    monkeypatch.setattr(worker, "python_module", lambda *_: [sys.executable, "-c", "exit(3)"])
    result = milp.solve(HARD[0], model="ultrametric", solver="highs")
    assert (result.status, result.stop_reason) == ("feasible", "solver_failed")
    assert "exit status 3" in result.details["solver_error"]
    assert (result.cost, result.bound) == (milp.solve(HARD[0]).cost, result.history[0].bound)


def test_a_cbc_that_cannot_start_is_named(monkeypatch, tmp_path, capsys, caplog):
    (tmp_path / "cbc").write_bytes(b"built for another processor")
    (tmp_path / "cbc").chmod(0o755)
    monkeypatch.setattr("milp.mip.backends.cbc._PROGRAM", str(tmp_path / "cbc"))
    assert main(["solve", "gnp:7:0.5:1", "--solver", "cbc"]) == 0
    assert "the solver failed" in capsys.readouterr().out
    assert "cannot be started" in caplog.text


def test_a_model_past_gurobis_licence_keeps_the_tree():
    result = milp.solve("gnp:9:0.5:1", model="triplet", solver="gurobi")
    assert result.cost == milp.solve("gnp:9:0.5:1").cost
    assert result.status == "optimal" or "licen" in result.details["solver_error"]
