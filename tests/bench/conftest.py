import json
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from milp.bench.runs import Answer, Record, Setting
from milp.cli.main import main


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    """Claims on cores are kept there, so tests wait neither for each other nor for a benchmark."""
    folder = tmp_path / "temporary files"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


class Bench:
    """`hcmilp bench -o out`, in this process or in one of its own."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys, self.started = folder, capsys, []

    def __call__(self, *words):
        status = main(["bench", *map(str, words), "-o", str(self.folder)])
        self.out, self.err = self._capsys.readouterr()
        return status

    def start(self, *words):
        return self.spawn("-m", "milp", "bench", *words, "-o", self.folder)

    def spawn(self, *words):
        self.started.append(subprocess.Popen([sys.executable, *map(str, words)]))
        return self.started[-1]

    def stored(self):
        return [json.loads(path.read_text()) for path in self.folder.glob("runs/*.json")]

    def answers(self):
        return {run["setting"]["configuration"]: run["answer"] for run in self.stored()}

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return result

    @staticmethod
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


@pytest.fixture
def bench(tmp_path, capsys):
    bench = Bench(tmp_path / "out", capsys)
    yield bench
    for process in bench.started:
        process.kill()
        process.wait()


@pytest.fixture
def record():
    """A stored run with made-up figures."""

    def make(instance, configuration, seconds, cost, bound, sense="minimize", n=24, **more):
        outcome = "crashed" if cost is None else "optimal" if cost == bound else "feasible"
        setting = Setting("suite", instance, sense, configuration, 0, 1, 60.0, None)
        answer = Answer(outcome, "", seconds, cost, bound, **more)
        return Record(
            setting, {}, f"real/{instance}", f"of {instance}", n, 30, 0, "2020-01-01", {}, answer
        )

    return make
