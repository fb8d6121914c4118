"""CBC, through PuLP.

PuLP supplies the program, writes the model and reads the solution. The program is started here,
since PuLP's own call cannot be stopped, and breaks on a space in the temporary folder's path.
"""

import os
import re
import signal
import threading
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pulp

from milp.core.errors import VerificationError
from milp.mip.backends.task import POLL_SECONDS, WIND_UP_SECONDS, FloatObjective, Listener, Task
from milp.mip.model import Rows
from milp.runtime.processes import Workspace, workspace

_PROGRAM = pulp.PULP_CBC_CMD.pulp_cbc_path
_BOUND_LINE = re.compile(
    rb"Continuous objective value is (\S+) |Cbc0010I .* (\S+) best solution, best possible (\S+) "
)
# The log has six significant digits.
_LOG_ERROR = 1e-5


def solve(task: Task, listener: Listener) -> None:
    objective = FloatObjective(task)
    problem, variables = _problem(task.rows, objective)
    with workspace() as space:
        written = problem.writeMPS(str(space.folder / "model.mps"), rename=True)[:3]
        exit_status = _run(space, _command(_settings(task, objective)), objective, listener)
        answer = space.folder / "answer.txt"
        if exit_status or not answer.exists():
            if listener.stopped():
                return
            raise VerificationError("CBC ended without an answer; try another --solver")
        status, found, *_, kind = pulp.COIN_CMD().readsol_MPS(str(answer), problem, *written)
    values = np.rint([found.get(variable.name, 0) for variable in variables]).astype(np.int64)
    if kind in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        listener.solution(values)
    # An interrupted CBC can take an unfinished LP for an infeasible one.
    if listener.stopped():
        return
    if status == pulp.LpStatusInfeasible:
        listener.bound(task.cutoff + 1)
    elif kind == pulp.LpSolutionOptimal:
        listener.bound(objective.bound_at_optimum(values))


def _problem(rows: Rows, objective: FloatObjective) -> tuple[pulp.LpProblem, list[pulp.LpVariable]]:
    problem = pulp.LpProblem("model", pulp.LpMinimize)
    x = [problem.add_variable(f"x{j}", cat=pulp.LpBinary) for j in range(len(objective.costs))]
    problem.setObjective(pulp.LpAffineExpression(zip(x, objective.costs.tolist(), strict=True)))
    for columns, factors, side, equal in rows.listed():
        terms = pulp.LpAffineExpression(zip(map(x.__getitem__, columns), factors, strict=True))
        sense = pulp.LpConstraintEQ if equal else pulp.LpConstraintGE
        problem.addConstraint(pulp.LpConstraint(terms, sense, rhs=side))
    return problem, x


def _settings(task: Task, objective: FloatObjective) -> dict[str, object]:
    return {
        "ratioGap": 0,
        "allowableGap": 0,
        "cutoff": objective.cutoff,
        # With a good cutoff at hand, these cost more than they save.
        "cuts": "off",
        "heuristics": "off",
        "preprocess": "off",
        "strongBranching": 5 if task.tight else 0,
        # Seed 0 would mean the time of day.
        "randomCbcSeed": task.seed % (2**31 - 1) + 1,
    }


def _command(settings: dict[str, object]) -> list[str]:
    words = [word for name, value in settings.items() for word in (f"-{name}", str(value))]
    return [_PROGRAM, "model.mps", *words, "-solve", "-solution", "answer.txt"]


def _run(
    space: Workspace, command: list[str], objective: FloatObjective, listener: Listener
) -> int:
    """CBC writes to a terminal, since it holds its log back from anything else."""
    reader, terminal = os.openpty()
    with os.fdopen(reader, "rb") as log:
        with os.fdopen(terminal, "wb"):
            process = space.start(command, cwd=space.folder, stdout=terminal, stderr=terminal)
        follower = threading.Thread(
            target=_report_bounds, args=(log, objective, listener), daemon=True
        )
        follower.start()
        while follower.is_alive() and not listener.stopped():
            follower.join(POLL_SECONDS)
        if follower.is_alive():
            process.send_signal(signal.SIGINT)
            follower.join(WIND_UP_SECONDS / 2)
        if follower.is_alive():
            process.kill()
            follower.join()
        return process.wait()


def _report_bounds(log: Iterable[bytes], objective: FloatObjective, listener: Listener) -> None:
    # On Linux a terminal ends with an error.
    with suppress(OSError):
        for line in log:
            if (match := _BOUND_LINE.match(line)) and not listener.stopped():
                bound = min(float(number) for number in match.groups() if number)
                listener.bound(objective.bound_so_far(bound, _LOG_ERROR))
