"""Integer programs for the best tree. Each has a module, a class and a page in models/."""

from importlib import import_module
from math import comb
from typing import TYPE_CHECKING

from milp.core.errors import InputError
from milp.core.options import MODELS

if TYPE_CHECKING:
    from milp.core.problem import Problem
    from milp.mip.formulations.base import Formulation

DEFAULT_MODEL = "sparse"
# Solvers take gigabytes at this size, and prove nothing far below it.
MAX_ROWS = 2_000_000


def formulate(name: str, problem: "Problem") -> "Formulation":
    """Refuses a model that is too large before any of it is built."""
    if name not in MODELS:
        raise InputError(f"unknown model {name!r}: choose from {', '.join(MODELS)}")
    if limit := _limit_passed(name, problem):
        variables, rows = _size(name, problem)
        smaller = [f"--model {other}" for other in MODELS if not _limit_passed(other, problem)]
        instead = ", or ".join([*smaller, "the default method of solve"])
        raise InputError(
            f"the {name} model of {problem.n:,} vertices would have {variables:,} variables and "
            f"{rows:,} rows, past the limit of {limit}: use {instead}"
        )
    return _class_named(name)(problem)


def _class_named(name: str) -> "type[Formulation]":
    return getattr(import_module(f"milp.mip.formulations.{name}"), name.capitalize())


def _limit_passed(name: str, problem: "Problem") -> str | None:
    if _size(name, problem)[1] > MAX_ROWS:
        return f"{MAX_ROWS:,} rows"
    most = _class_named(name).max_vertices
    return f"{most} vertices" if problem.n > most else None


def _size(name: str, problem: "Problem") -> tuple[int, int]:
    least = problem.weights.min(initial=0)
    edges = comb(problem.n, 2) - int((problem.weights == least).sum()) if least else problem.m
    return _class_named(name).size(problem.n, edges)
