"""The methods of `solve`. Each is a module of that name with a function `solve(run)`.

One that does not take every problem also has `refusal(problem)`: what it takes, or None if this is
one of those.
"""

from collections.abc import Callable
from importlib import import_module

from milp.core.errors import InputError
from milp.runtime.run import Run
from milp.subsets import unshifted


def method_named(name: str) -> Callable[[Run], None]:
    method = import_module(f"milp.methods.{name}")

    def solve(run: Run) -> None:
        if name in ("auto", "branch", "subsets") and unshifted.is_for(run.problem):
            unshifted.solve(run)
            return
        if hasattr(method, "refusal") and (taken := method.refusal(run.problem)):
            raise InputError(f"method {name} takes {taken}: use method auto")
        method.solve(run)

    return solve
