"""Balanced least cuts, by METIS.

METIS holds the interpreter lock and cannot be stopped, so large graphs go to a child process.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pymetis

from milp.core.arrays import Flags, Ints
from milp.runtime.processes import python_module, workspace
from milp.runtime.run import Run

# This many arcs take about half a second.
IN_PROCESS_ARCS = 1_200_000
POLL_SECONDS = 0.05


def bisection(run: Run, start: Ints, head: Ints, weight: Ints) -> Flags | None:
    """Each vertex's side, or None if the run ends first."""
    # METIS may be built with 32-bit sums.
    weight = np.ceil(weight * min(1, 2**29 / int(weight.sum()))).astype(np.int32)
    if len(head) <= IN_PROCESS_ARCS:
        return _sides(start, head, weight, run.options.seed)
    with workspace() as space:
        np.savez(space.folder / "graph.npz", start=start, head=head, weight=weight)
        child = space.start(python_module(__name__, str(space.folder), str(run.options.seed)))
        while child.returncode is None and not run.over:
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_SECONDS)
        return np.load(space.folder / "sides.npy") if child.returncode == 0 else None


def _sides(start: Ints, head: Ints, weight: Ints, seed: int) -> Flags:
    kind = pymetis.zero_copy_dtype()
    cut = pymetis.part_graph(
        2,
        pymetis.CSRAdjacency(start.astype(kind), head.astype(kind)),
        eweights=weight.astype(kind),
        options=pymetis.Options(ufactor=200, seed=seed),
    )
    return np.array(cut.vertex_part, np.bool_)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    np.save(folder / "sides.npy", _sides(**np.load(folder / "graph.npz"), seed=int(sys.argv[2])))
