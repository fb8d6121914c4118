"""The report on a folder of results, rebuilt from the stored runs alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from milp.bench.crosstabs import crosstabs
from milp.bench.known import KnownValues, contradictions, with_refutations
from milp.bench.machine import described
from milp.bench.references import YARDSTICK_ORDER, References
from milp.bench.run_tables import run_row
from milp.bench.runs import Record
from milp.bench.section import Section
from milp.bench.summaries import summary_row
from milp.bench.tables import Row, Table, as_csv
from milp.bench.winners import winners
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

    def opening(self) -> list[tuple[str, list[str]]]:
        """Who won in each section, under its heading. Nobody wins beside a false claim."""
        if self.flags:
            failed = f"FAILED: {counted(len(self.flags), 'false or contradicted claim')}"
            return [(failed, self.flags)]
        return [
            (f"{section.title}: {section.conditions}", winners(section))
            for section in self.sections
            if section.title != "yardstick" or len(self.sections) == 1
        ]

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
        if not self.flags:
            lines.append(
                "Every tree is verified, and no claim contradicts another or a known value"
            )
        return lines

    def typeset(self, as_text: Callable[[Table, str], str]) -> str:
        """The instances × methods tables."""
        warning = "FAILED, with false or contradicted claims. " * bool(self.flags)
        return "\n".join(
            as_text(table, f"{warning}{table.title} on {section.title}: {section.conditions}")
            for section in self.sections
            for table in crosstabs(section)
            if table.cells
        )

    def runs_csv(self) -> str:
        return as_csv(
            [
                {"suite": section.setting.suite} | run_row(section, record) | _as_asked(record)
                for section in self.sections
                for record in section.records
            ]
        )

    def summary_csv(self) -> str:
        return as_csv(
            [
                {"suite": section.setting.suite, "time limit": section.setting.time_limit}
                | summary_row(section, *entry)
                for section in self.sections
                for entry in section.entries.items()
            ]
        )


def _as_asked(record: Record) -> Row:
    """A table to read marks or hides these. A program needs them bare."""
    return {key: getattr(record.setting, key) for key in ("instance", "configuration", "seed")}
