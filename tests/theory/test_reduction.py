"""The reduction from NAE3SAT, against a SAT solver and the recurrence."""

import dataclasses
import random
from collections import Counter

import numpy as np
import pytest
from oracles import optimum
from ortools.sat.python import cp_model

import milp
from milp.generators.operations import complement
from milp.io import load_tree
from milp.theory.formula import parse_dimacs
from milp.theory.reduction import Reduction


def sat_solution(clauses):
    """The true literals of an assignment that leaves no clause all equal, or None."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    value = {x: model.new_bool_var("") for x in sorted({abs(x) for c in clauses for x in c})}
    for clause in clauses:
        for sign in (1, -1):
            model.add_bool_or([value[abs(x)] if sign * x > 0 else ~value[abs(x)] for x in clause])
    if solver.solve(model) == cp_model.INFEASIBLE:
        return None
    return [x if solver.value(variable) else -x for x, variable in value.items()]


def satisfies(true, clauses):
    return all(0 < sum(x in true for x in clause) < len(clause) for clause in clauses)


def seeded_formula(seed, clauses, variables):
    rng = random.Random(seed)
    signs = [[rng.choice((1, -1)) for _ in range(variables + 1)] for _ in range(clauses)]
    return [[sign[x] * x for x in rng.choices(range(1, variables + 1), k=3)] for sign in signs]


def maximum(graph):
    matrix = np.zeros((graph.n, graph.n))
    matrix[graph.tails, graph.heads] = 1
    return optimum(matrix + matrix.T, maximize=True)


@pytest.mark.parametrize(
    ("formula", "figures"),
    [
        ([(1, 1, 1)], (3, 3, 15, 84, 70)),
        ([(1, 2, 3)], (6, 3, 24, 264, 264)),
        ([(1, 1, 2), (1, 1, -2)], (6, 5, 28, 312, 300)),
        ([(1, 2, 3), (1, 2, -3), (1, -2, 3)], (9, 9, 45, 756, 756)),
        ([(1, 1, 2), (2, 2, 3), (3, 3, 1)], (9, 9, 45, 756, 720)),
    ],
)
def test_the_worked_formulas(formula, figures):
    found = milp.reduce_formula(formula)
    result = milp.solve(found.graph)
    assert (found.variables, len(found.pairs), result.m, found.threshold, result.cost) == figures
    assert result.status == "optimal"


def test_one_clause_in_full():
    found = milp.reduce_formula([(1, 2, 3)])
    assert found.triples + found.pairs == ((1, 2, 3), (4, 5, 6), (-1, 4), (-2, 5), (-3, 6))
    tree = load_tree("(((0,6),(3,(4,(9,10)))),((1,7),(2,(5,(8,11)))));", found.graph)
    assert found.assignment(tree) == (1, -2, 3)


def test_no_step_can_be_left_out():
    pairs = ((-1, 2), (-3, 4), (-5, 6))
    undropped = Reduction((), ((1, -2, 3), (4, 5, 6)), pairs, (1, 1, 2, 2, 3, 3))
    assert (maximum(undropped.graph), undropped.threshold) == (240, 264)
    assert milp.reduce_formula([(1, -1, 2), (2, 3, 3)]).triples == ((1, 2, 3), (4, 5, 6))

    unduplicated = Reduction(((1, 2, 3),), ((1, 2, 3),), (), (1, 2, 3))
    # The root does not part variable 2 from its negation, so its sides are no assignment.
    four_and_two = "(((0,3),(2,5)),(4,1));"
    assert milp.score(unduplicated.graph, four_and_two) == unduplicated.threshold == 48

    found = milp.reduce_formula([(1, 2, 3)])
    repeated = dataclasses.replace(found, pairs=(*found.pairs, (-4, 1), (-5, 2), (-6, 3)))
    assert (maximum(repeated.graph), repeated.threshold) == (264, 336)


def test_the_shape_of_the_formula_and_of_the_graph():
    for seed in range(40):
        formula = seeded_formula(seed, 2 + seed % 7, 3 + seed % 9)
        found = milp.reduce_formula(formula)
        graph, n, m, pairs = found.graph, found.variables, len(found.triples), len(found.pairs)
        assert sorted(abs(x) for clause in found.triples for x in clause) == list(range(1, n + 1))
        assert max(Counter(x for clause in found.pairs for x in clause).values()) == 1
        triples = [set(clause) for clause in found.triples]
        assert not any(
            {s * x, s * y} <= t for x, y in found.pairs for s in (1, -1) for t in triples
        )
        assert (graph.n, graph.m) == (2 * n, n + 6 * m + 2 * pairs)
        assert np.bincount(np.append(graph.tails, graph.heads)).max() <= 5
        assert found.threshold == 48 * m * m + 4 * n * pairs
        true = sat_solution(formula)
        assert (true is None) == (sat_solution(found.triples + found.pairs) is None)
        if true:
            tree = found.witness(true)
            assert milp.score(graph, tree) == found.threshold
            assert milp.score(complement(graph), tree) == found.complement_threshold
            assert satisfies(found.assignment(tree), formula)


@pytest.mark.parametrize(("clauses", "count"), [(2, 10), (3, 10), (4, 3)])
def test_the_optimum_is_the_threshold_exactly_when_satisfiable(clauses, count):
    formulas = (seeded_formula(seed, clauses, 3) for seed in range(999))
    seen = Counter()
    for formula in formulas:
        found, satisfiable = milp.reduce_formula(formula), sat_solution(formula) is not None
        if found.variables == 3 * clauses and seen[satisfiable] < (count + satisfiable) // 2:
            seen[satisfiable] += 1
            result = milp.solve(found.graph, time_limit=600)
            assert result.status == "optimal" and result.cost <= found.threshold
            assert (result.cost == found.threshold) == found.decided_by(result) == satisfiable
            assert not satisfiable or satisfies(found.assignment(result.tree), formula)
        if seen.total() == count:
            break
    assert seen.total() == count


@pytest.mark.parametrize("seed", range(3))
def test_satisfiable_formulas_of_60_variables_are_proved(seed, tmp_path):
    rng = random.Random(seed)
    true = [x * rng.choice((1, -1)) for x in range(1, 9)]
    formula = [
        (x, -y, z * rng.choice((1, -1))) for x, y, z in (rng.sample(true, 3) for _ in range(20))
    ]
    found = milp.reduce_formula(formula)
    result = milp.certify(found.graph, certificate=tmp_path / "proof", time_limit=600)
    assert found.variables == 60 and result.cost == result.bound == found.threshold
    assert satisfies(found.assignment(result.tree), formula)


def test_dimacs_as_it_is_found():
    text = "c a comment\n\np  cnf 4 3\n 1 -2\n3 0 2 3 4 0\nc another\n-1 +2 4 0\n%\n0\n"
    assert parse_dimacs(text) == [(1, -2, 3), (2, 3, 4), (-1, 2, 4)]
    assert parse_dimacs("p cnf 3 1\n1 2 3") == [(1, 2, 3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3 0", "line 1: expected the header"),
        ("c nothing", "no header"),
        ("p cnf 3 x", "'x' is not an integer"),
        ("p cnf 3 1\n1 2 3.5 0", "line 2: '3.5'"),
        ("p cnf 3 1\n1 2 4 0", "variable 4"),
        ("p cnf 3 1\n1 2 0", "2 literals"),
        ("p cnf 3 2\n1 2 3 0", "declares 2"),
        ("p cnf 3 999999999", "at most"),
    ],
)
def test_a_malformed_formula_is_explained(text, cause):
    with pytest.raises(milp.InputError, match=cause):
        parse_dimacs(text)


def test_wrong_assignments_and_trees_are_explained():
    found = milp.reduce_formula([(1, 2, 3)])
    for assignment, cause in (
        ([1, 2, 3], "all of"),
        ([1, -2], "3 and -3"),
        ([1, -1, 2, 3], "1 and"),
    ):
        with pytest.raises(milp.InputError, match=cause):
            found.witness(assignment)
    with pytest.raises(milp.InputError, match="only one of cost 264"):
        found.assignment(milp.solve(found.graph, maximize=False).tree)
    with pytest.raises(milp.InputError, match="list of clauses"):
        milp.reduce_formula([(1, 2, 3.5)])
