"""The kinds of program that take part. Each is a module here with two functions.

`prepare(keywords)` loads and compiles what a run would otherwise be charged for.
`answer(job) -> Answer` runs in a process of its own, and the harness verifies what it claims.
"""

from importlib import import_module
from types import ModuleType


def solver_named(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
