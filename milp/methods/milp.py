"""An integer program on an outside solver: plain, or assisted by our tree and our rows."""

import logging
import math

from milp.core.errors import SolverError
from milp.mip.backends import DEFAULT_SOLVER
from milp.mip.backends.running import Solver, opened_solver
from milp.mip.cutting_planes import CuttingPlaneLoop, is_done, wanted_bound
from milp.mip.formulations import DEFAULT_MODEL, formulate
from milp.mip.formulations.base import Formulation, LeafFormulation
from milp.mip.model import Constraints
from milp.mip.strengthening import NEARBY_ROWS, pair_rows, root_of
from milp.runtime.run import Run

# Of the time left, the most that one step of preparation may take.
PREPARATION_SHARE = 0.3
# The licence that comes with Gurobi takes this many rows.
GUROBI_ROWS = 2000

_log = logging.getLogger("milp")


def solve(run: Run) -> None:
    options = run.options
    model_name, solver_name = options.model or DEFAULT_MODEL, options.solver or DEFAULT_SOLVER
    run.method = f"{model_name}/{solver_name}"
    first_bound = run.units.bound_to_user(run.bound)
    run.details.update(assisted=not options.plain, nodes=0, root_bound=first_bound)
    formulation = formulate(model_name, run.problem)
    try:
        with opened_solver(options) as solver:
            _prove(run, solver, formulation)
    except SolverError as failure:
        run.details["solver_error"] = f"{solver_name} failed: {failure}"
        _log.warning("%s; the tree and the bound are the best so far", run.details["solver_error"])
        run.stop("solver_failed")
    if not run.over:
        run.stop("finished" if options.solver_option else "precision")


def _prove(run: Run, solver: Solver, formulation: Formulation) -> None:
    if solver.parameters:
        run.details["solver_option"] = run.options.solver_parameters
    if solver.leeway.absolute == math.inf:
        _log.warning(
            "these options let %s pass over trees, so its bounds do not count", solver.name
        )
    loop = CuttingPlaneLoop(run, solver, formulation)
    if run.options.plain:
        loop.close(formulation.model())
    else:
        _assist(run, loop, formulation)


def _assist(run: Run, loop: CuttingPlaneLoop, formulation: Formulation) -> None:
    if run.options.warm_start:
        from milp.local_search.anneal import quick_tree

        quick_tree(run)
    pairs = None if is_done(run) else _try_pair_rows(run, loop, formulation)
    if is_done(run):
        return
    model = formulation.model().with_rows(pairs) if pairs else formulation.model()
    if root := root_of(run, formulation, PREPARATION_SHARE * run.seconds_left):
        loop.note_root_bound(root.bound)
        # The last step of a proof is the solver's, even where the LP alone would do.
        run.raise_bound(min(root.bound, wanted_bound(run) - 1))
        rows = root.rows
        if root.bound < wanted_bound(run):
            rows = root.wider_rows(_room_for_rows(run, len(model.rows) + len(rows)))
        model = model.with_rows(rows)
    loop.close(model, root)


def _room_for_rows(run: Run, needed: int) -> int:
    """Optional rows must not take a model past that licence. Half the room is for later rounds."""
    if run.options.solver == "gurobi" and needed <= GUROBI_ROWS:
        return (GUROBI_ROWS - needed) // 2
    return NEARBY_ROWS


def _try_pair_rows(
    run: Run, loop: CuttingPlaneLoop, formulation: Formulation
) -> Constraints | None:
    """Where there are pair rows, they often settle the matter with none of the model's others."""
    if not isinstance(formulation, LeafFormulation) or run.problem.has_vertex_weights:
        return None
    if rows := pair_rows(formulation):
        loose = formulation.loose_model().with_rows(rows)
        loop.try_once(loose, PREPARATION_SHARE * run.seconds_left)
    return rows
