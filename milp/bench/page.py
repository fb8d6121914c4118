"""The report as one HTML page that loads nothing and runs nothing."""

from collections.abc import Iterable
from html import escape
from typing import Any

from milp.bench.charts import charts_of, drawn
from milp.bench.report import Report
from milp.bench.section import Section
from milp.bench.tables import Table
from milp.io.pictures import rendered
from milp.results.drawing import printable

# Longer tables start folded.
OPEN_ROWS = 80

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>hcmilp benchmark</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2228; background: #fff;
       max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.5rem 0 0; padding-top: 1rem; border-top: 2px solid #1c2228 }
h2, li { overflow-wrap: anywhere }
p, .circumstances { color: #4d5761; font-size: 14px; margin: .3rem 0 }
.verdict { padding: .6rem 1rem; border-left: 5px solid #009e73; background: #edf8f4 }
.verdict.failed { border-color: #c01c28; background: #fdeeee }
.circumstances { padding-left: 1.2rem; margin-top: .8rem }
details { margin: 1.2rem 0; overflow-x: auto }
summary, figcaption { font-weight: 600 }
summary { cursor: pointer }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; white-space: nowrap }
th { border-bottom: 1px solid #1c2228; font-weight: 500; vertical-align: bottom }
tbody tr:nth-child(even) { background: #f3f5f7 }
.text { text-align: left }
.charts { display: flex; flex-wrap: wrap; gap: .3rem 1.4rem }
figure { margin: 0; flex: 1 1 20rem; max-width: 30rem }
</style>
<h1>hcmilp benchmark</h1>
"""


def page(report: Report) -> str:
    flags = f"<ul>{_items(report.flags)}</ul>" if report.flags else ""
    kind = "verdict failed" if report.flags else "verdict"
    parts = [
        f'<div class="{kind}"><strong>{report.verdict}</strong>{flags}</div>',
        f'<ul class="circumstances">{_items(report.circumstances())}</ul>',
        *map(_section, report.sections),
    ]
    return _HEAD + "\n".join(parts) + "\n</html>\n"


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{escape(line)}</li>" for line in lines)


def _section(section: Section) -> str:
    figures = "".join(
        f"<figure><figcaption>{chart.title}</figcaption>{_svg(drawn(chart))}</figure>"
        for chart in charts_of(section)
    )
    parts = [
        f"<h2>{escape(printable(section.setting.suite, 100))}</h2><p>{section.conditions}</p>",
        _table(section.summary()),
        f'<div class="charts">{figures}</div>',
        *map(_table, (section.runs(), section.models())),
    ]
    return "\n".join(parts)


def _svg(canvas: Any) -> str:
    return "<svg" + rendered(canvas, "svg").decode().partition("<svg")[2]


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    kinds = [' class="text"' if table.is_text(column) else "" for column in table.columns]

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(kinds, map(escape, cells), strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in pairs) + "</tr>\n"

    body = "".join(row("td", cells) for cells in table.cells())
    return (
        f"<details{' open' * (len(table.rows) <= OPEN_ROWS)}>"
        f"<summary>{escape(table.title)}</summary><p>{table.caption}</p>"
        f"<table><thead>{row('th', table.columns)}</thead><tbody>{body}</tbody></table></details>"
    )
