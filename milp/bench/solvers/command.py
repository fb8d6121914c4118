"""The user's own program: it reads a Matrix Market file and prints a tree."""

import json
import math
import re
import threading
import time
from dataclasses import replace
from pathlib import Path
from subprocess import Popen
from typing import Any

from milp.bench.runs import Answer, Job
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.tree import Tree
from milp.io import tree_from_text
from milp.runtime.processes import workspace

# Enough for a tree of a million leaves with branch lengths, or for a long log.
MAX_OUTPUT = 2**28


def prepare(keywords: dict[str, Any]) -> None:
    pass


def answer(job: Job) -> Answer:
    if job.instance.has_vertex_weights or job.instance.required is not None:
        raise InputError("a Matrix Market file holds no vertex weights and no required clusters")
    with workspace() as space:
        graph, output, errors = (space.folder / name for name in ("graph.mtx", "out", "err"))
        _write_matrix_market(job.instance, graph)
        started = time.monotonic()
        with output.open("wb") as out, errors.open("wb") as err:
            process = space.start(_filled(job, graph), stdout=out, stderr=err)
        threading.Thread(target=_end_flood, args=(process, output, errors), daemon=True).start()
        status = process.wait()
        seconds = time.monotonic() - started
        if _is_flood(output, errors):
            return Answer("crashed", f"it printed more than {MAX_OUTPUT >> 20} MiB", seconds)
        if status:
            last_words = errors.read_text(errors="replace").strip().rpartition("\n")[2]
            return Answer("crashed", f"exit status {status}: {last_words}".rstrip(": "), seconds)
        try:
            return replace(_understood(output.read_bytes(), job.instance), seconds=seconds)
        except InputError as error:
            return Answer("false", f"its output is no tree of the graph: {error}", seconds)


def _write_matrix_market(graph: Instance, path: Path) -> None:
    edges = zip(graph.heads.tolist(), graph.tails.tolist(), graph.weights.tolist(), strict=True)
    with path.open("w") as file:
        file.write("%%MatrixMarket matrix coordinate real symmetric\n")
        file.write(f"{graph.n} {graph.n} {graph.m}\n")
        file.writelines(f"{u + 1} {v + 1} {weight!r}\n" for u, v, weight in edges)


def _filled(job: Job, graph: Path) -> list[str]:
    setting, words = job.setting, job.keywords["words"]
    values = {
        "{graph}": str(graph),
        "{sense}": setting.sense,
        "{seed}": str(setting.seed),
        "{threads}": str(setting.threads),
        "{time_limit}": f"{setting.time_limit:g}",
    }
    if not any("{graph}" in word for word in words):
        words = [*words, "{graph}"]
    return [re.sub(r"\{\w+\}", lambda key: values.get(key[0], key[0]), word) for word in words]


def _is_flood(*files: Path) -> bool:
    return sum(file.stat().st_size for file in files) > MAX_OUTPUT


def _end_flood(process: "Popen[bytes]", *files: Path) -> None:
    while process.returncode is None and not _is_flood(*files):
        time.sleep(0.1)
    process.kill()


def _understood(output: bytes, graph: Instance) -> Answer:
    numbered = replace(graph, names=tuple(map(str, range(1, graph.n + 1))))
    tree = Tree(graph.names, tree_from_text(output, numbered).parent)
    claims = json.loads(output) if output.lstrip().startswith(b"{") else {}
    cost, bound = claims.get("cost"), claims.get("bound")
    if not all(x is None or (type(x) in (int, float) and math.isfinite(x)) for x in (cost, bound)):
        raise InputError("its cost and its bound must be numbers")
    evidence = None if bound is None else "outside solver"
    return Answer("answered", cost=cost, bound=bound, evidence=evidence, newick=tree.newick)
