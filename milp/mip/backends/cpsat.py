"""CP-SAT, through OR-Tools. It reasons in 64-bit integers, so it takes any weights as they are."""

import threading

import numpy as np
from ortools.sat.python import cp_model

from milp.core.errors import VerificationError
from milp.mip.backends.task import POLL_SECONDS, Listener, Task


class _Solutions(cp_model.CpSolverSolutionCallback):
    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self.listener = listener

    def on_solution_callback(self) -> None:
        self.listener.solution(np.array(self.response_proto.solution))


def solve(task: Task, listener: Listener) -> None:
    model, solver = _model(task), cp_model.CpSolver()
    text = " ".join(f"{name}: {value}" for name, value in _settings(task).items())
    if not solver.parameters.parse_text_format(text):
        raise VerificationError("CP-SAT rejected its settings")
    # Bounds arrive as floats, which past 2^53 are not exact.
    solver.best_bound_callback = lambda bound: listener.bound(int(bound) - (abs(int(bound)) >> 50))
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(POLL_SECONDS):
            if listener.stopped():
                solver.stop_search()

    threading.Thread(target=watch, daemon=True).start()
    try:
        status = solver.solve(model, _Solutions(listener))
    finally:
        finished.set()
    if status == cp_model.MODEL_INVALID:
        raise VerificationError(f"CP-SAT rejected the model: {solver.solution_info()}")
    if listener.stopped():
        return
    if status == cp_model.INFEASIBLE:
        listener.bound(task.cutoff + 1)
    elif status == cp_model.OPTIMAL:
        listener.bound(int(task.costs @ np.array(solver.response_proto.solution)))


def _model(task: Task) -> cp_model.CpModel:
    model = cp_model.CpModel()
    proto = model.proto
    for _ in task.costs:
        proto.variables.add().domain.extend((0, 1))
    for columns, factors, side, equal in task.rows.listed():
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
    used = np.flatnonzero(task.costs)
    proto.objective.vars.extend(used.tolist())
    proto.objective.coeffs.extend(task.costs[used].tolist())
    proto.objective.domain.extend((int(task.costs.clip(max=0).sum()), task.cutoff))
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
