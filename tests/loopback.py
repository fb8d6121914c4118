"""A real Dask scheduler and its workers on loopback, each in a folder of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return value


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}

    def __enter__(self):
        contact = self.folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", contact)
        until(lambda: contact.exists() and contact.read_text().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.kill()
            process.wait()

    def add_workers(self, *names):
        from distributed import Client

        for name in names:
            self._start(name, "worker", self.address, "--nthreads", "1", "--no-nanny")
        alive = sum(process.poll() is None for process in self.processes.values()) - 1
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(alive, timeout=120)

    def _start(self, name, *words):
        (self.folder / name).mkdir()
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        paths = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
        environment = os.environ | {"PYTHONPATH": paths}
        self.processes[name] = subprocess.Popen(command, cwd=self.folder / name, env=environment)


class Endless:
    """A subproblem that goes on until it is halted, and notes both ends in its folder."""

    expected_work = 10**12

    def solve(self, workers):
        Path("begun").touch()
        until(lambda: workers.halted)
        Path("halted").touch()
