"""SCIP, through PySCIPOpt."""

from collections.abc import Callable
from functools import cache
from typing import Any

from milp.core.extras import require
from milp.mip.backends.parameters import Parameter, Roles, converted
from milp.mip.backends.task import Listener, Objective, Task
from milp.mip.model import ListedRow

pyscipopt = require("pyscipopt", extra="scip")
_Event, _Result = pyscipopt.SCIP_EVENTTYPE, pyscipopt.SCIP_RESULT

TRUSTED_BITS = 27
ROLES = Roles(
    relative_gap="limits/gap",
    absolute_gap="limits/absgap",
    unsound="^numerics/(?!feastol|dualfeastol|epsilon|sumepsilon)|^lp/(check|iterlim|rootiterlim)",
    local="file|^(write|visual|concurrent|parallel)/|threads",
)
# The rows that are not there yet must not be reasoned away.
_FOR_LAZY_ROWS = {
    "misc/usesymmetry": 0,
    "misc/allowstrongdualreds": False,
    "misc/allowweakdualreds": False,
}
_STEPS = _Event.PRESOLVEROUND | _Event.LPSOLVED | _Event.NODESOLVED | _Event.DUALBOUNDIMPROVED


@cache
def _defaults() -> dict[str, Any]:
    return dict(pyscipopt.Model().getParams())


def parameter(key: str, text: str) -> Parameter:
    default = _defaults()[key]
    value = converted(text, type(default))
    # A choice is one letter. A file's name is "-" where there is none.
    is_choice = isinstance(default, str) and len(default) == 1 and default.isalpha()
    if is_choice and len(value) != 1:
        raise ValueError
    model = pyscipopt.Model()
    model.setParam(key, value)
    return Parameter(key, value, isinstance(default, str) and not is_choice)


def solve(task: Task, listener: Listener) -> bool:
    model, objective = pyscipopt.Model(), Objective(task, listener, TRUSTED_BITS)
    model.hideOutput(not task.log)
    x = [model.addVar(vtype="B", obj=cost) for cost in objective.costs.tolist()]
    model.addObjoffset(objective.constant)
    for row in task.model.rows.listed():
        _add_row(model, x, row)
    _configure(model, task, objective)

    def point_of(solution: Any) -> list[float]:
        return [model.getSolVal(solution, variable) for variable in x]

    def poll(*_: Any) -> None:
        stage = model.getStage()
        if stage == pyscipopt.SCIP_STAGE.SOLVING:
            objective.progress(model.getDualbound(), model.getNTotalNodes())
        # SCIP takes a request to stop in that stage for an error.
        if listener.stopped() and stage != pyscipopt.SCIP_STAGE.INITSOLVE:
            model.interruptSolve()

    def found(*_: Any) -> None:
        objective.found(point_of(model.getBestSol()))

    model.attachEventHandlerCallback(poll, [_STEPS], "poll")
    model.attachEventHandlerCallback(found, [_Event.BESTSOLFOUND], "found")
    if task.missing_rows:
        lazy = _LazyRows(x, lambda solution: task.lazy_rows(point_of(solution)))
        last: dict[str, Any] = {"enfopriority": -(10**7), "chckpriority": -(10**7)}
        model.includeConshdlr(lazy, "tree", "rows of a tree", needscons=False, **last)
    model.optimizeNogil()
    status, nodes = model.getStatus(), model.getNTotalNodes()
    if status == "memlimit":
        raise MemoryError
    if status in ("optimal", "gaplimit"):
        return objective.finished(point_of(model.getBestSol()) if model.getNSols() else None, nodes)
    if status in ("infeasible", "inforunbd"):
        return objective.finished(None, nodes)
    listener.nodes(nodes)
    return False


def _configure(model: Any, task: Task, objective: Objective) -> None:
    model.setParams({"misc/catchctrlc": False, "randomization/randomseedshift": task.seed})
    if not task.plain:
        # With a good cutoff at hand, these cost more than they save.
        model.setHeuristics(pyscipopt.SCIP_PARAMSETTING.OFF)
        model.setSeparating(pyscipopt.SCIP_PARAMSETTING.OFF)
    model.setParams({**task.parameters, **(_FOR_LAZY_ROWS if task.missing_rows else {})})
    if objective.cutoff is not None:
        model.setObjlimit(objective.cutoff)
        # Where costs are nearly multiples of a large number, SCIP would divide them by it. The
        # cutoff's margin would then be within its tolerance, and it would drop better solutions.
        model.setParam("misc/scaleobj", False)


def _add_row(model: Any, x: list[Any], row: ListedRow) -> None:
    columns, factors, side, equal = row
    terms = zip(columns, factors, strict=True)
    total = pyscipopt.quicksum(factor * x[column] for column, factor in terms)
    model.addCons(total == side if equal else total >= side)


class _LazyRows(pyscipopt.Conshdlr):  # type: ignore[name-defined]
    """SCIP names these methods. It asks them last, so about integer solutions only."""

    def __init__(self, x: list[Any], broken_by: Callable[[Any], list[ListedRow]]) -> None:
        self._x, self._broken_by = x, broken_by

    def conscheck(self, constraints: Any, solution: Any, *_: Any) -> dict[str, int]:
        return {"result": _Result.INFEASIBLE if self._broken_by(solution) else _Result.FEASIBLE}

    def consenfolp(self, *_: Any) -> dict[str, int]:
        rows = self._broken_by(None)
        for row in rows:
            _add_row(self.model, self._x, row)
        return {"result": _Result.CONSADDED if rows else _Result.FEASIBLE}

    consenfops = consenfolp

    def conslock(self, constraint: Any, kind: int, down: int, up: int) -> None:
        for variable in self._x:
            self.model.addVarLocksType(
                self.model.getTransformedVar(variable), kind, down + up, down + up
            )
