"""The report as one HTML page that loads nothing and runs nothing."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from milp.bench.charts import Chart, charts_of, drawn
from milp.bench.crosstabs import crosstabs
from milp.bench.report import Report
from milp.bench.run_tables import run_tables
from milp.bench.section import Section
from milp.bench.summaries import ratio_table, summary_tables
from milp.bench.tables import Table

# Longer tables start folded.
OPEN_ROWS = 40

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>hcmilp benchmark</title>
"""


def page(report: Report) -> str:
    kind = "verdict failed" if report.flags else "verdict"
    parts = [
        f"<style>\n{Path(__file__).with_name('report.css').read_text()}</style>",
        "<h1>hcmilp benchmark</h1>",
        *(
            f'<div class="{kind}"><strong>{escape(heading)}</strong><ul>{_items(lines)}</ul></div>'
            for heading, lines in report.opening()
        ),
        f'<ul class="circumstances">{_items(report.circumstances())}</ul>',
        *map(_section, report.sections),
    ]
    return _HEAD + "\n".join(parts) + "\n</html>\n"


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{escape(line)}</li>" for line in lines)


def _section(section: Section) -> str:
    unsolved, *others = run_tables(section)
    parts = [
        f"<h2>{escape(section.title)}</h2><p>{section.conditions}</p>",
        *map(_table, summary_tables(section)),
        f'<div class="charts">{"".join(map(_figure, charts_of(section)))}</div>',
        *map(_table, [*crosstabs(section), unsolved, ratio_table(section), *others]),
    ]
    return "\n".join(parts)


def _figure(chart: Chart) -> str:
    _, opening, rest = drawn(chart, "svg").decode().partition("<svg")
    caption = f"<figcaption><b>{chart.title}</b>{chart.meaning}</figcaption>"
    return f'<figure>{caption}{opening} role="img" aria-label="{chart.title}"{rest}</figure>'


def _table(table: Table) -> str:
    if not table.cells:
        return ""
    attributes = [
        f' data-column="{escape(column)}"' + ' class="text"' * (column in table.left)
        for column in table.columns
    ]

    def row(tag: str, number: int, cells: list[str]) -> str:
        texts = (
            f"<b>{escape(text)}</b>" if (number, at) in table.bold else escape(text)
            for at, text in enumerate(cells)
        )
        pairs = zip(attributes, texts, strict=True)
        return "<tr>" + "".join(f"<{tag}{more}>{text}</{tag}>" for more, text in pairs) + "</tr>\n"

    rows = [row("td", *numbered) for numbered in enumerate(table.cells)]
    body = len(rows) - table.totals
    meanings = "".join(
        f"<div><dt>{escape(name)}</dt><dd>{escape(text)}</dd></div>"
        for name, text in table.meanings.items()
    )
    return (
        f"<details{' open' * (body <= OPEN_ROWS)}><summary>{escape(table.title)}</summary>"
        '<div class="scroll"><table>'
        f"<thead>{row('th', -1, table.columns)}</thead><tbody>{''.join(rows[:body])}</tbody>"
        f"<tfoot>{''.join(rows[body:])}</tfoot></table></div><dl>{meanings}</dl></details>"
    )
