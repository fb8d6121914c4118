"""A task in a child process: its value, reports and errors come back, and it can be ended."""

import os
import signal
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest
import worker_tasks

from milp.core.errors import WriteError
from milp.runtime.worker import TaskFailed, Worker


@pytest.fixture
def worker():
    with closing(
        Worker(env=os.environ | {"PYTHONPATH": str(Path(worker_tasks.__file__).parent)})
    ) as started:
        yield started


def test_one_process_serves_task_after_task_whatever_they_print_or_raise(worker):
    reports = []
    pid = worker.call(partial(worker_tasks.chatter, [None, b"x" * 2**20]), progress=reports.append)
    assert reports == [None, b"x" * 2**20] and pid != os.getpid()
    with pytest.raises(WriteError, match="full"):
        worker.call(partial(worker_tasks.fail, WriteError("full")))
    assert worker.call(partial(worker_tasks.chatter, [])) == pid


def test_a_task_that_is_asked_to_stop_hands_over_its_value(worker):
    began = threading.Event()
    keywords = {"progress": lambda _: began.set(), "stopped": began.is_set, "patience": 600}
    assert worker.call(worker_tasks.until_stopped, **keywords) == "wound up"


def test_a_task_that_does_not_stop_is_killed(worker):
    with pytest.raises(TaskFailed, match="stopped"):
        worker.call(worker_tasks.deaf, stopped=lambda: True)
    assert not psutil.pid_exists(worker.process.pid)


def test_a_death_is_named_and_the_next_task_gets_a_new_process(worker):
    with pytest.raises(TaskFailed, match=r"died \(terminated\)"):
        worker.call(worker_tasks.deaf, progress=lambda pid: os.kill(pid, signal.SIGTERM))
    assert worker.call(partial(worker_tasks.chatter, [])) == worker.process.pid
