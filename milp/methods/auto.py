"""The default method: the exact search where it can reach, and the heuristic beyond."""

from milp.core.run import Run
from milp.methods import blocks, exact, method_named
from milp.search import table
from milp.search.passes import within_reach


def solve(run: Run) -> None:
    blocks.solve(run)
    if run.over:
        return
    components = exact.components_of(run)
    if components and within_reach(components):
        exact.search(run, components, table.QUICK_SIZE, table.MAX_SIZE)
    if not run.over and run.options.warm_start:
        method_named("heuristic")(run)
