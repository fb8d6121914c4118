"""A benchmark's report on a terminal."""

import textwrap

from milp.bench.report import Report
from milp.bench.run_tables import run_tables
from milp.bench.summaries import ratio_table, summary_tables
from milp.bench.tables import Table
from milp.cli.shared.tables import print_table, print_text

_WIDTH = 100


def print_report(report: Report) -> None:
    """The winners come first, and again last, where a terminal still shows them."""
    opening = "\n".join(line for heading, lines in report.opening() for line in (heading, *lines))
    print_text(opening)
    explained: set[str] = set()
    for section in report.sections:
        print_text(f"\n== {section.title}: {section.conditions}")
        unsolved, runs, details = run_tables(section)
        for table in runs, details, unsolved, ratio_table(section), *summary_tables(section):
            if table.cells:
                _print(table, explained)
    print_text("\n" + "\n".join(report.circumstances()))
    print_text(f"\n{opening}")


def _print(table: Table, explained: set[str]) -> None:
    """A column is explained under the first table that has it."""
    print_text(f"\n{table.title}")
    print_table(table.columns, table.cells, table.left)
    for name, meaning in table.meanings.items():
        if (line := f"{name}: {meaning}") not in explained:
            print_text(textwrap.fill(line, _WIDTH, initial_indent="  ", subsequent_indent="    "))
            explained.add(line)
