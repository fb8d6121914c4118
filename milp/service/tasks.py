"""What workers do. Each task reads the request in its folder and calls the Python interface."""

import json
import shutil
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import milp
from milp.api.scoring import evaluate
from milp.core.arrays import Ints
from milp.core.errors import InputError, VerificationError
from milp.core.files import write_whole
from milp.core.options import DEFAULT_TIME_LIMIT, Options
from milp.core.problem import integer_problem
from milp.io import load_text, summary
from milp.io.outputs import result_fields
from milp.io.sense import chosen_sense
from milp.mip.backends import check_parameters
from milp.mip.formulations import formulate
from milp.results.drawing import printable
from milp.results.linkage import check_cut, check_heights
from milp.results.result import Result
from milp.runtime.checkpoint import CheckpointError
from milp.runtime.worker import Channel
from milp.service import folders, restoring
from milp.service.answers import History, Preview, Standing, State, View
from milp.service.folders import Record
from milp.service.requests import (
    CheckRequest,
    ExportRequest,
    GraphRequest,
    JobRequest,
    ScoreRequest,
)
from milp.service.settings import Limits

# Between them, these take the default method through its kernels.
_WARM_UP = ("gnp:10:0.5:1", "karate", "gnp:18:0.5:1")
# Up to this many vertices, writing a checkpoint takes longer than the search.
_TINY = 16
_PREVIEW_NAMES, _PREVIEW_EDGES, _PREVIEW_WIDTH = 30, 10, 80
_READ_OTHERWISE = "this release reads the job's graph otherwise than the one that solved it"


def warm_reader(channel: Channel) -> None:
    milp.load("karate")
    load_text(b"a,b\nb,c\n")


def warm_solver(channel: Channel) -> None:
    warm_reader(channel)
    for name in _WARM_UP:
        milp.solve(name, time_limit=1)


def read(folder: Path, channel: Channel) -> Preview:
    request = GraphRequest.stored_in(folder)
    instance = request.instance()
    sense = chosen_sense(instance, request.is_maximized)
    edges = zip(instance.tails[:_PREVIEW_EDGES], instance.heads, instance.weights, strict=False)

    def name(vertex: int) -> str:
        return printable(instance.names[vertex], _PREVIEW_WIDTH)

    return Preview(
        read=summary(instance),
        n=instance.n,
        m=instance.m,
        weights="distances" if sense == "maximize" or instance.from_distances else "similarities",
        names=[name(vertex) for vertex in range(min(instance.n, _PREVIEW_NAMES))],
        edges=[(name(u), name(v), weight) for u, v, weight in edges],
    )


def admit(folder: Path, limits: Limits, channel: Channel) -> dict[str, Any]:
    """Refuse a job now rather than after its wait in the queue. Returns its columns."""
    request = JobRequest.stored_in(folder)
    time_limit = request.time_limit
    if time_limit is None:
        time_limit = min(DEFAULT_TIME_LIMIT, limits.max_time_limit)
    options = Options(certify=request.certify, **request.solving(time_limit))
    check_parameters(options, trusted=False)
    limits.check_time(time_limit)
    check_heights(request.heights)
    instance = request.instance()
    sense = chosen_sense(instance, request.is_maximized)
    if request.model:
        formulate(request.model, integer_problem(instance, sense)[0])
    if request.tree_of("tree", instance) and not request.certify:
        raise InputError("a tree goes with certify")
    request.tree_of("start", instance)
    if request.clusters is not None or request.max_size is not None:
        check_cut(instance.n, request.clusters, request.max_size)
    folders.flush(folder)
    return {
        "name": request.label,
        "read": summary(instance),
        "time_limit": time_limit,
        "certify": request.certify,
        "options": request.chosen(),
    }


