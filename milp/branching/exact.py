"""What the exact methods have in common: a first tree, then the search on the components."""

import math
from fractions import Fraction
from functools import cache, partial

import numpy as np

from milp.branching.choice import Choice
from milp.branching.search import Search
from milp.core.arrays import Flags
from milp.core.options import Options
from milp.core.problem import Problem, Units
from milp.graphs.components import Components
from milp.local_search.anneal import improve_once, quick_tree
from milp.lp.relaxation import expected_bytes
from milp.runtime.compiler import cache_was_cold
from milp.runtime.run import Run

# A table of this size is solved faster than a first tree is found.
COLD_START_SIZE = 13
# This share of the annealer's quick work mostly finds the optimum, and the search goes on trying.
FIRST_TREE_SHARE = 0.25
# Each thread may hold one LP, beside a memo of 2 GiB.
MAX_LP_BYTES = 10**9


def components_of(problem: Problem) -> Components | None:
    """The components once weights are non-negative, unless that needs too large a matrix."""
    return Components(problem.nonnegative()) if problem.can_shift else None


def fitting(components: Components) -> Flags:
    """Which components have an LP that fits in memory."""
    return expected_bytes(components.sizes, components.edge_counts) <= MAX_LP_BYTES


def search(run: Run, components: Components, table_size: int, table_limit: int) -> None:
    """Sets of up to `table_size` vertices are tabled, and up to `table_limit` where that pays."""
    anneal = run.options.warm_start and components.sizes.max() > min(table_size, COLD_START_SIZE)
    if anneal:
        quick_tree(run, FIRST_TREE_SHARE)
    improve = partial(improve_once, run) if anneal else None
    # Work is counted in about nanoseconds. A checkpoint may be given any amount of it later.
    seconds = math.inf if run.checkpoint else run.options.time_limit * run.options.threads
    choice = Choice(table_size, table_limit, 1e9 * seconds)
    prepared = Search(run, components, choice, improve)
    if cache_was_cold.is_set():
        _compile_the_rest()
    prepared.solve()


@cache
def _compile_the_rest() -> None:
    """Solve a graph that takes every kernel of the search, so that no later run has to wait."""
    tails, heads = np.nonzero(np.kron([[0, 1], [0, 0]], np.ones((5, 5))))
    problem = Problem(10, tails.copy(), heads.copy(), np.ones(len(tails), np.int64))
    run = Run(problem, Units(Fraction(1), 0), Options(threads=1))
    quick_tree(run)
    improve_once(run, 0)
    Search(run, Components(problem), Choice(7, 7)).solve()
