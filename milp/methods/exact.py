"""What the exact methods have in common: a first tree, then the search on the components."""

from milp.core.problem import DENSE_LIMIT
from milp.core.run import Run
from milp.heuristics.anneal import quick_tree
from milp.search.components import Components
from milp.search.passes import Search

# A table of this size is solved faster than a first tree is found.
COLD_START_SIZE = 13


def components_of(run: Run) -> Components | None:
    """The components once weights are non-negative, unless that needs too large a matrix."""
    problem = run.problem
    if problem.n > DENSE_LIMIT and problem.weights.min(initial=0) < 0:
        return None
    return Components(problem.nonnegative())


def search(run: Run, components: Components, table_size: int, table_limit: int) -> None:
    if run.options.warm_start and components.sizes.max() > min(table_size, COLD_START_SIZE):
        quick_tree(run)
    Search(run, components, table_size, table_limit).solve()
