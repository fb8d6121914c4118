"""Gurobi, through gurobipy. The licence that comes with it takes 2,000 variables and 2,000 rows."""

import math
from typing import Any

import numpy as np

from milp.core.errors import SolverError
from milp.core.extras import require
from milp.mip.backends.parameters import Parameter, Roles, converted
from milp.mip.backends.task import Listener, Objective, Task

gurobipy = require("gurobipy", extra="gurobi")
GRB = gurobipy.GRB

TRUSTED_BITS = 28
# Given a cutoff and large costs that are nearly equal, Gurobi 14 has missed solutions below it.
MOST_COST_WITH_CUTOFF = 2**20
ROLES = Roles(
    relative_gap="MIPGap",
    absolute_gap="MIPGapAbs",
    unsound="^(Cutoff|ObjScale|OptimalityTarget)=",
    local="file|^Record|Jobs|^(CS|WLS|Tune|TSPort|LicenseID|Server|Thread|Concurrent)",
)
# The cutoff is nearly always the optimum already, so looking for solutions is wasted.
_TUNED = {"Heuristics": 0}
_NAMES = {name.lower(): name for name in dir(GRB.Param) if not name.startswith("_")}


def parameter(key: str, text: str) -> Parameter:
    name = _NAMES[key.lower()]
    with gurobipy.Env(params={"OutputFlag": 0}) as quiet, gurobipy.Model(env=quiet) as model:
        described = model.getParamInfo(name)
    if described is None:
        raise KeyError
    _, kind, _, least, most, _ = described
    value = converted(text, kind)
    if kind is not str and not least <= value <= most:
        raise ValueError
    return Parameter(name, value, free_text=kind is str)


def solve(task: Task, listener: Listener) -> bool:
    objective, rows = Objective(task, listener, TRUSTED_BITS), task.model.rows
    with gurobipy.Env(params=_settings(task, objective)) as env, gurobipy.Model(env=env) as model:
        x = model.addMVar(len(objective.costs), vtype=GRB.BINARY, obj=objective.costs)
        model.ObjCon = objective.constant
        model.addMConstr(rows.matrix, x, np.where(rows.equal, "=", ">"), rows.sides)
        try:
            model.optimize(_Callback(task, listener, objective, x.tolist()))
        except gurobipy.GurobiError as error:
            # This one may come with no words.
            if error.errno == GRB.Error.SIZE_LIMIT_EXCEEDED:
                raise SolverError("the model is too large for its size-limited licence") from None
            raise
        nodes = int(model.NodeCount)
        if model.Status == GRB.MEM_LIMIT:
            raise MemoryError
        if model.Status == GRB.OPTIMAL:
            return objective.finished(x.X, nodes)
        if model.Status in (GRB.CUTOFF, GRB.INFEASIBLE, GRB.INF_OR_UNBD):
            return objective.finished(None, nodes)
        objective.progress(model.ObjBound if model.Status == GRB.NODE_LIMIT else -math.inf, nodes)
        return False


class _Callback:
    def __init__(self, task: Task, listener: Listener, objective: Objective, x: list[Any]) -> None:
        self._task, self._listener, self._objective, self._x = task, listener, objective, x

    def __call__(self, model: Any, where: int) -> None:
        if self._listener.stopped():
            model.terminate()
        if where == GRB.Callback.MIP:
            bound, nodes = map(model.cbGet, (GRB.Callback.MIP_OBJBND, GRB.Callback.MIP_NODCNT))
            self._objective.progress(bound, int(nodes))
        elif where == GRB.Callback.MIPSOL:
            self._judge(model, model.cbGetSolution(self._x))

    def _judge(self, model: Any, point: list[float]) -> None:
        if not (rows := self._task.lazy_rows(point)):
            self._objective.found(point)
        for columns, factors, side, _ in rows:
            model.cbLazy(gurobipy.LinExpr(factors, [self._x[column] for column in columns]) >= side)


def _settings(task: Task, objective: Objective) -> dict[str, Any]:
    small = np.abs(task.model.costs).sum() <= MOST_COST_WITH_CUTOFF
    return {
        "OutputFlag": int(task.log),
        "Threads": task.threads,
        "Seed": task.seed % GRB.MAXINT,
        "MIPGap": 0,
        "MIPGapAbs": 0,
        **({"Cutoff": objective.cutoff} if small and objective.cutoff is not None else {}),
        **({} if task.plain else _TUNED),
        **task.parameters,
        **({"LazyConstraints": 1} if task.missing_rows else {}),
    }
