"""The methods of `solve`. Each is a module of that name with a function `solve(run)`."""

from collections.abc import Callable
from importlib import import_module

from milp.runtime.run import Run


def method_named(name: str) -> Callable[[Run], None]:
    return import_module(f"milp.methods.{name}").solve
