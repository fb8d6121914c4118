"""`milp.export` and `milp.decode`: a model for somebody else's solver, and its answer as a tree."""

import json
import math
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from milp.api.solving import started_run, verified_result
from milp.core.errors import InputError
from milp.core.files import PathLike, check_writable, replacing
from milp.core.instance import Instance
from milp.core.options import Options
from milp.io import load
from milp.io.source import blaming, label_of, read_text
from milp.mip.backends.files import WRITERS, Document, solution_values
from milp.mip.formulations import formulate
from milp.mip.strengthening import root_of
from milp.results.result import Result

FORMAT_VERSION = 1
RELAXATION_NOTE = (
    "this model is a relaxation: its optimum bounds the best cost, and need not be a tree's cost"
)
# Solvers' tolerances are absolute, so weights are moved into this range by a power of ten.
LARGEST_WEIGHT_RANGE = 1e-2, 1e9
# Some readers have a limit on the length of a line.
NAME_WIDTH = 200
# The most time that goes into the rows of a sparse model.
ROOT_SECONDS = 20


class Exported(NamedTuple):
    """A tree's cost is `factor` times the file's objective, which is always minimized."""

    model: str
    variables: int
    rows: int
    relaxation: bool
    factor: float


def export(
    data: Any, path: PathLike, *, model: str, maximize: bool | None = None, **reading: Any
) -> Exported:
    """Write a model of anything that `milp.load` reads, as .lp or .mps by the path's extension."""
    writer = WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"cannot write {path}: a model's name ends in {' or '.join(WRITERS)}")
    check_writable(path)
    instance = load(data, **reading)
    run = started_run(instance, maximize, Options(threads=1))
    formulation = formulate(model, run.problem)
    program = formulation.model()
    if root := root_of(run, formulation, ROOT_SECONDS):
        program = program.with_rows(root.wider_rows())
    factor = _factor(instance) * (1 if run.units.unit > 0 else -1)
    exported = Exported(
        model, program.variables, len(program.rows), formulation.relaxation, _plain(factor)
    )
    unit = run.units.unit / factor
    document = Document(
        comments=_comments(exported, instance),
        names=formulation.names(),
        costs=[_plain(unit * cost) for cost in program.costs.tolist()],
        constant=_plain(unit * program.offset),
        rows=program.rows,
    )
    with replacing(path) as draft, draft.open("w", encoding="ascii") as file:
        file.writelines(writer(document))
    return exported


def decode(
    data: Any, solution: PathLike, *, model: str, maximize: bool | None = None, **reading: Any
) -> Result:
    """The verified tree in a solver's solution file for an exported model.

    Whether the solver proved it best is not in the values, so the bound is only the trivial one.
    `details["objective"]` is the solution's own objective, as a cost.
    """
    instance = load(data, **reading)
    run = started_run(instance, maximize, Options(threads=1))
    formulation = formulate(model, run.problem)
    program, text = formulation.model(), read_text(solution)
    with blaming(label_of(solution)):
        values = solution_values(text, formulation.names())
        if broken := int(program.rows.violated_by(values).sum()):
            raise InputError(
                f"these values break {broken:,} rows of the {model} model: "
                "did the solver find a solution, and for this input?"
            )
    # The answer is this tree, even if the run's own first tree happens to be better.
    run.parent = formulation.decode(values)
    run.cost = run.problem.cost(run.parent)
    run.history.clear()
    run.stop_reason, run.method = "finished", f"{model}/decoded"
    run.details["objective"] = run.units.to_user(program.objective(values))
    return verified_result(instance, run)[0]


def _factor(instance: Instance) -> Fraction:
    largest = float(np.abs(instance.weights).max(initial=0)) or 1
    if LARGEST_WEIGHT_RANGE[0] <= largest <= LARGEST_WEIGHT_RANGE[1]:
        return Fraction(1)
    return Fraction(10) ** (math.floor(math.log10(largest)) - 3)


def _plain(number: Fraction) -> float:
    return int(number) if number.denominator == 1 else float(number)


def _comments(exported: Exported, instance: Instance) -> list[str]:
    return [
        f"hcmilp {exported.model} model, format version {FORMAT_VERSION}",
        *[RELAXATION_NOTE] * exported.relaxation,
        f"Dasgupta cost = {exported.factor:g} * objective",
        # As JSON, a name is one line of ASCII and cannot end the comment.
        *(f"vertex {i}: {json.dumps(name)[:NAME_WIDTH]}" for i, name in enumerate(instance.names)),
    ]
