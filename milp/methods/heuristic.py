"""The anytime method for graphs of any size."""

from milp.core.run import Run
from milp.heuristics.anneal import keep_improving, quick_tree


def solve(run: Run) -> None:
    quick_tree(run)
    keep_improving(run, run.seconds_left, run.options.seed)
