"""Reference values: the best trees and bounds, from runs and tables, and the recurrence's time."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Literal, NamedTuple

from milp.bench.known import Known, KnownValues
from milp.bench.measures import charged_seconds, gap, is_solved
from milp.bench.runs import Record
from milp.bench.verification import exceeds
from milp.results.result import figure

YARDSTICK_ORDER = 20
# The recurrence's time is extrapolated to these orders only.
EXTRAPOLATED_ORDERS = range(16, 31)


class Target(NamedTuple):
    """What the trees of one problem are measured against."""

    kind: Literal["optimum", "best bound", "best tree"]
    value: float


class References:
    def __init__(self, records: Sequence[Record], known: KnownValues) -> None:
        self.known = known
        facts: dict[object, set[Known]] = defaultdict(set)
        for record in records:
            facts[record.problem] |= {_shown_by(record), *known.about(record)}
        signs = {record.problem: record.sign for record in records}
        self._best = {problem: _best_of(facts[problem], sign) for problem, sign in signs.items()}
        seconds = [
            charged_seconds(record)
            for record in filter(is_solved, records)
            if (record.setting.configuration, record.n) == ("recurrence", YARDSTICK_ORDER)
        ]
        self.yardstick = median(seconds) if seconds else None

    def best_cost(self, record: Record) -> float | None:
        return self._best[record.problem].cost

    def target(self, record: Record) -> Target | None:
        cost, bound = self._best[record.problem][:2]
        if cost is None:
            return None
        if bound is not None and not exceeds(record.sign * cost, record.sign * bound):
            return Target("optimum", cost)
        # A bound of 0, or of the other sign, gives no meaningful ratio.
        return (
            Target("best bound", bound) if bound and bound * cost > 0 else Target("best tree", cost)
        )

    def excess(self, record: Record) -> float | None:
        target, cost = self.target(record), record.answer.cost
        if target is None or cost is None:
            return None
        is_worse = exceeds(record.sign * cost, record.sign * target.value)
        return gap(target.value, cost) if is_worse else 0.0

    def has_best_tree(self, record: Record) -> bool:
        cost, best, sign = record.answer.cost, self.best_cost(record), record.sign
        return cost is not None and best is not None and not exceeds(sign * cost, sign * best)

    def shortfalls(self, record: Record) -> list[str]:
        """Where the run is behind the user's table, or else behind the best known one."""
        notes = []
        for known in self.known.about(record)[:1]:
            for kind, sign in ("cost", record.sign), ("bound", -record.sign):
                mine, theirs = getattr(record.answer, kind), getattr(known, kind)
                if mine is None or theirs is None:
                    continue
                if exceeds(sign * mine, sign * theirs + known.tolerance):
                    notes.append(f"known {kind} {figure(theirs)}")
        return notes

    def speed_up(self, runs: Sequence[Record]) -> float | None:
        """Total time against the recurrence's, which triples with each vertex."""
        if not self.yardstick or not all(r.n in EXTRAPOLATED_ORDERS and is_solved(r) for r in runs):
            return None
        total = sum(self.yardstick * 3.0 ** (run.n - YARDSTICK_ORDER) for run in runs)
        return total / sum(map(charged_seconds, runs))


def _shown_by(record: Record) -> Known:
    """With real weights, the bound of an optimal run may be a rounding error short of its cost."""
    answer = record.answer
    bounds = {"optimal": answer.cost, "feasible": answer.bound}
    return Known(answer.cost, bounds.get(answer.outcome))


def _best_of(facts: set[Known], sign: int) -> Known:
    """A rounded cost is no tree's own. A rounded bound holds once its tolerance is taken off."""
    costs = [fact.cost for fact in facts if fact.cost is not None and not fact.tolerance]
    bounds = [fact.bound - sign * fact.tolerance for fact in facts if fact.bound is not None]
    best, worst = (min, max) if sign > 0 else (max, min)
    return Known(best(costs, default=None), worst(bounds, default=None))
