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
from milp.mip.backends import SOLVERS, worker

# Far beyond every solver with the ultrametric model.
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


@pytest.mark.parametrize("solver", SOLVERS)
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


def test_a_solver_that_crashes_is_an_error_and_proves_nothing(monkeypatch):
    monkeypatch.setattr(worker, "python_module", lambda *_: [sys.executable, "-c", "exit('boom')"])
    with pytest.raises(milp.VerificationError, match="boom"):
        milp.solve(HARD[0], model="ultrametric", solver="highs", warm_start=False)
