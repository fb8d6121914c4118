"""CBC, through PuLP.

PuLP supplies the program, writes the model and reads the solution. The program is started here,
since PuLP's own call cannot be stopped, and breaks on a space in the temporary folder's path.
"""

import math
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import pulp

from milp.core.errors import SolverError
from milp.mip.backends.parameters import Parameter, Roles, converted
from milp.mip.backends.task import POLL_SECONDS, WIND_UP_SECONDS, Listener, Objective, Task, echo
from milp.mip.pulp_problem import pulp_problem
from milp.runtime.processes import Workspace, workspace
from milp.runtime.worker import ending

TRUSTED_BITS = 34
ROLES = Roles(
    relative_gap="ratioGap",
    absolute_gap="allowableGap",
    unsound="^(cutoff|increment|direction|fixOnDj|tightenFactor|dualBound|maxIterations|slpValue"
    "|forceSolution|experiment|testOsi|vubheuristic|outputFormat|artificialCost)=|Scale=|extra"
    "|Options=|^(preprocess=stop|localTreeSearch=on)",
    local="^(cppGenerate|threads)=|=(save|file)",
)
_PROGRAM = pulp.PULP_CBC_CMD.pulp_cbc_path
_KINDS = {"double": float, "integer": int, "keyword": str}
_COMPLAINT = re.compile("No match|Possible options|is illegal|valid range")

_BOUND_LINE = re.compile(
    r"Continuous objective value is (\S+) |Cbc0013I At root node.* to (\S+) in"
    r"|Cbc0010I .* (\S+) best solution, best possible (\S+) "
)
_NODES_LINE = re.compile(r"(?:Cbc0010I After|Cbc000[15]I .* iterations and) (\d+) nodes")
# The log has six significant digits.
_LOG_ERROR = 1e-5


def parameter(key: str, text: str) -> Parameter:
    """CBC's actions, which alone take paths, are no options."""
    name, kind = _options()[key.lower()]
    value = converted(text, kind)
    if not re.fullmatch(r"\w+" if kind is str else r"[-+.\de]+", str(value)):
        raise ValueError
    if _COMPLAINT.search(_said(f"-{name}", str(value))):
        raise ValueError
    return Parameter(name, value)


@cache
def _options() -> dict[str, tuple[str, type]]:
    """CBC lists ratio(Gap) for an option that may be written ratio, ratioG and so on."""
    options = {}
    listing = _said("-allCommands", "all", "?")
    for kind, words in re.findall(
        r"(double|integer|keyword) parameters:\s((?:\s .*| .*)+)", listing, re.I
    ):
        for stem, rest in re.findall(r"(\w+)(?:\((\w+)\)|\S*)", words):
            for end in range(len(rest) + 1):
                options[(stem + rest[:end]).lower()] = stem + rest, _KINDS[kind.lower()]
    return options


def _said(*words: str) -> str:
    with workspace() as space:
        process = _started(space, [*words, "-quit"], stdout=subprocess.PIPE, text=True)
        return str(process.communicate()[0])


def _started(space: Workspace, words: list[str], **popen: Any) -> "subprocess.Popen[Any]":
    try:
        return space.start([_PROGRAM, *words], cwd=space.folder, stderr=subprocess.STDOUT, **popen)
    except OSError as error:
        raise SolverError(f"its program cannot be started here ({error.strerror})") from None


def solve(task: Task, listener: Listener) -> bool:
    objective, names = Objective(task, listener, TRUSTED_BITS), range(task.model.variables)
    problem, x = pulp_problem([f"x{j}" for j in names], objective.costs.tolist(), task.model.rows)
    # PuLP writes no constant.
    problem.objective += objective.constant * problem.add_variable("one", 1, 1)
    log, deadline = _Log(task, listener, objective), task.parameters.get("seconds", math.inf)
    deadline += time.monotonic()
    with workspace() as space:
        written = problem.writeMPS(str(space.folder / "model.mps"), rename=True)[:3]
        exit_status = _run(space, _words(task, objective), log, listener)
        answer = space.folder / "answer.txt"
        # An interrupted CBC can take an unfinished LP for an infeasible one.
        interrupted = listener.stopped() or time.monotonic() > deadline
        # After these words CBC 2.10 may crash in writing its answer.
        if log.says_infeasible and not interrupted:
            return objective.finished(None, log.nodes)
        if exit_status or not answer.exists():
            if interrupted:
                return False
            raise SolverError(f"it ended without an answer ({ending(exit_status)})")
        status, found, *_, kind = pulp.COIN_CMD().readsol_MPS(str(answer), problem, *written)
    point = [found.get(variable.name, 0) for variable in x]
    if kind == pulp.LpSolutionOptimal and not interrupted:
        return objective.finished(point, log.nodes)
    if status == pulp.LpStatusInfeasible and not interrupted:
        return objective.finished(None, log.nodes)
    if kind in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        objective.found(point)
    return False


def _words(task: Task, objective: Objective) -> list[str]:
    # With a good cutoff at hand, these cost more than they save.
    tuned: dict[str, Any] = dict.fromkeys(("cutsOnOff", "heuristicsOnOff", "preprocess"), "off")
    settings = {
        "ratioGap": 0,
        "allowableGap": 0,
        # Seed 0 would mean the time of day.
        "randomCbcSeed": task.seed % (2**31 - 1) + 1,
        **({} if objective.cutoff is None else {"cutoff": objective.cutoff}),
        **({} if task.plain else tuned | {"strongBranching": 5 if task.tight else 0}),
        **task.parameters,
    }
    words = [word for name, value in settings.items() for word in (f"-{name}", str(value))]
    return ["model.mps", *words, "-solve", "-solution", "answer.txt"]


class _Log:
    """CBC's bound and its nodes are nowhere else."""

    def __init__(self, task: Task, listener: Listener, objective: Objective) -> None:
        self._echo, self._listener, self._objective = task.log, listener, objective
        self.nodes, self.says_infeasible = 0, False

    def follow(self, lines: Iterable[str]) -> None:
        # On Linux a terminal ends with an error.
        with suppress(OSError):
            for line in lines:
                self._read(line)
                if self._echo:
                    echo(line.rstrip())

    def _read(self, line: str) -> None:
        self.says_infeasible |= line.startswith("Problem is infeasible")
        if match := _NODES_LINE.match(line):
            self.nodes = int(match[1])
            self._listener.nodes(self.nodes)
        if match := _BOUND_LINE.match(line):
            bound = min(float(number) for number in match.groups() if number)
            self._objective.progress(bound, self.nodes, _LOG_ERROR)


def _run(space: Workspace, words: list[str], log: _Log, listener: Listener) -> int:
    """CBC writes to a terminal where there are any, since it holds its log back from a pipe."""
    reader, writer = getattr(os, "openpty", os.pipe)()
    with os.fdopen(reader, errors="replace") as lines:
        with os.fdopen(writer, "wb"):
            process = _started(space, words, stdout=writer)
        follower = threading.Thread(target=log.follow, args=(lines,), daemon=True)
        follower.start()
        while follower.is_alive() and not listener.stopped():
            follower.join(POLL_SECONDS)
        if follower.is_alive() and os.name == "posix":
            process.send_signal(signal.SIGINT)
            follower.join(WIND_UP_SECONDS / 2)
        if follower.is_alive():
            process.kill()
            follower.join()
        return process.wait()
