"""The paper's hardness reduction: NAE3SAT to NAESAT*, and that to a graph and its threshold W*."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from milp.core.builder import TreeBuilder
from milp.core.errors import InputError, VerificationError
from milp.core.instance import Instance
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.generators.operations import complete_cost, from_edges
from milp.results.result import Result
from milp.theory.formula import Clause, broken_clause


def vertex_of(literal: int) -> int:
    return 2 * abs(literal) - 1 - (literal > 0)


@dataclass(frozen=True, eq=False)
class Reduction:
    """`triples` and `pairs` are the clauses of the NAESAT* formula.

    Its variable i is a copy of the input formula's variable `originals[i - 1]`.
    """

    formula: tuple[Clause, ...]
    triples: tuple[Clause, ...]
    pairs: tuple[Clause, ...]
    originals: tuple[int, ...]

    @property
    def variables(self) -> int:
        return len(self.originals)

    @property
    def threshold(self) -> int:
        """W*. No tree costs more, and one costs this much exactly if the formula is satisfiable."""
        n = self.variables
        return 10 * n * len(self.triples) + 4 * n * len(self.pairs) + 2 * n * n

    @property
    def complement_threshold(self) -> int:
        """The same for the least cost on the graph's complement."""
        return complete_cost(2 * self.variables) - self.threshold

    @cached_property
    def graph(self) -> Instance:
        if not self.variables:
            raise InputError(
                "every clause holds some x and ¬x: it is satisfiable, and has no graph"
            )
        literals = [(x, -x) for x in range(1, self.variables + 1)]
        for clause in self.triples + self.pairs:
            for x, y in combinations(clause, 2):
                literals += [(x, y), (-x, -y)]
        ends = np.array([(vertex_of(x), vertex_of(y)) for x, y in literals])
        return replace(from_edges(2 * self.variables, *ends.T), sense="maximize")

    def witness(self, assignment: Iterable[int]) -> Tree:
        """A tree of cost W*, from the true literals of a satisfying assignment."""
        chosen = set(assignment)
        for x in sorted({abs(literal) for clause in self.formula for literal in clause}):
            if (x in chosen) == (-x in chosen):
                raise InputError(f"the assignment must hold exactly one of {x} and -{x}")
        if clause := broken_clause(self.formula, chosen):
            raise InputError(f"the assignment makes all of {clause} {clause[0] in chosen}".lower())
        true = {copy if x in chosen else -copy for copy, x in enumerate(self.originals, 1)}
        graph = self.graph
        builder = TreeBuilder(graph.n)
        builder.join([self._side(builder, true), self._side(builder, {-x for x in true})])
        tree = Tree(graph.names, builder.parents())
        if verified_cost(graph, tree) != self.threshold:
            raise VerificationError("the witness does not cost W*")
        return tree

    def _side(self, builder: TreeBuilder, literals: set[int]) -> int:
        """A side keeps one edge of each clause's two triangles. The next split cuts them all."""
        triangles = [*self.triples, *(tuple(-x for x in clause) for clause in self.triples)]
        held = [[x for x in triangle if x in literals] for triangle in triangles]
        ends = {part[0] for part in held if len(part) == 2}
        halves = ends, literals - ends
        return builder.join([builder.join(sorted(map(vertex_of, half))) for half in halves])

    def decided_by(self, result: Result) -> bool | None:
        """Whether the formula is satisfiable, if a run on the graph or its complement shows it."""
        threshold = self.threshold if result.sense == "maximize" else self.complement_threshold
        if result.cost == threshold:
            return True
        beyond_bound = (
            not min(result.cost, result.bound) <= threshold <= max(result.cost, result.bound)
        )
        return False if beyond_bound else None

    def assignment(self, tree: Tree) -> tuple[int, ...]:
        """The true literals of a satisfying assignment, from a binary tree of cost W*."""
        cost = verified_cost(self.graph, tree)
        if cost != self.threshold:
            raise InputError(
                f"the tree costs {cost}, and only one of cost {self.threshold} decodes"
            )
        on_left = tree.starts < tree.sizes[tree.children[-1, 0]]
        first_copy = {x: copy for copy, x in reversed(list(enumerate(self.originals, 1)))}
        true = tuple(
            x if x not in first_copy or on_left[vertex_of(first_copy[x])] else -x
            for x in sorted({abs(literal) for clause in self.formula for literal in clause})
        )
        if broken_clause(self.formula, set(true)):
            raise VerificationError("a tree of cost W* decodes to an unsatisfying assignment")
        return true


def reduction_of(formula: list[Clause]) -> Reduction:
    kept = [clause for clause in formula if not any(-x in clause for x in clause)]
    occurrences = Counter(abs(x) for clause in kept for x in clause)
    kept += [clause for clause in kept if any(occurrences[abs(x)] == 1 for x in clause)]
    literals = [x for clause in kept for x in clause]
    fresh = [copy if x > 0 else -copy for copy, x in enumerate(literals, 1)]
    copies_of = defaultdict(list)
    for copy, x in enumerate(literals, 1):
        copies_of[abs(x)].append(copy)
    pairs = []
    for _, copies in sorted(copies_of.items()):
        cycle = [(-y, after) for y, after in zip(copies, copies[1:] + copies[:1], strict=True)]
        # With two copies, the second clause is the first one negated and gives the same edges.
        pairs += cycle[:1] if len(copies) == 2 else cycle
    triples = [tuple(fresh[first : first + 3]) for first in range(0, len(fresh), 3)]
    return Reduction(tuple(formula), tuple(triples), tuple(pairs), tuple(map(abs, literals)))
