"""Outside solvers. Each is a module here with a function `solve(task, listener)`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from milp.core.errors import InputError
from milp.core.options import SOLVERS

if TYPE_CHECKING:
    from milp.mip.backends.task import Listener, Task

DEFAULT_SOLVER = "cpsat"


def check_solver(name: str) -> str:
    if name not in SOLVERS:
        raise InputError(f"unknown solver {name!r}: choose from {', '.join(SOLVERS)}")
    return name


def backend_named(name: str) -> "Callable[[Task, Listener], None]":
    return import_module(f"milp.mip.backends.{name}").solve
