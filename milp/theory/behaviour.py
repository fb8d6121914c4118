"""Whether factorizing an optimal tree is optimal for every number of copies."""

from dataclasses import dataclass, fields, replace
from math import comb
from typing import Any, Literal

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from milp.blocks.pairs import best_alone, pair_work
from milp.blocks.partition import MAX_BLOCK
from milp.blocks.pieces import Block, block_of
from milp.core.arrays import Ints
from milp.core.errors import InputError, VerificationError
from milp.core.instance import Instance, Sense
from milp.core.problem import integer_problem
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.generators.operations import complement, complete_cost, copies, join
from milp.results.result import FORMAT_VERSION
from milp.theory.copies import CopiesSearch, OutOfWork
from milp.theory.plain import require_plain
from milp.theory.square_test import passes_square_test

MAX_COPIES = 12
# The square test comes after this many copies have failed to settle the matter.
COPIES_BEFORE_SQUARES = 4
MAX_PAIR_WORK = 4 * 10**9
MAX_WEIGHT_RATIO = 2**40

Verdict = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True, eq=False)
class Behaviour:
    """`cost` is the optimum on one copy, and `test` names what proved the verdict.

    When refuted, `tree` costs `better_cost` on `copies` copies (joined, if minimizing), which is
    optimal and beats `factorized_cost`. When unknown, no tree does on up to `copies` copies.
    """

    verdict: Verdict
    sense: Sense
    cost: float
    test: str | None = None
    copies: int | None = None
    factorized_cost: float | None = None
    better_cost: float | None = None
    tree: Tree | None = None

    @property
    def newick(self) -> str | None:
        return self.tree.newick if self.tree else None

    def to_dict(self) -> dict[str, Any]:
        keys = [field.name.replace("tree", "newick") for field in fields(self)]
        known = {key: value for key in keys if (value := getattr(self, key)) is not None}
        return {"format_version": FORMAT_VERSION, **known}


def behaviour(graph: Instance, sense: Sense = "maximize") -> Behaviour:
    require_plain(graph)
    if sense == "minimize":
        return _by_duality(graph)
    if _is_bipartite(graph):
        return Behaviour(
            "proved", sense, graph.weighted_sum(np.full(graph.m, graph.n)), "bipartite"
        )
    if graph.n > MAX_BLOCK:
        raise InputError(
            f"the graph is too large for the test: it has {graph.n:,} vertices, and the limit is "
            f"{MAX_BLOCK} unless it is bipartite (co-bipartite when minimizing)"
        )
    problem, units = integer_problem(graph, sense)
    if units.error or np.abs(problem.weights).max() > MAX_WEIGHT_RATIO:
        raise InputError("the test needs exact weights: at most 6 decimal places and 12 digits")
    block = block_of(-problem.matrix())
    if pair_work(block.pieces, block.pieces) > MAX_PAIR_WORK:
        raise InputError(
            f"the graph is too large for the test: {graph.n} vertices need more symmetry than it "
            "has (any graph of up to 10 will do)"
        )
    best = int(best_alone(block.pieces)[-1])
    found = Behaviour("unknown", sense, units.to_user(-best))
    test, count, better = _settle(block, best)
    if better is None:
        return replace(found, verdict="proved", test=test) if test else replace(found, copies=count)
    many = copies(count, graph)
    tree = Tree(many.names, better[1])
    costs = units.to_user(-best * count**2), verified_cost(many, tree)
    if costs[1] != units.to_user(-better[0]):
        raise VerificationError(f"the tree on {count} copies does not cost what was claimed")
    return Behaviour("refuted", sense, found.cost, None, count, *costs, tree)


def _settle(block: Block, best: int) -> tuple[str | None, int, tuple[int, Ints] | None]:
    """The test that proves it, the copies that were solved, and a better cost with its tree."""
    cross_terms, solved = CopiesSearch(block, own=0, cross=1), 1
    try:
        for count in range(2, MAX_COPIES + 1):
            # Fewer copies were solved in earlier rounds, and this bounds any more.
            if cross_terms.best_above(count, comb(count, 2) * 2 * best) is None:
                return {2: "pair", 3: "triple"}.get(count, f"{count}-tuple"), solved, None
            # Each own term is in count − 1 pairs, so this is count − 1 times the cost.
            costs = CopiesSearch(block, own=1, cross=count - 1)
            better = costs.best_above(count, (count - 1) * count**2 * best)
            if better is not None:
                return None, count, (better // (count - 1), costs.best_tree(count))
            solved = count
            if count == COPIES_BEFORE_SQUARES and passes_square_test(block.pieces):
                return "square", solved, None
    except OutOfWork:
        pass
    return None, solved, None


def _by_duality(graph: Instance) -> Behaviour:
    """The join of copies is the complement of disjoint copies of the complement."""
    if np.any(graph.weights != 1):
        raise InputError("min-well-behaved is defined for unweighted graphs only")
    dual = behaviour(complement(graph))
    found = replace(dual, sense="minimize", cost=complete_cost(graph.n) - dual.cost)
    if dual.tree is None or dual.copies is None:
        return replace(found, test="co-bipartite") if dual.test == "bipartite" else found
    return replace(
        found,
        factorized_cost=complete_cost(dual.tree.n) - dual.copies**2 * dual.cost,
        better_cost=verified_cost(join(dual.copies, graph), dual.tree),
    )


def _is_bipartite(graph: Instance) -> bool:
    """And of positive weights. No odd cycle means that the double cover keeps v and v + n apart."""
    n, tails, heads = graph.n, graph.tails, graph.heads
    ends = np.append(tails, heads), np.append(heads, tails) + n
    cover = coo_array((np.ones(2 * graph.m), ends), shape=(2 * n, 2 * n))
    component = connected_components(cover, directed=False)[1]
    return bool(np.all(graph.weights > 0) and np.all(component[:n] != component[n:]))
