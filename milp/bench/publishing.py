"""The files of a report."""

from pathlib import Path

from milp.bench.charts import charts_of, drawn
from milp.bench.page import page
from milp.bench.report import Report
from milp.bench.store import file_name
from milp.bench.typesetting import LATEX_PREAMBLE, as_latex, as_markdown
from milp.core.files import write_whole


def publish(report: Report, folder: Path, pdf_charts: bool) -> list[str]:
    """The names of the files that were written."""
    files: dict[str, str | bytes] = {
        "report.html": page(report),
        "runs.csv": report.runs_csv(),
        "summary.csv": report.summary_csv(),
        "tables.tex": LATEX_PREAMBLE + report.typeset(as_latex),
        "tables.md": report.typeset(as_markdown),
    }
    for number, section in enumerate(report.sections if pdf_charts else [], 1):
        for chart in charts_of(section):
            name = file_name(f"{number} {section.title} {chart.title.lower()}")
            files[f"{name}.pdf"] = drawn(chart, "pdf")
    for name, content in files.items():
        write_whole(folder / name, content)
    return list(files)
