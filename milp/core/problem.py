"""What the solvers see: integer weights, to be minimized."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.instance import Instance, Sense
from milp.core.verify import leaves_under_lca

# No tree costs more than this in integer units, which leaves 64-bit sums room to spare.
COST_LIMIT = 2**56
# Up to this order a problem may be shifted to a dense one without negative weights.
DENSE_LIMIT = 4096


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimize offset + Σ weight × leaves under the lowest common ancestor."""

    n: int
    tails: Ints
    heads: Ints
    weights: Ints
    offset: int = 0
    vertex_weights: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __post_init__(self) -> None:
        if not len(self.vertex_weights):
            object.__setattr__(self, "vertex_weights", np.ones(self.n, np.int64))

    @property
    def m(self) -> int:
        return len(self.weights)

    def cost(self, parent: Ints) -> int:
        return self.offset + int(self.weights @ leaves_under_lca(parent, self.tails, self.heads))

    def trivial_bound(self) -> int:
        """An edge has between 2 and n leaves under its ancestor."""
        return self.offset + int(np.minimum(2 * self.weights, self.n * self.weights).sum())

    def matrix(self) -> Ints:
        matrix = np.zeros((self.n, self.n), np.int64)
        matrix[self.tails, self.heads] = matrix[self.heads, self.tails] = self.weights
        return matrix

    def nonnegative(self) -> "Problem":
        """The same costs, with least pair weight 0. Dense if any weight was negative.

        Adding c to every pair adds c(n³ − n)/3 to every binary tree.
        """
        if self.m == 0:
            return self
        least = int(self.weights.min())
        if least >= 0 and self.m < self.n * (self.n - 1) // 2:
            return self
        shifted = np.triu(self.matrix() - least, 1)
        tails, heads = np.nonzero(shifted)
        offset = self.offset + least * (self.n**3 - self.n) // 3
        return Problem(self.n, tails, heads, shifted[tails, heads], offset)


@dataclass(frozen=True)
class Units:
    """A tree's cost to the user is `unit` × its integer cost, give or take `error` units.

    The unit is negative when maximizing.
    """

    unit: Fraction
    error: float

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
    n, sign = instance.n, 1 if sense == "minimize" else -1
    heaviest = _heaviest_allowed(n, sign * instance.weights)
    weights, unit, error = _exact(instance, heaviest) or _rounded(instance.weights, n, heaviest)
    kept = slice(None) if weights.all() else weights != 0
    problem = Problem(n, instance.tails[kept], instance.heads[kept], sign * weights[kept])
    return problem, Units(sign * unit, error)


def _heaviest_allowed(n: int, weights: Floats) -> int:
    """The most units that the largest weight may have, so that no cost passes the limit."""
    sizes = np.abs(weights)
    # Shifting adds the most negative weight to every pair.
    shifted = -weights.min(initial=0) * n * (n - 1) / 2 if n <= DENSE_LIMIT else 0
    total = math.ceil((sizes.sum() + shifted) / sizes.max()) if len(weights) else 1
    return min(COST_LIMIT // (2 * n * total), 2**48)


def _exact(instance: Instance, heaviest: int) -> tuple[Ints, Fraction, float] | None:
    if instance.decimals is None:
        return None
    numerators, scale = instance.decimals
    divisor = int(np.gcd.reduce(numerators)) or 1
    if int(np.abs(numerators).max(initial=0)) // divisor > heaviest:
        return None
    return numerators // divisor, Fraction(divisor, scale), 0


def _rounded(weights: Floats, n: int, heaviest: int) -> tuple[Ints, Fraction, float]:
    largest = float(np.abs(weights).max())
    unit = _hidden_unit(weights, largest)
    if unit is None or largest / unit > heaviest:
        unit = largest / heaviest
    steps = weights / unit
    rounded = np.rint(steps)
    # The second term covers the rounding of the division and of this sum.
    slips = float(np.abs(steps - rounded).sum() + np.abs(steps).sum() * 2.0**-49)
    return rounded.astype(np.int64), Fraction(unit), n * slips


def _hidden_unit(weights: Floats, largest: float) -> float | None:
    """A coarse unit that all weights are multiples of, up to the rounding of floats.

    Counts times 1e-9 have one. Small integers keep ties tied, and let bounds round up.
    """
    for step in (10.0 ** (math.floor(math.log10(largest)) - 11), float(np.abs(weights).min())):
        if largest > step * 2**48:
            continue
        if all(
            np.allclose(part / step, np.rint(part / step), rtol=1e-15, atol=0)
            for part in (weights[:64], weights)
        ):
            return step * int(np.gcd.reduce(np.rint(weights / step).astype(np.int64)))
    return None
