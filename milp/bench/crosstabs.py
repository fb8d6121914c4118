"""Instances × methods, with the best of each row in bold, as papers print them."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

from milp.bench import measures
from milp.bench.columns import MEANINGS
from milp.bench.configurations import mode_of
from milp.bench.measures import charged_seconds, is_solved
from milp.bench.runs import Record
from milp.bench.section import Entries, Section, instance_name, trial
from milp.bench.summaries import summary_row
from milp.bench.tables import Table, cell, percent, rounded
from milp.bench.verification import exceeds


class Cell(NamedTuple):
    """The least `rank` of a row is in bold. A cell with none never is."""

    text: str
    rank: float | None = None


def crosstabs(section: Section) -> list[Table]:
    """The costs of all configurations, and the provers' times."""
    seeds = ", as the mean over seeds" if section.has_seeds else ""
    costs = {
        "reference": "the optimum; in parentheses, the best bound where no optimum is known",
        "cells": f"the cost of the verified tree{seeds}, with the best of the row in bold",
    }
    times = {
        "cells": f"seconds to a proof{seeds}, with the least of the row in bold; in parentheses, "
        "the gap that was left",
    }
    provers, everyone = section.provers, section.provers | section.heuristics
    return [
        _crosstab("Costs", section, everyone, _cost, costs, ["mean excess", "real seconds"]),
        _crosstab("Seconds to a proof", section, provers, _time, times, ["solved", "mean seconds"]),
    ]


def _crosstab(
    title: str,
    section: Section,
    entries: Entries,
    cell_of: Callable[[list[Record]], Cell],
    meanings: dict[str, str],
    totals: list[str],
) -> Table:
    grid: dict[Any, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in section.records:
        if (label := section.label(record)) in entries:
            grid[trial(record)[:-1]][label].append(record)
    heading = ["instance", "n", "m", "reference"][: 3 + ("reference" in meanings)]
    rows: list[list[str]] = []
    bold = set()
    for runs in grid.values():
        record = next(iter(runs.values()))[0]
        lead = [cell("instance", instance_name(record)), str(record.n), str(record.m)]
        lead += [_reference(section, record)] * ("reference" in heading)
        cells = [cell_of(runs[label]) if label in runs else Cell("") for label in entries]
        ranks = {at: each.rank for at, each in enumerate(cells, len(lead)) if each.rank is not None}
        bold |= {(len(rows), at) for at in ranks if not exceeds(ranks[at], min(ranks.values()))}
        rows.append(lead + [each.text for each in cells])
    summaries = [summary_row(section, *entry) for entry in entries.items()]
    blank = [""] * (len(heading) - 1)
    footer = [[name, *blank, *(cell(name, row[name]) for row in summaries)] for name in totals]
    meanings = {"n, m": "vertices and edges"} | meanings | {name: MEANINGS[name] for name in totals}
    if any(record.setting.sense == "maximize" for record in section.records):
        meanings["(max)"] = "the cost is maximized"
    if any(mode_of(runs[0].keywords) == "assisted" for runs in entries.values()):
        meanings["outside solvers"] = "assisted by our tree, rows and bound, unless marked plain"
    columns = heading + [cell("configuration", label) for label in entries]
    cells_shown = rows + footer if rows else []
    return Table(title, columns, cells_shown, ["instance"], meanings, bold, len(footer))


def _reference(section: Section, record: Record) -> str:
    target = section.references.target(record)
    if target is None or target.kind == "best tree":
        return ""
    return _figure(target.value) if target.kind == "optimum" else f"({_figure(target.value)})"


def _cost(runs: list[Record]) -> Cell:
    if failure := _failure(runs):
        return Cell(failure)
    costs = [run.answer.cost or 0 for run in runs]
    cost = costs[0] if len(set(costs)) == 1 else fmean(costs)
    return Cell(_figure(cost), runs[0].sign * cost)


def _time(runs: list[Record]) -> Cell:
    if failure := _failure(runs):
        return Cell(failure)
    if all(map(is_solved, runs)):
        seconds = fmean(map(charged_seconds, runs))
        return Cell(rounded(seconds), seconds)
    gap = measures.mean([measures.gap(run.answer.cost, run.answer.bound) for run in runs])
    return Cell("no bound" if gap is None else f"({percent(gap)})" if gap else "late")


def _failure(runs: list[Record]) -> str:
    outcomes = (run.answer.outcome for run in runs)
    return next((outcome for outcome in outcomes if outcome not in ("optimal", "feasible")), "")


def _figure(value: float) -> str:
    """Whole costs in full, and others to seven digits, which a column has room for."""
    return str(round(value)) if isinstance(value, int) or abs(value) >= 1e6 else f"{value:.7g}"
