"""Tables of best known values, and the claims that contradict them or one another."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from milp.bench.runs import Record
from milp.bench.suites import SHIPPED
from milp.bench.tables import Row
from milp.bench.verification import exceeds
from milp.core.errors import InputError
from milp.io.source import blaming, read_text
from milp.results.result import figure

FORMAT_VERSION = 1
BEST_KNOWN = SHIPPED / "best_known.csv"
_SHIPPED_SOURCE = "the best known table"


class Known(NamedTuple):
    """Some tree costs `cost`, and none beats `bound`, give or take `tolerance`."""

    cost: float | None = None
    bound: float | None = None
    tolerance: float = 0
    source: str = ""


class KnownValues:
    """A row is matched by its fingerprint if it has one, else by its file's name and any folder."""

    def __init__(self, *tables: Path) -> None:
        self._rows: dict[tuple[str, str], list[Known]] = defaultdict(list)
        for table in *tables, BEST_KNOWN:
            source = _SHIPPED_SOURCE if table is BEST_KNOWN else "the reference table"
            for row in known_rows(table):
                name = row.get("fingerprint") or "/".join(PurePosixPath(row["instance"]).parts[-2:])
                known = Known(row["cost"], row["bound"], abs(row.get("tolerance") or 0), source)
                self._rows[name, row["sense"]].append(known)

    def about(self, record: Record) -> list[Known]:
        """The user's rows come first."""
        keys = dict.fromkeys([record.origin, PurePosixPath(record.origin).name, record.fingerprint])
        rows = [row for key in keys for row in self._rows.get((key, record.setting.sense), [])]
        return sorted(rows, key=lambda row: row.source == _SHIPPED_SOURCE)


def known_rows(path: Path) -> list[Row]:
    """With a sense, and with numbers or None for the cost, the bound and any tolerance."""
    lines = read_text(path).split("\n")
    reader = csv.DictReader(lines, delimiter=max(",;\t", key=lines[0].count), restval="")
    reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
    rows = []
    with blaming(str(path)):
        if "instance" not in reader.fieldnames or not {"cost", "bound"} & set(reader.fieldnames):
            raise InputError("its first line must name the columns instance, and cost or bound")
        for cells in reader:
            with blaming(f"line {reader.line_num}"):
                rows.append(_checked(cells))
    return rows


def _checked(cells: dict[str, str]) -> Row:
    if None in cells:
        raise InputError("it has more cells than there are columns")
    row: Row = {column: cell.strip() for column, cell in cells.items()}
    if row.get("format_version", "") not in ("", str(FORMAT_VERSION)):
        raise InputError(f"format version {row['format_version']!r} needs a newer hcmilp")
    row["sense"] = row.get("sense", "").lower() or "minimize"
    if row["sense"] not in ("minimize", "maximize"):
        raise InputError(f"the sense is minimize or maximize, not {row['sense']!r}")
    numeric = ["cost", "bound", *(row.keys() & {"tolerance"})]
    return row | {column: _number(row.get(column, "")) for column in numeric}


def _number(cell: str) -> float | None:
    if not cell:
        return None
    try:
        if math.isfinite(float(cell)):
            return int(cell) if cell.lstrip("-").isdigit() else float(cell)
    except ValueError:
        pass
    raise InputError(f"{cell!r} is not a number")


def best_trees(records: Iterable[Record]) -> dict[tuple[str, str], Record]:
    """For each problem, the run with the best verified tree."""
    answered = [record for record in records if record.answer.cost is not None]
    answered.sort(key=lambda record: record.sign * (record.answer.cost or 0), reverse=True)
    return {record.problem: record for record in answered}


def contradictions(records: Sequence[Record], known: KnownValues) -> list[str]:
    best, found = best_trees(records), []
    for record in records:
        setting, answer = record.setting, record.answer
        faults = [f"false answer: {answer.message}"] if answer.outcome == "false" else []
        facts = known.about(record)
        if rival := best.get(record.problem):
            facts = [Known(rival.answer.cost, source=rival.setting.configuration), *facts]
        faults += [fault for fact in facts for fault in _faults(record, fact)]
        run = (
            f"{setting.configuration} on {setting.instance} ({setting.sense}, seed {setting.seed})"
        )
        found += [f"{run}: {fault}" for fault in faults]
    return found


def with_refutations(records: Sequence[Record]) -> Iterable[Record]:
    """A run whose bound is past another run's verified tree is false, whatever was stored."""
    best = best_trees(records)
    for record in records:
        rival = best.get(record.problem)
        if rival and any(_faults(record, Known(rival.answer.cost))):
            yield replace(record, answer=replace(record.answer, outcome="false"))
        else:
            yield record


def _faults(record: Record, fact: Known) -> Iterable[str]:
    cost, bound, sign = record.answer.cost, record.answer.bound, record.sign

    def is_past(bound: float, cost: float) -> bool:
        return exceeds(sign * bound, sign * cost + fact.tolerance)

    if bound is not None and fact.cost is not None and is_past(bound, fact.cost):
        yield f"its bound {figure(bound)} is past a tree of {figure(fact.cost)} from {fact.source}"
    if cost is not None and fact.bound is not None and is_past(fact.bound, cost):
        yield f"its tree of {figure(cost)} beats the bound {figure(fact.bound)} of {fact.source}"
