"""A search goes on from its checkpoint, and from nothing but its own."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from oracles import instance_of, optimum, random_matrix

import milp
from milp.branching import memo
from milp.branching.dispatch import Dispatcher
from milp.runtime.checkpoint import Checkpoint, CheckpointError

MATRIX = random_matrix(1, 12, "integer", 0.6)
SEARCH = {"method": "branch", "warm_start": False, "threads": 1}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "search.checkpoint"


@pytest.fixture
def tasks(monkeypatch):
    """Counts the tasks of all runs, and halts a search when it has had `limit` of them."""

    class Tasks:
        count, limit = 0, float("inf")

    deliver = Dispatcher._deliver

    def counted(self, *arguments):
        deliver(self, *arguments)
        Tasks.count += 1
        self._alone.halt[0] |= self.finished > Tasks.limit

    monkeypatch.setattr(Dispatcher, "_deliver", counted)
    return Tasks


@pytest.mark.parametrize("solve", [milp.solve, milp.certify])
def test_short_runs_add_up_to_a_proof(weak_duals, tasks, file, solve):
    solve(instance_of(MATRIX), **SEARCH)
    whole, tasks.count = tasks.count, 0
    tasks.limit = 0.4 * whole
    results = [solve(instance_of(MATRIX), checkpoint=file, **SEARCH) for _ in range(3)]
    assert [result.status for result in results] == ["feasible", "feasible", "optimal"]
    assert results[0].bound <= results[1].bound <= results[2].bound == optimum(MATRIX)
    assert whole > 50 and tasks.count < 1.15 * whole


@pytest.mark.parametrize("solve", [milp.solve, milp.certify])
def test_a_finished_search_is_not_done_again(weak_duals, tasks, file, solve):
    milp.certify(instance_of(MATRIX), checkpoint=file, **SEARCH)
    tasks.count = 0
    assert solve(instance_of(MATRIX), checkpoint=file, **SEARCH).status == "optimal"
    assert tasks.count == 0


def test_a_set_goes_on_with_the_method_that_it_had_reached(tasks, file):
    graph, options = milp.load("gnp:24:0.5:1"), {"method": "branch", "threads": 1}
    cost = milp.solve(graph, **options).cost
    whole, tasks.count = tasks.count, 0
    tasks.limit = 0.8 * whole
    assert milp.solve(graph, checkpoint=file, **options).status == "feasible"
    tasks.count, tasks.limit = 0, 0.6 * whole
    assert milp.solve(graph, checkpoint=file, **options).bound == cost


def test_certify_takes_no_bound_that_has_no_grounds(weak_duals, file):
    milp.solve(instance_of(MATRIX), checkpoint=file, **SEARCH)
    result = milp.certify(instance_of(MATRIX), checkpoint=file, **SEARCH)
    assert (result.status, result.evidence) == ("optimal", "checked certificate")


def test_a_search_that_forgets_can_be_resumed(monkeypatch, weak_duals, tasks, file):
    monkeypatch.setattr(memo, "MAX_STORED_BYTES", 150_000)
    tasks.limit = 60
    assert milp.solve(instance_of(MATRIX), checkpoint=file, **SEARCH).status == "feasible"
    tasks.limit = float("inf")
    assert milp.solve(instance_of(MATRIX), checkpoint=file, **SEARCH).bound == optimum(MATRIX)


def test_parts_keep_their_records_apart(weak_duals, file):
    graph = instance_of(np.kron(np.eye(2), MATRIX) + 1, required=[range(12), range(12, 24)])
    first, second = (milp.certify(graph, checkpoint=file, method="branch") for _ in range(2))
    assert first.cost == second.cost == second.bound


def test_beyond_the_search_the_tree_and_the_bound_are_kept(file):
    graph = milp.load("gnp:600:0.01:1")
    first = milp.solve(graph, method="heuristic", time_limit=0.5, threads=1, checkpoint=file)
    second = milp.solve(graph, method="heuristic", time_limit=1e-6, checkpoint=file)
    assert second.cost <= first.cost and second.bound >= first.bound


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ({"data": instance_of(MATRIX * 2)}, "for another graph"),
        ({"data": instance_of(MATRIX), "maximize": True}, "for the other sense"),
        ({"data": instance_of(MATRIX, np.arange(1, 13))}, "for other vertex weights"),
        ({"data": instance_of(MATRIX, required=[{0, 1}])}, "for other required clusters"),
    ],
)
def test_a_checkpoint_of_another_problem_is_refused_and_left(file, other, complaint):
    milp.solve(instance_of(MATRIX), checkpoint=file)
    before = file.read_bytes()
    with pytest.raises(CheckpointError, match=complaint):
        milp.solve(checkpoint=file, **other)
    assert file.read_bytes() == before


def test_another_file_or_a_later_format_is_refused_and_left(file):
    milp.solve("path:5", checkpoint=file)
    later = file.read_bytes()[:63] + b"\x02" + file.read_bytes()[64:]
    for content, complaint in (b"my notes", "not a checkpoint"), (later, "newer hcmilp"):
        file.write_bytes(content)
        with pytest.raises(CheckpointError, match=complaint):
            milp.solve("path:5", checkpoint=file)
        assert file.read_bytes() == content


def test_damage_is_refused_or_harmless(weak_duals, tasks, file):
    matrix, rng, refused = MATRIX[:8, :8], np.random.default_rng(0), 0
    tasks.limit = 6
    milp.solve(instance_of(matrix), checkpoint=file, **SEARCH)
    sound, tasks.limit = np.fromfile(file, np.uint8), float("inf")
    for trial, place in enumerate(rng.choice(np.flatnonzero(sound), 60)):
        damaged = sound.copy()
        damaged[place] ^= 1 << rng.integers(8)
        damaged[: place if trial % 6 == 0 else None].tofile(file)
        try:
            result = milp.solve(instance_of(matrix), checkpoint=file, **SEARCH)
            assert result.cost == result.bound == optimum(matrix)
        except CheckpointError:
            refused += 1
    assert refused > 45


@pytest.mark.parametrize(
    "edit",
    [
        """UPDATE entries SET value = CAST(replace(value, ', ', ', 9') AS BLOB)
           WHERE key = CAST('bound' AS BLOB)""",
        "DELETE FROM entries WHERE key = CAST('tree' AS BLOB)",
    ],
)
def test_an_edited_checkpoint_is_refused(file, edit):
    milp.solve(instance_of(MATRIX), checkpoint=file)
    with closing(sqlite3.connect(file)) as database, database:
        assert database.execute(edit).rowcount == 1
    with pytest.raises(CheckpointError, match="damaged"):
        milp.solve(instance_of(MATRIX), checkpoint=file)


def test_a_checkpoint_from_another_account_is_not_trusted(monkeypatch, tmp_path, file):
    milp.solve("path:5", checkpoint=file)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with pytest.raises(CheckpointError, match=r"not signed with .*checkpoint\.key"):
        milp.solve("path:5", checkpoint=file)
    assert (tmp_path / "hcmilp/checkpoint.key").stat().st_mode & 0o077 == 0


def test_two_runs_do_not_mix_their_entries(file):
    first, second = Checkpoint(file, {}), Checkpoint(file, {})
    for checkpoint, value in (first, b"1"), (second, b"2"):
        checkpoint.put({b"key": value})
    first.save()
    with pytest.raises(milp.InputError, match="another run"):
        second.save()
    assert Checkpoint(file, {}).get(b"key") == b"1"


WRITER = """
import sys
from milp.runtime.checkpoint import Checkpoint

checkpoint = Checkpoint(sys.argv[1], {})
for turn in range(10**6):
    checkpoint.put({bytes([key]): bytes([turn % 256]) * 10**6 for key in range(5)})
    checkpoint.save()
    print(flush=True)
"""


def test_a_writer_that_is_killed_leaves_a_whole_save(file):
    for delay in (0.005, 0.02, 0.04):
        command = [sys.executable, "-c", WRITER, file]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline()
            time.sleep(delay)
            writer.kill()
        checkpoint = Checkpoint(file, {})
        (value,) = {checkpoint.get(bytes([key])) for key in range(5)}
        assert len(value) == 10**6
