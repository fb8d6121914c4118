"""Outside solvers. Each is a module here, as `task.Backend` describes it."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from milp.core.options import SOLVERS as SOLVERS
from milp.core.options import Options

if TYPE_CHECKING:
    from milp.mip.backends.task import Backend

DEFAULT_SOLVER = "cpsat"


def backend_named(name: str) -> "Backend":
    return cast("Backend", import_module(f"milp.mip.backends.{name}"))


def check_parameters(options: Options, trusted: bool = True) -> None:
    """Refuse now a solver that is not installed, or options of it that a run would refuse."""
    from milp.mip.backends.parameters import checked

    if options.method == "milp":
        checked(options.solver or DEFAULT_SOLVER, options.solver_parameters, trusted)
