"""From the user's weights to the integers that the rules work with, and what that can change."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from milp.check.common import Floats, Ints, require

REAL_GAP = 1e-9


class Whole(NamedTuple):
    """Values as `counts` of a `unit`. Rounding moved them by at most `slip` units in all."""

    counts: Ints
    unit: Fraction
    slip: float


def as_decimals(values: Floats) -> Whole | None:
    """Decimals of up to 6 places and 15 digits, divided by their greatest common divisor."""
    largest = np.abs(values).max(initial=0)
    for scale in (10**places for places in range(7) if largest < 1e15 / 10**places):
        # A few values settle most cases without a pass over millions.
        if all((np.rint(some * scale) / scale == some).all() for some in (values[:64], values)):
            numerators = np.rint(values * scale).astype(np.int64)
            divisor = int(np.gcd.reduce(numerators)) or 1
            return Whole(numerators // divisor, Fraction(divisor, scale), 0)
    return None


def in_units(values: Floats, step: float, keep_positive: bool = False) -> Whole:
    """Exactly if `step` is 0, and else rounded to it."""
    if not step and (exact := as_decimals(values)):
        return exact
    largest = float(np.abs(values).max(initial=0))
    require(0 < step <= 2 * largest and largest / step < 2**53, "a unit is out of range")
    steps = values / step
    counts = np.rint(steps)
    if keep_positive:
        counts[(counts == 0) & (values > 0)] = 1
    slip = float(np.abs(steps - counts).sum() + np.abs(steps).sum() * 2.0**-49)
    return Whole(counts.astype(np.int64), Fraction(step), slip)


def rounding_error(edges: Whole, vertices: Whole) -> float:
    """How many units at most the rounding moves the cost of any tree."""
    all_vertices, all_edges = int(vertices.counts.sum()), float(np.abs(edges.counts).sum())
    return all_vertices * edges.slip + (all_edges + edges.slip) * vertices.slip


def counts_as_optimal(
    weights: Floats,
    vertex_weights: Floats,
    steps: tuple[float, float],
    gap: float | None,
    closed: bool,
) -> bool:
    """Given the steps of the rounding, the relative gap, and whether the integers' gap is 0.

    Real weights need a gap of 1e-9. Integers and short decimals need a gap of 0, and so they must
    not have been changed by rounding.
    """
    if not any(steps):
        return closed
    if gap is None or gap > REAL_GAP:
        return False
    if not all(_is_short(float(value)) for each in (weights, vertex_weights) for value in each):
        return True
    return closed and not any(
        Fraction(repr(value)) % Fraction(step)
        for values, step in zip((weights, vertex_weights), steps, strict=True)
        if step
        for value in np.unique(values).tolist()
    )


def _is_short(value: float) -> bool:
    whole = value.is_integer() and abs(value) <= 2**53
    return whole or float(f"{value:.15g}") == value == round(value, 6)


def plain_number(value: Fraction) -> float:
    return int(value) if value.denominator == 1 else float(value)
