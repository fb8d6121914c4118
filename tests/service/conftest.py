"""Real servers on loopback, started as a user starts them."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx
import psutil
import pytest

# Only a guard against hangs: the first run compiles, perhaps on a loaded machine.
PATIENCE = 400


class Server:
    def __init__(self, data, *options, token=""):
        self.data, self.token = data, token
        self.log = data.with_suffix(".log")
        command = [sys.executable, "-m", "milp", "serve", "--port", "0", "--data", data, *options]
        with self.log.open("w") as log:
            environment = os.environ | {"HCMILP_TOKEN": token}
            self.process = subprocess.Popen(command, stderr=log, env=environment)

    def __enter__(self):
        self.until(lambda: "\n" in self.log.read_text())
        self.url = re.search(r"http://127\.0\.0\.1:\d+", self.log.read_text())[0]
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.http = httpx.Client(
            base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False
        )
        return self

    def __exit__(self, *exception):
        self.http.close()
        self.process.terminate()
        self.process.wait(PATIENCE)

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return value

    def submit(self, graph, **options):
        answer = self.http.post("/jobs", json={"input": graph, **options})
        assert answer.status_code == 202, answer.text
        return answer.json()["id"]

    def job(self, job_id, wait=0):
        return self.http.get(f"/jobs/{job_id}", params={"wait": wait}).json()

    def ended(self, job_id):
        return self.job(job_id, wait=PATIENCE - 10)

    def solve(self, graph, **options):
        return self.ended(self.submit(graph, **options))

    def start_hard_job(self, graph="gnp:150:0.3:1", **options):
        """The id of a job that is in mid-solve, and will be until it is stopped."""
        job_id = self.submit(graph, **{"threads": 1, "time_limit": 600} | options)
        self.until(lambda: self.job(job_id)["progress"])
        return job_id

    def kill_workers(self):
        for worker in psutil.Process(self.process.pid).children():
            worker.kill()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("service") / "data") as started:
        yield started
    assert "Traceback" not in started.log.read_text()


@pytest.fixture(scope="session")
def strict_server(tmp_path_factory):
    limits = "--workers 1 --max-queue 2 --max-upload 1 --max-time-limit 600 --max-memory 700"
    options = [*limits.split(), "--allow-host", "Clusters.test"]
    data = tmp_path_factory.mktemp("service") / "data"
    with Server(data, *options, token="sixteen-letters-or-more") as started:
        yield started


@pytest.fixture
def start_server(tmp_path):
    """Each call starts a server on the same data folder."""
    with ExitStack() as servers:
        yield lambda *options: servers.enter_context(Server(tmp_path / "data", *options))
