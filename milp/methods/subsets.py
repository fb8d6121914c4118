"""The subset search alone."""

from milp.branching import exact
from milp.core.errors import InputError
from milp.runtime.run import Run
from milp.subsets.table import MAX_SIZE


def solve(run: Run) -> None:
    components = exact.components_of(run)
    size = components.sizes.max() if components else run.problem.n
    if not components or size > MAX_SIZE:
        raise InputError(
            f"method subsets takes components of up to {MAX_SIZE} vertices, not {size}: "
            "use method auto"
        )
    exact.search(run, components, MAX_SIZE, MAX_SIZE)
