"""One search on a real Dask cluster, whose workers come and go."""

import itertools
import socket

import pytest
from loopback import Cluster, Endless, until
from oracles import instance_of, optimum, random_matrix

import milp
from milp.branching import search
from milp.runtime import cluster
from milp.runtime.cluster_pool import ClusterPool, cluster_pool
from milp.runtime.threads import Workers

MATRIX = random_matrix(1, 12, "integer", 0.6)


def certified_despite(monkeypatch, address, events):
    """`events[i]` happens just before the i-th subproblem is handed over."""
    handed, submit = itertools.count(), ClusterPool.submit

    def eventful(*arguments):
        events.pop(next(handed), int)()
        return submit(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(search, "THREADED_SIZE", 2)
        patch.setattr(ClusterPool, "overhead", 0)
        patch.setattr(ClusterPool, "submit", eventful)
        options = {"method": "branch", "warm_start": False, "time_limit": 600}
        result = milp.certify(instance_of(MATRIX), scheduler=address, **options)
    assert not events
    assert (result.status, result.cost) == ("optimal", optimum(MATRIX))
    assert result.evidence == "checked certificate"
    return result.details["cluster_subproblems"]


def test_a_search_outlives_its_workers_and_its_scheduler(monkeypatch, weak_duals, tmp_path):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)
    with Cluster(tmp_path) as dask:
        assert certified_despite(monkeypatch, dask.address, {}) == 0

        dask.add_workers("a")
        events = {3: lambda: dask.add_workers("b"), 8: dask.processes["a"].kill}
        assert certified_despite(monkeypatch, dask.address, events) > 8

        with cluster_pool(dask.address, 1) as pool:
            workers = Workers()
            solving = pool.submit(Endless(), workers)
            until((tmp_path / "b/begun").exists)
            workers.halt[0] = 1
            assert solving.result(60) is None
            until((tmp_path / "b/halted").exists, 60)

        certified_despite(monkeypatch, dask.address, {3: dask.processes["scheduler"].kill})


def test_an_absent_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent, pytest.raises(milp.InputError, match="no Dask scheduler"):
        silent.bind(("127.0.0.1", 0))
        milp.solve("path:4", scheduler=f"127.0.0.1:{silent.getsockname()[1]}")


def test_a_method_that_cannot_be_spread_is_refused():
    with pytest.raises(milp.InputError, match="spreads the exact search"):
        milp.solve("path:4", scheduler="unused", method="heuristic")
