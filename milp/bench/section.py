"""The runs of one suite under one set of limits, which are what a report compares."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from milp.bench.measures import charged_seconds, is_solved
from milp.bench.references import References
from milp.bench.runs import Record
from milp.bench.tables import MAX_NAME
from milp.io.listing import counted
from milp.results.drawing import printable

Entries = dict[str, list[Record]]


class Section:
    """`entries` has each configuration's runs. It is a prover or a heuristic, by what it seeks.

    Ratios are to the first configuration, on runs of the same problem and seed.
    """

    def __init__(self, records: Sequence[Record], references: References) -> None:
        self.records, self.references = records, references
        self.setting = records[0].setting
        self.title = printable(self.setting.suite, MAX_NAME)
        self.has_seeds = any(record.setting.seed for record in records)
        self._threads = sorted({record.setting.threads for record in records})
        self.entries: Entries = defaultdict(list)
        for record in records:
            self.entries[self.label(record)].append(record)
        self.provers = {label: runs for label, runs in self.entries.items() if _proves(runs)}
        self.heuristics = {k: runs for k, runs in self.entries.items() if k not in self.provers}
        self.first = next(iter(self.entries))
        self._baseline = {trial(record): record for record in self.entries[self.first]}

    @property
    def conditions(self) -> str:
        problems = {trial(record)[:-1] for record in self.records}
        last_seed = max(record.setting.seed for record in self.records)
        limit = self.setting.memory_limit
        parts = [
            counted(len(problems), "instance"),
            f"time limit {self.setting.time_limit:g} s",
            *([f"memory limit {limit:g} GiB"] if limit else []),
            "threads " + " and ".join(map(str, self._threads)),
            f"seeds 0 to {last_seed}" if last_seed else "seed 0",
        ]
        return ", ".join(parts)

    def label(self, record: Record) -> str:
        suffix = f",threads={record.setting.threads}" if len(self._threads) > 1 else ""
        return record.setting.configuration + suffix

    def counterpart(self, record: Record) -> Record | None:
        first = self._baseline.get(trial(record))
        return None if first is record else first

    def time_ratio(self, record: Record) -> float | None:
        first = self.counterpart(record)
        if not (first and is_solved(first) and is_solved(record)):
            return None
        return charged_seconds(record) / charged_seconds(first)

    def cost_ratio(self, record: Record) -> float | None:
        """Above 1 for the worse tree in either sense, or a mean over both would cancel out."""
        first, cost = self.counterpart(record), record.answer.cost
        if not (first and first.answer.cost and cost and cost / first.answer.cost > 0):
            return None
        return cost / first.answer.cost if record.sign * cost > 0 else first.answer.cost / cost


def _proves(runs: list[Record]) -> bool:
    """A user's program counts as a heuristic once it has given trees and never a bound."""
    keywords = runs[0].keywords
    if "peer" in keywords or keywords.get("method") == "heuristic":
        return False
    answered = [run.answer for run in runs if run.answer.cost is not None]
    return not answered or any(answer.bound is not None for answer in answered)


def trial(record: Record) -> tuple[Any, ...]:
    """Equal for runs that can be compared: the same problem under the same name and seed."""
    return record.setting.instance, *record.problem, record.setting.seed


def instance_name(record: Record) -> str:
    return record.setting.instance + (" (max)" if record.setting.sense == "maximize" else "")
