"""CP-SAT, through OR-Tools. It reasons in 64-bit integers, so it takes any weights as they are."""

import itertools
import re
import threading
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from milp.core.errors import SolverError
from milp.mip.backends.parameters import Parameter, Roles, converted
from milp.mip.backends.task import POLL_SECONDS, Listener, Objective, Task, echo

TRUSTED_BITS = 63
ROLES = Roles(
    relative_gap="relative_gap_limit",
    absolute_gap="absolute_gap_limit",
    unsound="^(fix_variables_to_their_hinted_value|debug_)",
    local="[dl]rat_|^debug_|workers|^num_.*(subsolvers|ls)=",
)
_LOGGED_BOUND = re.compile(r"#(?:Bound|\d+) .* next:\[([^,\]]+),")
# CP-SAT has no root node. Its log's first bounds are of presolve, and of the first propagation.
ROOT_LINES = 2
_NAMES = re.compile(r'\[("\w+",? ?)*\]')


def parameter(key: str, text: str) -> Parameter:
    """Values go to CP-SAT as text, so only those pass that cannot be read as further settings."""
    parameters = cp_model.CpSolver().parameters
    if not hasattr(parameters, f"clear_{key}"):
        raise KeyError
    default = getattr(parameters, key)
    value: Any = text
    if type(default) in (bool, int, float):
        value = converted(text, type(default))
    elif not (text in getattr(default, "__members__", ()) or _NAMES.fullmatch(text)):
        raise ValueError
    if not parameters.parse_text_format(f"{key}: {value}"):
        raise ValueError
    return Parameter(key, value)


class _Solutions(cp_model.CpSolverSolutionCallback):
    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self._objective = objective

    def on_solution_callback(self) -> None:
        self._objective.found(list(self.response_proto.solution))


def solve(task: Task, listener: Listener) -> bool:
    objective, solver = Objective(task, listener, TRUSTED_BITS), cp_model.CpSolver()
    text = " ".join(f"{name}: {value}" for name, value in _settings(task).items())
    if not solver.parameters.parse_text_format(text):
        raise SolverError("it rejected its settings")

    def report_bound(bound: float, at_root: bool = False) -> None:
        # Bounds arrive as floats, which past 2^53 are not exact.
        exact = int(bound) - (abs(int(bound)) >> 50)
        objective.claim(exact + task.model.offset - objective.constant, at_root)

    lines = itertools.count()

    def read_log(line: str) -> None:
        if (match := _LOGGED_BOUND.match(line)) and next(lines) < ROOT_LINES:
            # The log has nine significant digits.
            bound = float(match[1])
            report_bound(bound - int(abs(bound) * 1e-8), at_root=True)
        if task.log:
            echo(line)

    solver.best_bound_callback, solver.log_callback = report_bound, read_log
    status = _solved(solver, _model(task, objective.constant), _Solutions(objective), listener)
    if status == cp_model.MODEL_INVALID:
        raise SolverError(solver.solution_info())
    if status == cp_model.OPTIMAL:
        return objective.finished(list(solver.response_proto.solution), solver.num_branches)
    if status == cp_model.INFEASIBLE:
        return objective.finished(None, solver.num_branches)
    listener.nodes(solver.num_branches)
    return False


def _solved(
    solver: cp_model.CpSolver, model: cp_model.CpModel, solutions: _Solutions, listener: Listener
) -> cp_model.CpSolverStatus:
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(POLL_SECONDS):
            if listener.stopped():
                solver.stop_search()

    threading.Thread(target=watch, daemon=True).start()
    try:
        return solver.solve(model, solutions)
    finally:
        finished.set()


def _model(task: Task, constant: int) -> cp_model.CpModel:
    model = cp_model.CpModel()
    proto, costs = model.proto, task.model.costs
    for _ in costs:
        proto.variables.add().domain.extend((0, 1))
    for columns, factors, side, equal in task.model.rows.listed():
        constraint = proto.constraints.add()
        negated = factors.count(-1)
        if side == 1 - negated and negated + factors.count(1) == len(factors):
            clause = constraint.exactly_one if equal else constraint.bool_or
            literals = zip(columns, factors, strict=True)
            clause.literals.extend([column if sign > 0 else ~column for column, sign in literals])
        else:
            constraint.linear.vars.extend(columns)
            constraint.linear.coeffs.extend(factors)
            constraint.linear.domain.extend((side, side if equal else cp_model.INT_MAX))
    used = np.flatnonzero(costs)
    proto.objective.vars.extend(used.tolist())
    proto.objective.coeffs.extend(costs[used].tolist())
    proto.objective.offset = constant
    if task.cutoff is not None:
        least = int(costs.clip(max=0).sum())
        proto.objective.domain.extend((least, task.cutoff - task.model.offset))
    return model


def _settings(task: Task) -> dict[str, object]:
    return {
        "num_workers": task.threads,
        "random_seed": task.seed,
        "absolute_gap_limit": 0,
        "relative_gap_limit": 0,
        "catch_sigint_signal": False,
        # This part of presolve has been reported to cut off optima in OR-Tools 9.15.
        "presolve_inclusion_work_limit": 0,
        "log_search_progress": True,
        "log_to_stdout": False,
        **({} if task.plain else _tuned(task)),
        **task.parameters,
    }


def _tuned(task: Task) -> dict[str, object]:
    return {
        # The bound comes from the LP, so the LP may use every row, and leads the search.
        "linearization_level": 2,
        "search_branching": "LP_SEARCH",
        "add_lp_constraints_lazily": task.tight,
        "new_constraints_batch_size": 200,
        "root_lp_iterations": 1_000_000,
        "cut_level": 0,
        "use_sat_inprocessing": False,
        "cp_model_probing_level": 0,
        "symmetry_level": 0,
        # Left alone, a few workers would each override these settings, and none run the full LP.
        "subsolver_params": '{name: "as_set"}',
        "extra_subsolvers": '["as_set", "core"]',
        "num_full_subsolvers": task.threads,
    }
