"""What a run is measured against: the best trees, the known values, and the recurrence's time."""

from collections.abc import Sequence
from statistics import median

from milp.bench.known import KnownValues, best_trees
from milp.bench.measures import charged_seconds, is_solved
from milp.bench.runs import Record
from milp.bench.verification import exceeds
from milp.results.result import figure

YARDSTICK_ORDER = 20
# The recurrence's time is extrapolated to these orders only.
EXTRAPOLATED_ORDERS = range(16, 31)


class References:
    def __init__(self, records: Sequence[Record], known: KnownValues) -> None:
        self.known, self._best = known, best_trees(records)
        seconds = [
            charged_seconds(record)
            for record in filter(is_solved, records)
            if (record.setting.configuration, record.n) == ("recurrence", YARDSTICK_ORDER)
        ]
        self.yardstick = median(seconds) if seconds else None

    def best_cost(self, record: Record) -> float | None:
        costs = [known.cost for known in self.known.about(record) if not known.tolerance]
        if best := self._best.get(record.problem):
            costs.append(best.answer.cost)
        present = [cost for cost in costs if cost is not None]
        return min(present, key=lambda cost: record.sign * cost, default=None)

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
