"""What the solvers see: integer weights, to be minimized."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import made_binary
from milp.core.errors import InputError
from milp.core.instance import Instance, Sense
from milp.core.rounding import COST_LIMIT, DENSE_LIMIT, whole_units
from milp.core.tree import Layout, balanced_parents


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimize offset + Σ weight × the vertex weight under the lowest common ancestor.

    `required` is as in `Instance`. `milp.parts` takes it apart, and leaves out vertices of weight
    0, so a method meets neither. The product of two vertex weights may not fit in 64 bits.
    """

    n: int
    tails: Ints
    heads: Ints
    weights: Ints
    offset: int = 0
    vertex_weights: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    required: Ints | None = None

    def __post_init__(self) -> None:
        if not len(self.vertex_weights):
            object.__setattr__(self, "vertex_weights", np.ones(self.n, np.int64))

    @property
    def m(self) -> int:
        return len(self.weights)

    @cached_property
    def total_vertex_weight(self) -> int:
        return int(self.vertex_weights.sum())

    @cached_property
    def has_vertex_weights(self) -> bool:
        return bool((self.vertex_weights != 1).any())

    def cost(self, parent: Ints) -> int:
        layout = Layout(parent)
        paid = layout.sums(self.vertex_weights)[layout.ancestors(self.tails, self.heads)]
        return self.offset + int(self.weights @ paid)

    def first_tree(self) -> Ints:
        """A tree that takes no thought and has the required clusters."""
        if self.required is None:
            return balanced_parents(self.n)
        return made_binary(self.required, self.n)

    def trivial_bound(self) -> int:
        """An edge has at least its own ends under its ancestor, and at most all vertices."""
        ends = self.vertex_weights[self.tails] + self.vertex_weights[self.heads]
        paid = np.where(self.weights > 0, ends, self.total_vertex_weight)
        return self.offset + int(self.weights @ paid)

    def matrix(self) -> Ints:
        matrix = np.zeros((self.n, self.n), np.int64)
        matrix[self.tails, self.heads] = matrix[self.heads, self.tails] = self.weights
        return matrix

    @cached_property
    def shift(self) -> int:
        """The greatest whole c with w(i,j) ≥ c·π(i)π(j) for every pair, edge or not."""
        complete = self.m == self.n * (self.n - 1) // 2
        if not self.m or (not complete and self.weights.min() > 0):
            return 0
        pi = self.vertex_weights
        return int((self.weights // pi[self.tails] // pi[self.heads]).min())

    @cached_property
    def can_shift(self) -> bool:
        """Whether `nonnegative` keeps within the limits on order and on cost."""
        if self.shift >= 0:
            return True
        total, pi = self.total_vertex_weight, self.vertex_weights.astype(float)
        pairs = pi[1:] @ pi.cumsum()[:-1]
        shifted = float(self.weights.sum()) - self.shift * pairs
        return self.n <= DENSE_LIMIT and bool(total * shifted <= COST_LIMIT)

    def nonnegative(self) -> "Problem":
        """The same costs with no negative weight. Dense if any weight was.

        Adding c·π(i)π(j) to every pair adds the same to every binary tree.
        """
        if not self.shift:
            return self
        if not self.can_shift:
            raise InputError(
                "this method cannot maximize, or take negative weights, with so many vertices or "
                "such large or fine vertex weights: use method auto"
            )
        pi = self.vertex_weights
        shifted = np.triu(self.matrix() - self.shift * np.outer(pi, pi), 1)
        tails, heads = np.nonzero(shifted)
        offset = self.offset + self.shift * complete_cost(pi)
        return replace(self, tails=tails, heads=heads, weights=shifted[tails, heads], offset=offset)


def complete_cost(vertex_weights: Ints) -> int:
    """What every binary tree costs if each pair weighs π(i)π(j): (n³ − n)/3 for unit weights."""
    pi = vertex_weights.tolist()
    return (sum(pi) ** 3 - sum(weight**3 for weight in pi)) // 3


@dataclass(frozen=True)
class Units:
    """A tree's cost to the user is `unit` × its integer cost, give or take `error` units.

    The unit is negative when maximizing. `steps` are what the edges' and the vertices' weights
    were rounded to, or 0 where they are exact.
    """

    unit: Fraction
    error: float
    steps: tuple[float, float] = (0.0, 0.0)

    def to_user(self, cost: int) -> float:
        value = self.unit * cost
        return int(value) if value.denominator == 1 and not self.error else float(value)

    def bound_to_user(self, bound: int) -> float:
        if not self.error:
            return self.to_user(bound)
        outward = -math.inf if self.unit > 0 else math.inf
        return math.nextafter(float(self.unit * (bound - Fraction(self.error))), outward)


def integer_problem(instance: Instance, sense: Sense) -> tuple[Problem, Units]:
    """Integer weights that are exact for short decimals, and as fine as fits for the rest."""
    sign = 1 if sense == "minimize" else -1
    edges, vertices = whole_units(instance, sign)
    kept = slice(None) if edges.counts.all() else edges.counts != 0
    tails, heads, weights = instance.tails[kept], instance.heads[kept], sign * edges.counts[kept]
    problem = Problem(instance.n, tails, heads, weights, 0, vertices.counts, instance.required)
    # An edge's slip is paid on all vertices at most, and a vertex's by all edges at most.
    edge_total = float(np.abs(edges.counts).sum()) + edges.slip
    error = problem.total_vertex_weight * edges.slip + edge_total * vertices.slip
    return problem, Units(sign * edges.unit * vertices.unit, error, (edges.step, vertices.step))
