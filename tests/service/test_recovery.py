"""An accepted job is never lost, whatever dies."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import milp
from milp.core.errors import InputError, VerificationError, WriteError
from milp.io import load_text
from milp.runtime.worker import Channel
from milp.service import folders, tasks
from milp.service.answers import View
from milp.service.folders import read_interim, salvage
from milp.service.store import MAX_STARTS, SCHEMA_VERSION, open_store


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_killed_server_leaves_no_solver_and_loses_no_job(start_server, monkeypatch):
    first = start_server("--workers", "1")
    finished = first.solve("karate")
    interrupted = first.start_hard_job(solver="highs", model="triplet", graph="gnp:25:0.5:1")
    queued = first.submit("florentine")
    first.until(lambda: any(p.children() for p in psutil.Process(first.process.pid).children()))
    family = first.descendants()
    first.process.kill()
    first.until(lambda: all(map(is_gone, family)))

    second = start_server("--workers", "1")
    assert second.job(finished["id"]) == finished
    second.until(lambda: second.job(interrupted)["progress"])
    second.http.delete(f"/jobs/{interrupted}")
    assert second.ended(interrupted)["result"]["n"] == 25
    assert second.ended(queued)["result"]["status"] == "optimal"

    unfinished = second.start_hard_job()
    folder = second.data / "jobs" / unfinished
    second.until(lambda: (left := read_interim(folder)) and len(left.history) > 2)
    family = second.descendants()
    second.process.terminate()
    assert second.process.wait(60) == 0
    second.until(lambda: all(map(is_gone, family)))
    with open_store(second.data) as store:
        assert store.state(unfinished) == "queued"

    # As a worker would go on, but with no time to find anything again.
    before = read_interim(folder).standing
    monkeypatch.setenv("XDG_STATE_HOME", str(second.data))
    monkeypatch.setattr(folders, "drop_checkpoint", lambda folder: pytest.fail("it was refused"))
    assert (folder / "checkpoint").exists()
    _, after, _ = tasks.solve(folder, 1e-4, Channel(threading.Event(), lambda point: None))
    assert before.bound <= after.bound < after.cost <= before.cost


def test_a_job_whose_worker_dies_fails_alone_and_keeps_its_tree_and_bound(strict_server):
    doomed = strict_server.start_hard_job()
    waiting = strict_server.submit("karate")
    folder = strict_server.data / "jobs" / doomed
    # Beyond the tree and the bound that every run has from the start.
    strict_server.until(lambda: (left := read_interim(folder)) and len(left.history) > 2)
    before = read_interim(folder).standing
    strict_server.kill_workers()
    job = strict_server.ended(doomed)
    assert job["state"] == "failed" and job["error"].startswith("the worker died")
    result = job["result"]
    assert before.bound <= result["bound"] < result["cost"] <= before.cost
    assert milp.score("gnp:150:0.3:1", result["newick"]) == result["cost"]
    assert strict_server.ended(waiting)["result"]["cost"] == 853


def test_a_run_that_fails_verification_leaves_no_result(tmp_path, monkeypatch):
    def refuse(*arguments):
        assert read_interim(tmp_path).standing.status == "optimal"
        raise VerificationError("refused")

    monkeypatch.setattr("milp.api.certifying.check_certificate", refuse)
    (tmp_path / "request.json").write_text('{"input": "path:4", "certify": true}')
    with pytest.raises(VerificationError):
        tasks.solve(tmp_path, 60, Channel(threading.Event(), lambda point: None))
    assert salvage(tmp_path, "interrupted") is None


def test_a_job_whose_certificate_cannot_be_written_keeps_its_result(tmp_path, monkeypatch):
    def disk_full(path, content):
        raise WriteError("no space left")

    monkeypatch.setattr("milp.api.certifying.write_whole", disk_full)
    (tmp_path / "request.json").write_text('{"input": "path:4", "certify": true}')
    with pytest.raises(WriteError):
        tasks.solve(tmp_path, 60, Channel(threading.Event(), lambda point: None))
    kept = salvage(tmp_path, "interrupted").printed
    assert (kept["cost"], kept["status"], kept["evidence"]) == (8, "optimal", "exact arithmetic")


def new_job(store):
    job_id = store.new_folder().name
    store.add(job_id, "graph", "read it", 1, False, {})
    return job_id


def test_a_job_that_brings_the_server_down_is_given_up_but_orderly_stops_are_free(tmp_path):
    with open_store(tmp_path) as store:
        job_id = new_job(store)
    for orderly in [True] * MAX_STARTS + [False] * MAX_STARTS:
        with open_store(tmp_path) as store:
            assert store.start_next().id == job_id
            if orderly:
                store.put_back(job_id)
    with open_store(tmp_path) as store:
        assert store.start_next() is None
        assert "server died" in store.job(job_id).error


def test_a_restart_honours_a_cancellation_and_clears_only_its_own_leftovers(tmp_path):
    with open_store(tmp_path) as store:
        job_id, upload = new_job(store), store.new_folder()
        store.start_next()
        store.cancel(job_id)
    (upload.parent / "notes").mkdir()
    with open_store(tmp_path) as store:
        assert store.state(job_id) == "cancelled"
    assert {folder.name for folder in upload.parent.iterdir()} == {job_id, "notes"}


def test_a_job_that_is_cancelled_while_it_waits_to_go_on_keeps_its_tree(tmp_path):
    printed = {"seconds": 1, "cost": 5, "bound": 4, "gap": 0.2, "status": "feasible"}
    with open_store(tmp_path) as store:
        job_id = new_job(store)
        store.start_next()
        folders.write_interim(store.folder(job_id), folders.Record(printed, [3, 3, 4, 4, -1], []))
    with open_store(tmp_path) as store:
        store.cancel(job_id)
        job = store.job(job_id)
        assert (job.state, job.error, job.progress.cost) == ("cancelled", None, 5)
        assert folders.read_result(store.folder(job_id), []).parents == [3, 3, 4, 4, -1]


def test_jobs_from_a_newer_version_are_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "jobs.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    with pytest.raises(InputError, match="newer"), open_store(tmp_path):
        pass


def test_a_data_folder_of_version_1_is_served_and_its_queue_finished(start_server, tmp_path):
    shutil.copytree(Path(__file__).with_name("data_version_1"), tmp_path / "data")
    server, graph = start_server("--workers", "1"), load_text("a b 3\nb c 1\nc d 3\n")
    queued, done = (job["id"] for job in server.http.get("/jobs").json())
    assert server.job(done)["result"]["cost"] == 16
    assert server.job(done)["options"] == {"certify": True}
    assert milp.score(graph, server.http.get(f"/jobs/{done}/tree.nwk").text) == 16
    assert milp.check_certificate(graph, server.http.get(f"/jobs/{done}/certificate").content).valid
    assert server.ended(queued)["result"]["cost"] == 48
    assert server.http.get(f"/jobs/{done}/tree.json?clusters=2").json()["clusters"].keys() == {
        *"abcd"
    }


@pytest.mark.parametrize(
    ("graph", "whole"),
    [
        # Directed, so it needs `combine` now, and only the mean gives the stored cost.
        ("a b 2\nb a 4\nb c 1\nc d 3\n", True),
        ("a b 3\nb c 1\nc d 3\nd e 1\n", False),
        ("graph [", False),
    ],
)
def test_a_stored_tree_opens_even_if_its_graph_is_now_read_otherwise(tmp_path, graph, whole):
    stored = next(Path(__file__).parent.glob("data_version_1/jobs/*/result.json")).parent
    folder = shutil.copytree(stored, tmp_path / "job")
    (folder / "request.json").write_text(json.dumps({"input": graph}))

    def saved(name, clusters=None):
        tasks.save(folder, [], View(clusters, None, None), tmp_path / name, None)
        return (tmp_path / name).read_text()

    assert saved("tree.nwk") == "((a,b),(c,d));\n"
    tree = json.loads(saved("tree.json"))
    assert (tree["cost"], tree["m"], tree["names"]) == (16, 3, [*"abcd"])
    if whole:
        assert saved("tree.csv", 2) == "vertex,cluster\na,0\nb,0\nc,1\nd,1\n"
    else:
        with pytest.raises(InputError, match="submit the graph again"):
            saved("tree.csv", 2)
        (folder / "tree.svg").write_text("drawn before")
        assert saved("tree.svg") == "drawn before"
