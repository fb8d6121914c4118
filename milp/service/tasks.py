"""What workers do. Each task reads the request in its folder and calls the Python interface."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

import milp
from milp.core.errors import InputError
from milp.core.extras import require
from milp.core.files import write_whole
from milp.core.instance import Instance
from milp.core.options import DEFAULT_TIME_LIMIT, Options, available_cores
from milp.core.problem import integer_problem
from milp.core.progress import Progress
from milp.core.tree import Tree
from milp.io import load_text, summary, tree_from_text
from milp.io.outputs import result_fields
from milp.io.sense import chosen_sense
from milp.io.source import blaming
from milp.mip.backends import check_solver
from milp.mip.formulations import formulate
from milp.results.linkage import check_cut
from milp.results.result import Result
from milp.runtime.worker import Channel
from milp.service.answers import History, Score, Standing, State
from milp.service.requests import CheckRequest, ExportRequest, JobRequest, ScoreRequest

RESULT_FILE = "result.json"
CERTIFICATE_FILE = "certificate"
_TREE_FILE = "parents.npy"
# Between them, these take the default method through its kernels.
_WARM_UP = ("gnp:10:0.5:1", "karate", "gnp:18:0.5:1")


def warm_reader(channel: Channel) -> None:
    milp.load("karate")
    load_text(b"a,b\nb,c\n")


def warm_helper(channel: Channel) -> None:
    """The page asks for a picture as soon as its job ends."""
    warm_reader(channel)
    for module in "matplotlib.figure", "matplotlib.backends.backend_svg":
        require(module, extra="plot")


def warm_solver(channel: Channel) -> None:
    warm_reader(channel)
    for name in _WARM_UP:
        milp.solve(name, time_limit=1)


def admit(folder: Path, max_time_limit: float, channel: Channel) -> dict[str, Any]:
    """Refuse a job now rather than after its wait in the queue. Returns its columns."""
    request = JobRequest.stored_in(folder)
    time_limit = request.time_limit
    if time_limit is None:
        time_limit = min(DEFAULT_TIME_LIMIT, max_time_limit)
    Options(certify=request.certify, **_solve_options(request, time_limit))
    if time_limit > max_time_limit:
        raise InputError(
            f"the time limit of {time_limit:g} s is past this server's limit of "
            f"{max_time_limit:g} s (--max-time-limit)"
        )
    if request.solver:
        check_solver(request.solver)
    instance = request.instance()
    sense = chosen_sense(instance, request.is_maximized)
    if request.model:
        formulate(request.model, integer_problem(instance, sense)[0])
    if request.tree is not None:
        if not request.certify:
            raise InputError("a tree goes with certify")
        _tree_of(request.tree, instance)
    if request.cuts:
        check_cut(instance.n, request.clusters, request.max_size)
    _flush(folder)
    read = summary(instance)
    return {
        "name": request.label,
        "read": read,
        "time_limit": time_limit,
        "certify": request.certify,
    }


def solve(folder: Path, time_limit: float, channel: Channel) -> tuple[State, Standing, History]:
    request = JobRequest.stored_in(folder)
    keywords = _solve_options(request, time_limit) | channel._asdict()
    keywords["maximize"] = request.is_maximized
    instance = request.instance()
    if request.certify:
        # An interrupted attempt may have left one.
        (folder / CERTIFICATE_FILE).unlink(missing_ok=True)
        tree = None if request.tree is None else _tree_of(request.tree, instance)
        result = milp.certify(instance, tree, certificate=folder / CERTIFICATE_FILE, **keywords)
    else:
        result = milp.solve(instance, **keywords)
    given = {key: value for key, value in result.details.items() if key.startswith("given_")}
    printed = result_fields(result, request.cut(result)) | given
    write_whole(folder / RESULT_FILE, json.dumps(printed))
    np.save(folder / _TREE_FILE, result.tree.parent)
    _flush(folder)
    unchecked = request.certify and not (folder / CERTIFICATE_FILE).exists()
    state: State = "cancelled" if result.stop_reason == "interrupted" or unchecked else "done"
    return state, Standing.model_validate(result, from_attributes=True), list(result.history)


def save(path: Path, history: History, channel: Channel) -> None:
    """Write a finished job's tree or picture into its folder."""
    folder = path.parent
    request = JobRequest.stored_in(folder)
    instance = request.instance()
    stored = json.loads((folder / RESULT_FILE).read_bytes())
    result = Result(
        instance=instance,
        tree=Tree(instance.names, np.load(folder / _TREE_FILE)),
        history=tuple(Progress(*point) for point in history),
        **{field.name: stored[field.name] for field in fields(Result) if field.name in stored},
    )
    milp.save(result, path, request.cut(result))


def score(folder: Path, channel: Channel) -> Score:
    request = ScoreRequest.stored_in(folder)
    instance = request.instance()
    cost = milp.score(instance, _tree_of(request.tree, instance))
    return Score(n=instance.n, m=instance.m, total_weight=instance.total_weight, cost=cost)


def export(path: Path, channel: Channel) -> None:
    request = ExportRequest.stored_in(path.parent)
    milp.export(request.instance(), path, model=request.model, maximize=request.is_maximized)


def check(folder: Path, channel: Channel) -> Any:
    request = CheckRequest.stored_in(folder)
    return milp.check_certificate(request.instance(), request.content).to_dict()


def _tree_of(text: str, instance: Instance) -> Tree:
    """The Python interface would take the text for a path."""
    with blaming("tree"):
        return tree_from_text(text, instance)


def _solve_options(request: JobRequest, time_limit: float) -> dict[str, Any]:
    cores = available_cores()
    threads = cores if request.threads is None else min(request.threads, cores)
    named = {name: getattr(request, name) for name in ("gap", "seed", "method", "solver", "model")}
    return named | {"time_limit": time_limit, "threads": threads}


def _flush(folder: Path) -> None:
    """The files reach the disk before the row that promises them."""
    for path in (*folder.iterdir(), folder, folder.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
