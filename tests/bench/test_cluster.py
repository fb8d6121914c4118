"""Benchmarks on a real Dask cluster."""

from pathlib import Path
from unittest.mock import MagicMock

import pytest
from loopback import Cluster

from milp.core.errors import InputError
from milp.runtime import cluster
from milp.runtime.cluster import cluster_map


@pytest.fixture
def dask(bench, tmp_path):
    with Cluster(tmp_path) as started:
        started.add_workers("a", "b")
        yield started.address, started.processes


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
