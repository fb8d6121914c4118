"""A user's options reach each solver, and cannot make it claim more than it proved."""

import json

import oracles
import pytest

import milp
from milp.cli.main import main
from milp.core.options import Options
from milp.mip.backends import SOLVERS, check_parameters, running
from milp.mip.backends.parameters import checked

GAP = {
    "cbc": "ratio=0.5",
    "cpsat": "relative_gap_limit=0.5",
    "highs": "mip_rel_gap=0.5",
    "scip": "limits/gap=0.5",
    "gurobi": "mipgap=0.5",
}
IN_THE_LOG = {
    "cbc": "ratioGap was changed from 0 to 0.5",
    "cpsat": "relative_gap_limit: 0.5",
    "highs": "tolerance: 50%",
    "scip": "SCIP Status",
    "gurobi": "MIPGap to value 0.5",
}


def vetted(solver, option, trusted):
    check_parameters(Options(solver=solver, solver_option=option), trusted)


@pytest.fixture
def in_this_process(monkeypatch):
    def direct(solver, task, listener):
        return running._attempt(solver.name, task, listener)

    monkeypatch.setattr(running.Solver, "_solve_in_child", direct)


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_option_shows_in_the_log_and_nothing_else_is_printed(solver, tmp_path, capfd):
    log = tmp_path / "solver.log"
    log.write_text("of an earlier run")
    words = f"gnp:6:0.5:1 --model ultrametric --plain --threads 1 --json --solver {solver}".split()
    assert main(["solve", *words, "--solver-option", GAP[solver], "--log", str(log)]) == 0
    result = json.loads(capfd.readouterr().out)
    assert result["status"] == "feasible" and result["bound"] < 36 <= result["cost"]
    assert IN_THE_LOG[solver] in log.read_text() and "earlier" not in log.read_text()


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("plain", [False, True])
def test_a_loosened_gap_never_gives_a_false_bound(solver, plain, in_this_process):
    for seed in range(2):
        matrix = oracles.random_matrix(seed, 5, "integer", 0.8)
        options = {"model": "ultrametric", "warm_start": False, "maximize": seed == 1, "threads": 1}
        result = milp.solve(
            oracles.instance_of(matrix),
            solver=solver,
            plain=plain,
            solver_option=GAP[solver],
            **options,
        )
        best, sign = oracles.optimum(matrix, seed == 1), (-1) ** seed
        assert sign * result.details["root_bound"] <= sign * result.bound < sign * best
        assert (result.status, result.stop_reason) == ("feasible", "finished")


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        ("cbc", ["maxNodes=0", "cuts=off"]),
        ("cpsat", ["max_number_of_conflicts=1"]),
        ("highs", ["mip_max_nodes=1"]),
        ("scip", ["limits/nodes=1"]),
        ("gurobi", ["NodeLimit=1", "Cuts=0"]),
    ],
)
def test_a_limit_of_the_solvers_own_leaves_its_root_bound(solver, options, in_this_process):
    model = {"model": "ultrametric", "threads": 1, "solver": solver, "solver_option": options}
    result = milp.solve("gnp:7:0.5:1", **model)
    assert (result.status, result.stop_reason) == ("feasible", "finished")
    # The LP's value is 45.33.
    assert 46 <= result.details["root_bound"] <= result.bound < result.cost == 52


@pytest.mark.parametrize(
    ("solver", "option"),
    [
        ("cbc", "cutoff=1"),
        ("cbc", "increment=1000"),
        ("cbc", "direction=max"),
        ("highs", "objective_bound=1"),
        ("highs", "mip_feasibility_tolerance=0.4"),
        ("scip", "numerics/feastol=0.001"),
        ("gurobi", "Cutoff=1"),
    ],
)
def test_an_option_that_hides_trees_leaves_no_bound(solver, option, in_this_process):
    result = milp.solve("gnp:6:0.5:1", model="triplet", solver=solver, solver_option=option)
    assert (result.status, result.bound) == ("feasible", result.history[0].bound)


@pytest.mark.parametrize(
    ("solver", "option"),
    [
        *((solver, "no_such_thing=1") for solver in SOLVERS),
        *((solver, GAP[solver].replace("0.5", "half")) for solver in SOLVERS),
        ("cbc", "cuts=sometimes"),
        ("cbc", "maxNodes=-5"),
        ("cbc", "export=model.mps"),
        ("cpsat", "search_branching=LP_SEARCH relative_gap_limit: 1"),
        ("highs", "presolve=perhaps"),
        ("gurobi", "MIP*=1"),
        ("gurobi", "Cuts=9"),
    ],
)
def test_an_unknown_option_or_value_is_refused(solver, option):
    with pytest.raises(milp.InputError, match=f"{solver} (has no option|does not take)"):
        milp.solve("path:2", solver=solver, solver_option=[option])


@pytest.mark.parametrize(
    ("solver", "option", "name", "value"),
    [
        ("cbc", "CUTS=root", "cutsOnOff", "root"),
        ("cpsat", "search_branching=LP_SEARCH", "search_branching", "LP_SEARCH"),
        ("cpsat", "cp_model_presolve=false", "cp_model_presolve", False),
        ("highs", "presolve=off", "presolve", "off"),
        ("scip", "lp/initalgorithm=d", "lp/initalgorithm", "d"),
        ("scip", "limits/nodes=5", "limits/nodes", 5),
        ("gurobi", "presolve=0", "Presolve", 0),
    ],
)
def test_a_client_may_set_numbers_switches_and_choices(solver, option, name, value):
    given = Options(solver_option=option).solver_parameters
    assert checked(solver, given, trusted=False)[0] == {name: value}


@pytest.mark.parametrize(
    ("solver", "option"),
    [
        ("cbc", "cppGenerate=1"),
        ("cbc", "preprocess=save"),
        ("cpsat", "output_lrat_proof=true"),
        ("highs", "log_file=1"),
        ("highs", "read_solution_file=1"),
        ("highs", "write_solution_to_file=true"),
        ("scip", "visual/vbcfilename=x"),
        ("scip", "nlpi/ipopt/hsllib=x"),
        ("gurobi", "ResultFile=1.sol"),
        ("gurobi", "SolFiles=1"),
        ("gurobi", "Record=1"),
        ("gurobi", "NodefileStart=0"),
    ],
)
def test_a_client_may_set_nothing_that_touches_a_file(solver, option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vetted(solver, option, trusted=True)
    with pytest.raises(milp.InputError, match="not taken here"):
        vetted(solver, option, trusted=False)
    assert not list(tmp_path.iterdir())
