"""The hardware and the versions that a run was measured with."""

import platform
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from milp.core.options import available_cores
from milp.io.listing import counted

_PACKAGES = (
    *("hcmilp", "numpy", "numba", "scipy", "scikit-network"),
    *("ortools", "pulp", "highspy", "pyscipopt", "gurobipy"),
)


@cache
def this_machine() -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {
        "processor": _processor(),
        "cores": available_cores(),
        "memory": psutil.virtual_memory().total,
        "system": f"{platform.system()} {platform.machine()}",
        "versions": versions,
    }


def described(machine: dict[str, Any]) -> str:
    if not machine:
        return "a worker that was lost"
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    return (
        f"{machine['processor']}, {counted(machine['cores'], 'core')}, "
        f"{machine['memory'] / 2**30:.0f} GiB, {machine['system']}; {versions}"
    )


def _processor() -> str:
    """On Linux, `platform.processor` gives the architecture at most."""
    with suppress(OSError):
        if name := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return name[1]
    return platform.processor() or platform.machine()
