"""An integer program on an outside solver, with the heuristic's tree as the one to beat."""

from milp.mip.backends import DEFAULT_SOLVER, check_solver
from milp.mip.cutting_planes import Closing, goal, is_done
from milp.mip.formulations import DEFAULT_MODEL, formulate
from milp.mip.formulations.base import Formulation, LeafFormulation
from milp.mip.model import Rows
from milp.mip.strengthening import pair_rows, root_of
from milp.runtime.run import Run

# Of the time left, the most that one step of preparation may take.
PREPARATION_SHARE = 0.3


def solve(run: Run) -> None:
    solver = check_solver(run.options.solver or DEFAULT_SOLVER)
    name = run.options.model or DEFAULT_MODEL
    run.method = f"{name}/{solver}"
    formulation = formulate(name, run.problem)
    if run.options.warm_start:
        from milp.local_search.anneal import quick_tree

        quick_tree(run)
    extra = _try_pair_rows(run, solver, formulation)
    if not is_done(run):
        _close(run, solver, formulation, extra)
    if not run.over:
        run.stop("precision")


def _try_pair_rows(run: Run, solver: str, formulation: Formulation) -> Rows | None:
    """Where there are pair rows, they often settle the matter with none of the model's others."""
    if is_done(run) or not isinstance(formulation, LeafFormulation):
        return None
    if rows := pair_rows(formulation):
        loose = formulation.loose_model().with_rows(rows)
        Closing(run, solver, formulation, loose).ask(PREPARATION_SHARE * run.seconds_left)
    return rows


def _close(run: Run, solver: str, formulation: Formulation, extra: Rows | None) -> None:
    model = formulation.model().with_rows(extra) if extra else formulation.model()
    if root := root_of(run, formulation, PREPARATION_SHARE * run.seconds_left):
        run.details["root_bound"] = run.units.bound_to_user(root.bound)
        # The last step of a proof is the solver's, even where the LP alone would do.
        run.raise_bound(min(root.bound, goal(run) - 1))
        model = model.with_rows(root.wider_rows() if root.bound < goal(run) else root.rows)
    Closing(run, solver, formulation, model, root).close()
