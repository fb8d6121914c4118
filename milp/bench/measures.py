"""The figures that solvers are compared by."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, geometric_mean

from milp.bench.runs import Record
from milp.core.progress import relative_gap

SHIFT_SECONDS = 10.0
QUICK_SECONDS = 3
# Shorter times are the clock's noise, and would blow up a ratio.
LEAST_SECONDS = 1e-4


def is_solved(record: Record) -> bool:
    seconds = record.answer.seconds or 0
    return record.answer.outcome == "optimal" and seconds <= record.setting.time_limit


def charged_seconds(record: Record) -> float:
    """The time to a proof. A run without one is charged the limit."""
    if not is_solved(record):
        return record.setting.time_limit
    return max(record.answer.seconds or 0, LEAST_SECONDS)


def shifted_geometric_mean(seconds: Sequence[float]) -> float:
    return geometric_mean([value + SHIFT_SECONDS for value in seconds]) - SHIFT_SECONDS


def mean(values: Sequence[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None


def gap(cost: float | None, bound: float | None) -> float | None:
    return None if cost is None or bound is None else relative_gap(cost, bound)


def primal_integral(record: Record, best: float | None) -> float:
    """Berthold's measure: the distance from the best tree known, from 0 to 1, summed over time."""
    answer, limit = record.answer, record.setting.time_limit
    if answer.cost is None or best is None:
        return limit
    points = [*(point[:2] for point in answer.history), (answer.seconds or 0.0, answer.cost)]
    steps = [(0.0, 1.0), *((min(at, limit), _distance(cost, best)) for at, cost in points)]
    return math.fsum(
        distance * max(end - start, 0)
        for (start, distance), (end, _) in pairwise([*steps, (limit, 0.0)])
    )


def _distance(cost: float, best: float) -> float:
    return min(abs(cost - best) / max(abs(cost), abs(best)), 1) if cost != best else 0.0