def solve(folder: Path, time_limit: float, channel: Channel) -> tuple[State, Standing, History]:
    """Go on from what an earlier attempt left in the folder, if anything."""
    request = JobRequest.stored_in(folder)
    left = folders.read_interim(folder)
    earlier = restoring.result_of(folder, left) if left else None
    if left and not earlier:
        raise InputError(f"{_READ_OTHERWISE}: submit the graph again")
    instance = earlier.instance if earlier else request.instance()
    best = partial(_with_best_bound, None if request.certify else earlier)
    keywords = request.solving(time_limit)
    outside = Options(**keywords).method == "milp"
    keywords |= {
        "maximize": earlier.sense == "maximize" if earlier else request.is_maximized,
        "start": earlier.tree if earlier else request.tree_of("start", instance),
        "checkpoint": folder / folders.CHECKPOINT_FILE if instance.n > _TINY else None,
        "log": folder / folders.LOG_FILE if outside else None,
        "interim": lambda result: folders.write_interim(folder, _record(best(result))),
        **channel._asdict(),
    }

    certificate = folder / folders.CERTIFICATE_FILE
    certificate.unlink(missing_ok=True)
    run = partial(milp.solve, instance)
    if request.certify:
        tree = request.tree_of("tree", instance)
        run = partial(milp.certify, instance, tree, certificate=certificate)
    try:
        try:
            result = run(**keywords)
        except CheckpointError:
            # The stored tree is still there to start from.
            folders.drop_checkpoint(folder)
            result = run(**keywords)
    except VerificationError:
        # Nothing that this run claimed can be trusted.
        (folder / folders.INTERIM_FILE).unlink(missing_ok=True)
        folders.drop_checkpoint(folder)
        raise
    record = _record(
        best(result), _cut(result, request.clusters, request.max_size), request.heights
    )
    folders.write_result(folder, record)
    unchecked = request.certify and not certificate.exists()
    if result.status == "optimal" and not unchecked:
        folders.drop_checkpoint(folder)
    state: State = "cancelled" if result.stop_reason == "interrupted" or unchecked else "done"
    return state, record.standing, record.history


def _record(result: Result, clusters: Ints | None = None, heights: str = "size") -> Record:
    given = {key: value for key, value in result.details.items() if key.startswith("given_")}
    printed = result_fields(result, clusters, heights) | given
    return Record(printed, result.tree.parent.tolist(), list(result.history))


def _with_best_bound(earlier: Result | None, result: Result) -> Result:
    """Not every method can save its work, and more time must not give a weaker bound."""
    if not earlier or result.status == "optimal":
        return result
    low, high = sorted((result.bound, result.cost))
    if low < earlier.bound < high:
        return replace(result, bound=earlier.bound, evidence=earlier.evidence)
    return result


def _cut(result: Result, clusters: Any, max_size: int | None) -> Ints | None:
    wanted = clusters is not None or max_size is not None
    return result.cut(clusters, max_size=max_size) if wanted else None


def save(folder: Path, history: History, view: View, path: Path, channel: Channel) -> None:
    """Write a finished job's tree or picture."""
    record, found = _finished(folder, tuple(history))
    result, printed = found or restoring.without_graph(record), record.printed
    heights = view.heights or printed.get("heights", "size")
    clusters = _cut(result, None if view.clusters == "none" else view.clusters, view.max_size)
    needs_graph = clusters is not None or heights != "size"
    if not found and (needs_graph or path.suffix not in (".nwk", ".json", ".csv")):
        # Schema 1 kept each picture that had been asked for.
        if not needs_graph and (folder / path.name).exists():
            shutil.copyfile(folder / path.name, path)
            return
        raise InputError(
            f"{_READ_OTHERWISE}, so its tree comes only as .nwk, .json or .csv, with no new cut: "
            "submit the graph again"
        )
    if "clusters" in printed and clusters is None and view.clusters != "none":
        clusters = np.array([printed["clusters"][name] for name in result.names])
    milp.save(result, path, clusters, heights)
    if not found and path.suffix == ".json":
        write_whole(path, json.dumps(json.loads(path.read_bytes()) | printed))


@lru_cache(maxsize=1)
def _finished(folder: Path, history: Any) -> tuple[Record, Result | None]:
    """Kept, since the page cuts one tree again and again."""
    record = folders.read_result(folder, history)
    return record, restoring.result_of(folder, record)


def score(folder: Path, channel: Channel) -> dict[str, Any]:
    request = ScoreRequest.stored_in(folder)
    instance = request.instance()
    return evaluate(instance, request.tree_of("tree", instance), labels=request.bytes_of("labels"))


def export(path: Path, channel: Channel) -> None:
    request = ExportRequest.stored_in(path.parent)
    milp.export(request.instance(), path, model=request.model, maximize=request.is_maximized)


def check(folder: Path, channel: Channel) -> Any:
    request = CheckRequest.stored_in(folder)
    return milp.check_certificate(request.instance(), request.content).to_dict()
