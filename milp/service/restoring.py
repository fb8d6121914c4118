"""From a stored record back to a result, which needs the graph that was solved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.progress import Progress
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.io import AmbiguousInput, tree_from_text
from milp.results.result import Result
from milp.service.folders import Record
from milp.service.requests import JobRequest

_MAX_QUESTIONS = 4


def result_of(folder: Path, record: Record) -> Result | None:
    """None if the graph that was solved cannot be had: another release may read a file otherwise.

    Where the reader now asks a question, the record shows which answer the job assumed.
    """
    printed = record.printed
    with suppress(InputError):
        for instance in _readings(JobRequest.stored_in(folder), _MAX_QUESTIONS):
            if all(getattr(instance, key) == printed[key] for key in ("n", "m", "total_weight")):
                tree = Tree(instance.names, np.array(record.parents))
                if verified_cost(instance, tree) == printed["cost"]:
                    return _result(record, instance, tree)
    return None


def without_graph(record: Record) -> Result:
    """The tree alone, on its own leaves and no edges."""
    tree = tree_from_text(record.printed["newick"])
    nothing = np.empty(0, np.int64)
    return _result(record, Instance(tree.names, nothing, nothing, np.empty(0)), tree)


def _readings(request: JobRequest, questions: int) -> Iterator[Instance]:
    with suppress(InputError):
        try:
            yield request.instance()
        except AmbiguousInput as question:
            for answer in question.answers if questions else ():
                yield from _readings(request.model_copy(update=answer.options), questions - 1)


def _result(record: Record, instance: Instance, tree: Tree) -> Result:
    stored: dict[str, Any] = {
        field.name: record.printed[field.name]
        for field in fields(Result)
        if field.name in record.printed
    }
    history = tuple(Progress(*point) for point in record.history)
    return Result(instance=instance, tree=tree, history=history, **stored)
