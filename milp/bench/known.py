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
from milp.bench.tables import Table, as_csv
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

    def __init__(self, reference: Path | None = None) -> None:
        self._rows: dict[tuple[str, str], list[Known]] = defaultdict(list)
        if reference:
            self._read(reference, "the reference table")
        self._read(BEST_KNOWN, _SHIPPED_SOURCE)

    def about(self, record: Record) -> list[Known]:
        """The user's rows come first."""
        keys = dict.fromkeys([record.origin, PurePosixPath(record.origin).name, record.fingerprint])
        rows = [row for key in keys for row in self._rows.get((key, record.setting.sense), [])]
        return sorted(rows, key=lambda row: row.source == _SHIPPED_SOURCE)

    def _read(self, path: Path, source: str) -> None:
        lines = read_text(path).split("\n")
        rows = csv.DictReader(lines, delimiter=max(",;\t", key=lines[0].count), restval="")
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        with blaming(str(path)):
            if "instance" not in rows.fieldnames or not {"cost", "bound"} & set(rows.fieldnames):
                raise InputError("its first line must name the columns instance, and cost or bound")
            for row in rows:
                with blaming(f"line {rows.line_num}"):
                    self._add(row, source)

    def _add(self, row: dict[str, str], source: str) -> None:
        if None in row:
            raise InputError("it has more cells than there are columns")
        cells = defaultdict(str, {column: cell.strip() for column, cell in row.items()})
        if cells["format_version"] not in ("", str(FORMAT_VERSION)):
            raise InputError(f"format version {cells['format_version']!r} needs a newer hcmilp")
        sense = cells["sense"].lower() or "minimize"
        if sense not in ("minimize", "maximize"):
            raise InputError(f"the sense is minimize or maximize, not {sense!r}")
        cost, bound, tolerance = (_number(cells[key]) for key in ("cost", "bound", "tolerance"))
        name = cells["fingerprint"] or "/".join(PurePosixPath(cells["instance"]).parts[-2:])
        self._rows[name, sense].append(Known(cost, bound, abs(tolerance or 0), source))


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


def best_known_table(records: Sequence[Record]) -> str:
    """Costs come from any verified tree. Bounds, and so `optimal`, come from certificates alone."""
    certified = defaultdict(list)
    for record in records:
        if record.answer.evidence == "checked certificate":
            certified[record.problem].append(record)
    best, rows = best_trees(records), []
    for problem in dict.fromkeys(record.problem for record in records if record.problem in best):
        record, proofs = best[problem], certified[problem]
        bounds = [record.sign * (proof.answer.bound or 0) for proof in proofs]
        optimal = any(proof.answer.outcome == "optimal" for proof in proofs)
        rows.append(
            {
                "instance": record.setting.instance,
                "sense": record.setting.sense,
                "n": record.n,
                "m": record.m,
                "cost": record.answer.cost,
                "bound": record.sign * max(bounds) if bounds else None,
                "status": "optimal" if optimal else "open",
                "fingerprint": record.fingerprint,
                "format_version": FORMAT_VERSION,
            }
        )
    return as_csv(Table("best known values", rows))
