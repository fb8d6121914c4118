"""Integer programs for the best tree. Each has a module, a class and a page in models/."""

from importlib import import_module
from math import comb
from typing import TYPE_CHECKING

from milp.core.errors import InputError
from milp.core.options import MODELS as MODELS
from milp.core.options import OPTIONS, check_value

if TYPE_CHECKING:
    from milp.core.problem import Problem
    from milp.mip.formulations.base import Formulation

DEFAULT_MODEL = "sparse"
# Solvers take gigabytes at this size, and prove nothing far below it.
MAX_ROWS = 2_000_000


def formulate(name: str, problem: "Problem") -> "Formulation":
    """Refuses a model that does not fit the problem, before any of it is built."""
    check_value("model", name, OPTIONS["model"].metadata["kind"])
    if reason := _refusal(name, problem):
        fitting = [f"--model {other}" for other in MODELS if not _refusal(other, problem)]
        instead = ", or ".join([*fitting, "the default method of solve"])
        raise InputError(f"the {name} model {reason}: use {instead}")
    return _class_named(name)(problem)


def _class_named(name: str) -> "type[Formulation]":
    return getattr(import_module(f"milp.mip.formulations.{name}"), name.capitalize())


def _refusal(name: str, problem: "Problem") -> str | None:
    model = _class_named(name)
    if problem.has_vertex_weights and not model.takes_vertex_weights:
        return "counts leaves, so it takes no vertex weights, and solve needs those for --require"
    variables, rows = model.size(problem.n, _shifted_edges(problem))
    if rows > MAX_ROWS or problem.n > model.max_vertices:
        limit = f"{MAX_ROWS:,} rows" if rows > MAX_ROWS else f"{model.max_vertices} vertices"
        return (
            f"of {problem.n:,} vertices would have {variables:,} variables and {rows:,} rows, "
            f"past the limit of {limit}"
        )
    if model.shifted and not problem.can_shift:
        return "takes no negative weights, and shifting these would overflow"
    return None


def _shifted_edges(problem: "Problem") -> int:
    if not problem.shift:
        return problem.m
    pi = problem.vertex_weights.astype(float)
    cancelled = problem.weights == problem.shift * pi[problem.tails] * pi[problem.heads]
    return comb(problem.n, 2) - int(cancelled.sum())
