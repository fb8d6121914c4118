"""HiGHS, through highspy."""

import math
from typing import Any

import highspy
import numpy as np

from milp.core.errors import SolverError
from milp.mip.backends.parameters import Parameter, Roles, converted
from milp.mip.backends.task import Listener, Objective, Task
from milp.mip.model import Constraints

TRUSTED_BITS = 34
ROLES = Roles(
    relative_gap="mip_rel_gap",
    absolute_gap="mip_abs_gap",
    unsound=r"^(objective_|user_|infinite_|solve_relaxation|solver=(?!choose))|matrix_value"
    r"|iteration_limit",
    local="file|write|save|threads",
)
# The cutoff is nearly always the optimum already, so looking for solutions is wasted.
_TUNED = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pscost_minreliable": 2,
}
_Status = highspy.HighsModelStatus
_ERROR = highspy.HighsStatus.kError


def parameter(key: str, text: str) -> Parameter:
    highs = highspy.Highs()
    highs.silent()
    status, default = highs.getOptionValue(key) if key.isidentifier() else (_ERROR, None)
    if status == _ERROR:
        raise KeyError
    value = converted(text, type(default))
    # Setting one of these would open the file.
    if key.endswith("_file") and isinstance(value, str):
        return Parameter(key, value, free_text=True)
    if highs.setOptionValue(key, value if isinstance(value, bool) else text) == _ERROR:
        raise ValueError
    takes_any_word = isinstance(value, str) and highs.setOptionValue(key, "?") != _ERROR
    return Parameter(key, value, takes_any_word)


def solve(task: Task, listener: Listener) -> bool:
    highs, objective = highspy.Highs(), Objective(task, listener, TRUSTED_BITS)
    for name, value in _settings(task, objective).items():
        if highs.setOptionValue(name, value) == _ERROR:
            raise SolverError(f"it rejected {name}")
    if highs.passModel(_model(task.model.rows, objective)) == _ERROR:
        raise SolverError("it rejected the model")

    def poll(event: highspy.HighsCallbackEvent) -> None:
        objective.progress(event.data_out.mip_dual_bound, event.data_out.mip_node_count)
        event.interrupt(listener.stopped())

    def found(event: highspy.HighsCallbackEvent) -> None:
        objective.found(event.data_out.mip_solution)

    highs.cbMipInterrupt.subscribe(poll)
    highs.cbMipImprovingSolution.subscribe(found)
    outcome = highs.run()
    status, info = highs.getModelStatus(), highs.getInfo()
    nodes = max(info.mip_node_count, 0)
    if status == _Status.kMemoryLimit:
        raise MemoryError
    if outcome == _ERROR and not listener.stopped():
        raise SolverError(highs.modelStatusToString(status))
    if status in (_Status.kInfeasible, _Status.kObjectiveBound):
        return objective.finished(None, nodes)
    if status == _Status.kOptimal:
        return objective.finished(highs.getSolution().col_value, nodes)
    at_node_limit = status == _Status.kSolutionLimit
    objective.progress(info.mip_dual_bound if at_node_limit else -math.inf, nodes)
    return False


def _settings(task: Task, objective: Objective) -> dict[str, Any]:
    return {
        "output_flag": task.log,
        "threads": task.threads,
        "random_seed": task.seed,
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        **({} if objective.cutoff is None else {"objective_bound": objective.cutoff}),
        **({} if task.plain else _TUNED),
        **task.parameters,
    }


def _model(rows: Constraints, objective: Objective) -> highspy.HighsLp:
    variables = len(objective.costs)
    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = variables, len(rows)
    model.col_cost_, model.offset_ = objective.costs.tolist(), objective.constant
    model.col_lower_, model.col_upper_ = np.zeros(variables), np.ones(variables)
    model.integrality_ = [highspy.HighsVarType.kInteger] * variables
    model.row_lower_ = rows.sides.astype(float)
    model.row_upper_ = np.where(rows.equal, rows.sides, highspy.kHighsInf)
    matrix = model.a_matrix_
    matrix.format_ = highspy.MatrixFormat.kRowwise
    matrix.start_, matrix.index_ = rows.matrix.indptr, rows.matrix.indices
    matrix.value_ = rows.matrix.data.astype(float)
    return model
