"""`milp.export` and `milp.decode`: a model for somebody else's solver, and its answer as a tree."""

import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from milp.api.solving import started_run, verified_result
from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.files import PathLike, check_writable, replacing
from milp.core.instance import Instance
from milp.core.options import Options
from milp.io import load
from milp.io.source import blaming, label_of, read_text
from milp.mip.backends.files import WRITERS, Document, solution_values
from milp.mip.standalone import Standalone
from milp.parts.required import solve_required
from milp.results.result import Result, figure
from milp.runtime.run import Run

FORMAT_VERSION = 1
RELAXATION_NOTE = (
    "this model is a relaxation: its optimum bounds the best cost, and need not be a tree's cost"
)
# Some readers have a limit on the length of a line.
NAME_WIDTH = 200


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
    instance = load(data, maximize=maximize, **reading)
    stated = Standalone(started_run(instance, maximize, Options(threads=1)), model)
    formulation, rows = stated.formulation, stated.rows()
    exported = Exported(model, len(stated.costs), len(rows), formulation.relaxation, stated.factor)
    comments = _comments(exported, instance)
    document = Document(comments, formulation.names(), stated.costs, stated.constant, rows)
    with replacing(path) as draft, draft.open("w", encoding="ascii") as file:
        file.writelines(writer(document))
    return exported


def decode(
    data: Any, solution: PathLike, *, model: str, maximize: bool | None = None, **reading: Any
) -> Result:
    """The verified tree in a solver's solution file for an exported model.

    Whether the solver proved it best is not in the values, so the bound is only the trivial one.
    `details["objective"]` is the solution's own objective, as a cost. A solution of a relaxation
    may be no tree. Annealing then improves the nearest tree, and `details["repaired"]` says so.
    """
    instance = load(data, maximize=maximize, **reading)
    run = started_run(instance, maximize, Options(threads=1))
    stated, text = Standalone(run, model), read_text(solution)
    with blaming(label_of(solution)):
        values = solution_values(text, stated.formulation.names())
        if broken := int(stated.model.rows.violated_by(values).sum()):
            raise InputError(
                f"these values break {broken:,} rows of the {model} model: "
                "did the solver find a solution, and for this input?"
            )
    tree = stated.formulation.decode(values)
    objective = run.units.to_user(stated.model.objective(values))
    if not stated.formulation.missing_rows(values):
        return result_of(instance, run, tree, f"{model}/decoded", objective)
    run.details["repaired"] = True
    result = result_of(instance, run, _annealed(run, tree), f"{model}/decoded", objective)
    logging.getLogger("milp").warning(
        f"this solution, of objective {figure(objective)}, is no tree, since the model is a "
        f"relaxation. Annealing made one of cost {figure(result.cost)}, with no regard to any rows "
        "that you added"
    )
    return result


def result_of(instance: Instance, run: Run, tree: Ints, method: str, objective: float) -> Result:
    """The answer is this tree, even if the run's own happens to be better."""
    run.parent, run.cost = tree, run.problem.cost(tree)
    run.history.clear()
    run.stop_reason, run.method = "finished", method
    run.details["objective"] = objective
    return verified_result(instance, run)[0]


def _annealed(run: Run, tree: Ints) -> Ints:
    from milp.local_search.anneal import quick_tree

    # The tree of a solution that breaks rows may lack a required cluster.
    if run.problem.required is None:
        run.offer_tree(tree)
    solve_required(run, quick_tree)
    return run.parent


def _comments(exported: Exported, instance: Instance) -> list[str]:
    return [
        f"hcmilp {exported.model} model, format version {FORMAT_VERSION}",
        *[RELAXATION_NOTE] * exported.relaxation,
        f"Dasgupta cost = {exported.factor:g} * objective",
        # As JSON, a name is one line of ASCII and cannot end the comment.
        *(f"vertex {i}: {json.dumps(name)[:NAME_WIDTH]}" for i, name in enumerate(instance.names)),
    ]
