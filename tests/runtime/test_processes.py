"""Children end with their block or their parent, and take their folder with them."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

from milp.runtime.processes import python_module, workspace

# Starts a grandchild, makes a temporary file, reports the grandchild and sleeps.
LITTERER = (
    "import subprocess, tempfile, time; tempfile.mkstemp(); "
    "print(subprocess.Popen(['sleep', '600']).pid, flush=True); time.sleep(600)"
)


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_leaving_the_block_ends_the_group_and_removes_the_folder():
    with workspace() as space:
        child = space.start([sys.executable, "-c", LITTERER], stdout=subprocess.PIPE)
        grandchild = int(child.stdout.readline())
        assert list(space.folder.iterdir())
    assert child.returncode is not None
    assert not space.folder.exists()
    assert eventually(lambda: ended(grandchild))


def test_a_killed_parent_leaves_nothing():
    script = (
        "import sys\nfrom milp.runtime.processes import workspace\n"
        "with workspace() as space:\n"
        "    print(space.folder, flush=True)\n"
        "    child = space.start([sys.executable, '-c', sys.argv[1]], stdout=-1)\n"
        "    print(child.pid, int(child.stdout.readline()), flush=True)\n"
        "    child.wait()"
    )
    command = [sys.executable, "-c", script, LITTERER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        folder = Path(parent.stdout.readline().strip())
        descendants = [int(pid) for pid in parent.stdout.readline().split()]
        assert folder.exists() and len(descendants) == 2
        parent.kill()
    assert eventually(lambda: all(map(ended, descendants)) and not folder.exists())


def test_a_module_runs_from_a_folder_that_shadows_the_package(tmp_path):
    (tmp_path / "milp.py").write_text("raise SystemExit(9)")
    done = subprocess.run(python_module("milp", "--help"), cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"export" in done.stdout
