"""The search keeps looking for a better tree while its gap is wide."""

from milp.branching.annealing import LONGEST_WAIT, WORK_BETWEEN, Annealing
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.io import load
from milp.runtime.run import Run


def attempts_in(waits, gap, at_once=False):
    """The seeds of the attempts, which all fail, during that many of the shortest waits."""
    run, seeds = Run(*integer_problem(load("karate"), "minimize"), Options()), []
    run.raise_bound(int(run.cost * (1 - gap)))
    annealing = Annealing(run, seeds.append)
    for work in [waits] if at_once else range(waits + 1):
        while attempt := annealing.attempt_for_work(work * WORK_BETWEEN * 34**2 + 1, False):
            attempt.call()
    return seeds


def test_attempts_grow_rarer_as_they_fail_but_never_end():
    early, late = (len(attempts_in(waits, 0.002)) for waits in (100, 1100))
    assert late - early >= 1000 // (LONGEST_WAIT + 1) and early < 20


def test_a_wide_gap_gets_more_attempts_however_the_work_comes():
    steady, at_once = attempts_in(100, 0.05), attempts_in(100, 0.05, at_once=True)
    assert steady == at_once == list(range(1, len(steady) + 1))
    assert len(steady) > 3 * len(attempts_in(100, 0.002))
