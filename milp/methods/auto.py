"""The default method."""

from milp.core.run import Run
from milp.methods import heuristic


def solve(run: Run) -> None:
    heuristic.solve(run)
