"""The report on a folder of results, rebuilt from the stored runs alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from milp.bench.known import KnownValues, contradictions, with_refutations
from milp.bench.machine import described
from milp.bench.references import YARDSTICK_ORDER, References
from milp.bench.runs import Record
from milp.bench.section import Section
from milp.bench.tables import Table, as_csv
from milp.io.listing import counted
from milp.results.drawing import printable


class Report:
    def __init__(self, records: Sequence[Record], known: KnownValues) -> None:
        self.records = records
        self.flags = [printable(flag, 500) for flag in contradictions(records, known)]
        records = list(with_refutations(records))
        references = References(records, known)
        self.yardstick = references.yardstick
        groups = defaultdict(list)
        for record in records:
            setting = record.setting
            groups[setting.suite, setting.time_limit, setting.memory_limit].append(record)
        self.sections = [Section(group, references) for group in groups.values()]

    @property
    def verdict(self) -> str:
        if self.flags:
            return f"FAILED: {counted(len(self.flags), 'false or contradicted claim')}"
        return "Every tree is verified, and no claim contradicts another or a known value."

    def circumstances(self) -> list[str]:
        machines = Counter(described(record.machine) for record in self.records)
        days = sorted(record.finished[:10] for record in self.records)
        lines = [f"{counted(count, 'run')} on {machine}" for machine, count in machines.items()]
        lines.append("Measured on " + " to ".join(dict.fromkeys([days[0], days[-1]])))
        if self.yardstick:
            lines.append(
                f"One yardstick is {self.yardstick:.3g} s: the plain recurrence "
                f"at n = {YARDSTICK_ORDER}"
            )
        return lines

    def runs_csv(self) -> str:
        return as_csv(Table("runs", [row for part in self.sections for row in part.everything()]))

    def summary_csv(self) -> str:
        rows = []
        for section in self.sections:
            limits = {"suite": section.setting.suite, "time limit": section.setting.time_limit}
            rows += [limits | row for row in section.summary().rows]
        return as_csv(Table("summary", rows))
