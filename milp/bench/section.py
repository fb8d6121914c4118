"""The runs of one suite under one set of limits, as tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from statistics import geometric_mean
from typing import Any

from milp.bench import measures
from milp.bench.measures import charged_seconds, is_solved
from milp.bench.references import References
from milp.bench.runs import Record
from milp.bench.tables import Table
from milp.io.listing import counted

QUICK_SECONDS = 3


class Section:
    """Ratios are to the first configuration, on runs of the same problem and seed."""

    def __init__(self, records: Sequence[Record], references: References) -> None:
        self.records, self._references = records, references
        self.setting = records[0].setting
        self._threads = sorted({record.setting.threads for record in records})
        self.entries: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self.entries[self._label(record)].append(record)
        self._first = next(iter(self.entries))
        self._baseline = {trial(record): record for record in self.entries[self._first]}

    @property
    def conditions(self) -> str:
        problems = {trial(record)[:-1] for record in self.records}
        seeds = {record.setting.seed for record in self.records}
        limit = self.setting.memory_limit
        parts = [
            counted(len(problems), "instance"),
            f"time limit {self.setting.time_limit:g} s",
            *([f"memory limit {limit:g} GiB"] if limit else []),
            "threads " + " and ".join(map(str, self._threads)),
            f"seeds 0 to {max(seeds)}" if max(seeds) else "seed 0",
        ]
        return ", ".join(parts)

    def summary(self) -> Table:
        return Table(
            "Summary",
            [
                self._summary_row(label, runs) | self._ratios(runs)
                for label, runs in self.entries.items()
            ],
            f"Mean seconds is the geometric mean shifted by {measures.SHIFT_SECONDS:g} s, with "
            "unsolved runs charged the limit. The mean gap is over unsolved runs with a bound. "
            "The primal integral is the mean, in seconds; lower is better.",
        )

    def runs(self) -> Table:
        place: dict[Any, int] = {}
        ordered = sorted(self.records, key=lambda r: place.setdefault(trial(r), len(place)))
        return Table("Runs", [self._run_row(record) for record in ordered])

    def models(self) -> Table:
        rows = [self._heading(r) | self._details(r) for r in self.records if r.answer.details]
        caption = "The root gap is from the root bound to the best tree known."
        return Table("Root bounds and sizes", rows, caption)

    def everything(self) -> list[dict[str, Any]]:
        """A row for each run, with all that is known about it."""
        return [
            {"suite": record.setting.suite}
            | self._run_row(record)
            | vars(record.setting)
            | self._details(record)
            | {"primal integral": self._primal_integral(record), "evidence": record.answer.evidence}
            for record in self.records
        ]

    def _label(self, record: Record) -> str:
        suffix = f",threads={record.setting.threads}" if len(self._threads) > 1 else ""
        return record.setting.configuration + suffix

    def _heading(self, record: Record) -> dict[str, Any]:
        setting = record.setting
        return {
            "instance": setting.instance + (" (max)" if setting.sense == "maximize" else ""),
            "n": record.n,
            "m": record.m,
            "configuration": self._label(record),
            "seed": setting.seed if self._has_seeds else None,
        }

    @cached_property
    def _has_seeds(self) -> bool:
        return any(record.setting.seed for record in self.records)

    def _run_row(self, record: Record) -> dict[str, Any]:
        answer, yardstick = record.answer, self._references.yardstick
        is_late = answer.outcome == "optimal" and not is_solved(record)
        notes = [answer.message, "past the limit" * is_late, *self._references.shortfalls(record)]
        return self._heading(record) | {
            "outcome": answer.outcome,
            "seconds": answer.seconds,
            "cost": answer.cost,
            "bound": answer.bound,
            "gap": measures.gap(answer.cost, answer.bound),
            "time ratio": self._time_ratio(record),
            "cost ratio": self._cost_ratio(record),
            "yardsticks": answer.seconds / yardstick if yardstick and answer.seconds else None,
            "note": "; ".join(filter(None, notes)),
        }

    def _summary_row(self, label: str, runs: list[Record]) -> dict[str, Any]:
        seconds = [charged_seconds(run) for run in runs]
        solved = [charged_seconds(run) for run in runs if is_solved(run)]
        gaps = [measures.gap(r.answer.cost, r.answer.bound) for r in runs if not is_solved(r)]
        outcomes = (run.answer.outcome for run in runs)
        failures = Counter(kind for kind in outcomes if kind not in ("optimal", "feasible"))
        behind = [
            bool(self._references.shortfalls(r)) for r in runs if self._references.known.about(r)
        ]
        return {
            "configuration": label,
            "runs": len(runs),
            "solved": len(solved),
            f"within {QUICK_SECONDS} s": sum(value <= QUICK_SECONDS for value in solved),
            "mean seconds": measures.shifted_geometric_mean(seconds),
            "mean gap": measures.mean(gaps),
            "primal integral": measures.mean([self._primal_integral(run) for run in runs]),
            "behind known": sum(behind) if behind else None,
            "faster than recurrence": self._references.speed_up(runs),
            "failures": ", ".join(f"{count} {outcome}" for outcome, count in failures.items()),
        }

    def _ratios(self, runs: list[Record]) -> dict[str, Any]:
        pairs = [(run, first) for run in runs if (first := self._counterpart(run))]
        times = list(filter(None, map(self._time_ratio, runs)))
        costs = list(filter(None, map(self._cost_ratio, runs)))
        both_prove = all(map(_gives_bounds, (runs, self.entries[self._first])))
        totals = [sum(map(charged_seconds, side)) for side in zip(*pairs, strict=True)]
        return {
            "both solved": len(times),
            "time ratio": geometric_mean(times) if times else None,
            "total time ratio": totals[0] / totals[1] if pairs and both_prove else None,
            "cost ratio": geometric_mean(costs) if costs else None,
        }

    def _counterpart(self, record: Record) -> Record | None:
        first = self._baseline.get(trial(record))
        return None if first is record else first

    def _time_ratio(self, record: Record) -> float | None:
        first = self._counterpart(record)
        if not (first and is_solved(first) and is_solved(record)):
            return None
        return charged_seconds(record) / charged_seconds(first)

    def _cost_ratio(self, record: Record) -> float | None:
        """Above 1 for the worse tree in either sense, or a mean over both would cancel out."""
        first, cost = self._counterpart(record), record.answer.cost
        if not (first and first.answer.cost and cost and cost / first.answer.cost > 0):
            return None
        return cost / first.answer.cost if record.sign * cost > 0 else first.answer.cost / cost

    def _primal_integral(self, record: Record) -> float:
        return measures.primal_integral(record, self._references.best_cost(record))

    def _details(self, record: Record) -> dict[str, Any]:
        details, memory = record.answer.details, record.answer.memory
        return {
            "root bound": details.get("root_bound"),
            "root gap": measures.gap(self._references.best_cost(record), details.get("root_bound")),
            "variables": details.get("variables"),
            "rows": details.get("rows"),
            "certificate bytes": details.get("certificate_bytes"),
            "check seconds": details.get("check_seconds"),
            "peak MiB": memory and memory >> 20,
        }


def _gives_bounds(runs: list[Record]) -> bool:
    """Whether a configuration seeks proofs. One that never answered does, unless a peer."""
    if "peer" in runs[0].keywords:
        return False
    answered = [run.answer for run in runs if run.answer.cost is not None]
    return not answered or any(answer.bound is not None for answer in answered)


def trial(record: Record) -> tuple[Any, ...]:
    """Equal for runs that can be compared: the same problem under the same name and seed."""
    return record.setting.instance, *record.problem, record.setting.seed
