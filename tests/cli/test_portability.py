"""The default path uses nothing that Windows lacks."""

import json
import subprocess
import sys

SCRIPT = """
import os, signal, sys
import numba, numpy, scipy.sparse, subprocess, tempfile
for module in "fcntl", "grp", "pty", "pwd", "resource", "termios":
    sys.modules[module] = None
for name in "fork", "getuid", "killpg", "nice", "openpty", "sched_getaffinity":
    vars(os).pop(name, None)
for name in "SIGHUP", "SIGKILL":
    vars(signal).pop(name, None)
from milp.cli.main import launch
launch()
"""


def test_a_proof_is_found_and_checked_without_posix(tmp_path):
    words = ["certify", "karate", "--certificate", "proof", "--json", "-o", "tree.nwk"]
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, *words], cwd=tmp_path)
    assert json.loads(printed)["bound"] == 853
