"""HiGHS, through highspy."""

import math

import highspy
import numpy as np

from milp.core.errors import VerificationError
from milp.mip.backends.task import FloatObjective, Listener, Task
from milp.mip.model import Rows

_Status = highspy.HighsModelStatus


def solve(task: Task, listener: Listener) -> None:
    highs, objective = highspy.Highs(), FloatObjective(task)
    for name, value in _settings(task, objective).items():
        _accepted(highs.setOptionValue(name, value), name)
    _accepted(highs.passModel(_model(task.rows, objective)), "the model")

    def poll(event: highspy.HighsCallbackEvent) -> None:
        if math.isfinite(event.data_out.mip_dual_bound) and not listener.stopped():
            listener.bound(objective.bound_so_far(event.data_out.mip_dual_bound))
        event.interrupt(listener.stopped())

    highs.cbMipInterrupt.subscribe(poll)
    highs.cbMipImprovingSolution.subscribe(
        lambda event: listener.solution(np.rint(event.data_out.mip_solution).astype(np.int64))
    )
    outcome = highs.run()
    status = highs.getModelStatus()
    if listener.stopped():
        return
    if status == _Status.kMemoryLimit:
        raise MemoryError
    if outcome == highspy.HighsStatus.kError:
        raise VerificationError(f"HiGHS failed: {highs.modelStatusToString(status)}")
    if status in (_Status.kInfeasible, _Status.kObjectiveBound):
        listener.bound(task.cutoff + 1)
    elif status == _Status.kOptimal:
        values = np.rint(highs.getSolution().col_value).astype(np.int64)
        listener.solution(values)
        listener.bound(objective.bound_at_optimum(values))


def _accepted(status: highspy.HighsStatus, what: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise VerificationError(f"HiGHS rejected {what}")


def _settings(task: Task, objective: FloatObjective) -> dict[str, bool | int | float | str]:
    return {
        "output_flag": False,
        "threads": task.threads,
        "random_seed": task.seed,
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "objective_bound": objective.cutoff,
        # The cutoff is nearly always the optimum already, so looking for solutions is wasted.
        "mip_heuristic_effort": 0.0,
        "mip_heuristic_run_feasibility_jump": False,
        "mip_heuristic_run_rens": False,
        "mip_heuristic_run_rins": False,
        "mip_heuristic_run_root_reduced_cost": False,
        "mip_pscost_minreliable": 2,
    }


def _model(rows: Rows, objective: FloatObjective) -> highspy.HighsLp:
    variables = len(objective.costs)
    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = variables, len(rows)
    model.col_cost_ = objective.costs.tolist()
    model.col_lower_, model.col_upper_ = np.zeros(variables), np.ones(variables)
    model.integrality_ = [highspy.HighsVarType.kInteger] * variables
    model.row_lower_ = rows.sides.astype(float)
    model.row_upper_ = np.where(rows.equal, rows.sides, highspy.kHighsInf)
    matrix = model.a_matrix_
    matrix.format_ = highspy.MatrixFormat.kRowwise
    matrix.start_, matrix.index_ = rows.matrix.indptr, rows.matrix.indices
    matrix.value_ = rows.matrix.data.astype(float)
    return model
