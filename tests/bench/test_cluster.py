"""A real Dask scheduler and two workers on loopback, each in a folder of its own."""

import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from distributed import Client

from milp.core.errors import InputError
from milp.runtime import cluster
from milp.runtime.cluster import cluster_map

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def dask(bench, tmp_path, monkeypatch):
    def start(name, *words):
        (tmp_path / name).mkdir()
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        bench.started.append(subprocess.Popen(command, cwd=tmp_path / name))
        return bench.started[-1]

    contact = tmp_path / "scheduler.json"
    start("scheduler", "scheduler", "--port", "0", "--scheduler-file", contact)
    bench.until(lambda: contact.exists() and contact.read_text().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    workers = {
        name: start(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in "ab"
    }
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    return address, workers


def stalled(worker):
    path = Path(worker, "stalled")
    return path.exists() and int(path.read_text() or 0)


def test_a_cluster_survives_a_lost_worker_and_stops_for_a_lost_client(bench, dask):
    address, workers = dask
    with cluster_map(address) as map_function:
        assert list(map_function(abs, [-3, 1, -2])) == [3, 1, 2]

    # The file is in no worker's folder. A run stalls wherever it finds the file `stall`.
    Path("graph.txt").write_text("a b\nb c\nc d\n")
    script = "[ -e stall ] && { sleep 600 & echo $! > stalled; wait; }; echo '((1,2),(3,4));'"
    words = "graph.txt", "--command", f'mine=sh -c "{script}"', "-c", "mine", "--scheduler", address
    Path("a/stall").touch()
    harness = bench.start(*words, "--seeds", 8, "--time-limit", 600)
    solver = bench.until(lambda: stalled("a"))
    workers["a"].kill()
    assert harness.wait(120) == 0
    results = sorted((run["setting"]["seed"], run["answer"]["cost"]) for run in bench.stored())
    assert results == [(seed, 8) for seed in range(8)]
    bench.until(lambda: not bench.is_running(solver))

    Path("b/stall").touch()
    harness = bench.start(*words, "--seeds", 9, "--time-limit", 600)
    solver = bench.until(lambda: stalled("b"))
    harness.kill()
    bench.until(lambda: not bench.is_running(solver))


def test_an_absent_scheduler_is_one_clear_line(bench, monkeypatch):
    import socket

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert bench("path:4", "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}") == 2
    assert bench.err.splitlines()[-1].startswith("hcmilp: no Dask scheduler answers at")


def test_a_worker_with_another_version_is_refused(monkeypatch):
    client = MagicMock(**{"run.return_value": {"worker-a": "0.0.1"}})
    client.__exit__.return_value = False
    monkeypatch.setattr("distributed.Client", lambda *_, **__: client)
    with pytest.raises(InputError, match=r"worker-a has hcmilp 0\.0\.1"), cluster_map("mock"):
        pass
