"""The plain O(3ⁿ) recurrence, on one thread."""

import time
from typing import Any

import numpy as np

from milp.bench.runs import Answer, Job
from milp.core.errors import InputError
from milp.core.problem import integer_problem
from milp.core.tree import Tree
from milp.subsets.recurrence import MAX_ORDER, optimal_tree


def prepare(keywords: dict[str, Any]) -> None:
    optimal_tree(np.zeros((2, 2), np.int64))


def answer(job: Job) -> Answer:
    if job.instance.n > MAX_ORDER:
        raise InputError(f"it takes at most {MAX_ORDER} vertices")
    if job.instance.has_vertex_weights or job.instance.required is not None:
        raise InputError("it takes no vertex weights and no required clusters")
    started = time.monotonic()
    problem, units = integer_problem(job.instance, job.setting.sense)
    cost, parent = optimal_tree(problem.matrix())
    return Answer(
        "answered",
        seconds=time.monotonic() - started,
        bound=units.bound_to_user(cost),
        evidence="exact arithmetic",
        newick=Tree(job.instance.names, parent).newick,
    )
