"""Writing a table of best known values, afresh or over an earlier one."""

from collections.abc import Sequence
from pathlib import Path

from milp.bench.known import FORMAT_VERSION, known_rows
from milp.bench.runs import Record
from milp.bench.tables import Row, as_csv
from milp.core.errors import InputError


def earlier_rows(table: Path) -> dict[tuple[str, str], Row]:
    """By problem, from a table that `best_known_table` wrote."""
    rows = known_rows(table)
    if not all(
        row.get("fingerprint") and row.get("status") and not row.get("tolerance") for row in rows
    ):
        raise InputError(f"{table} cannot be updated: --write-table did not write it")
    return {(row["fingerprint"], row["sense"]): row for row in rows}


def best_known_table(records: Sequence[Record], earlier: dict[tuple[str, str], Row]) -> str:
    """Costs come from any verified tree. Bounds, and so `optimal`, come from certificates alone.

    An earlier figure gives way only to a better one.
    """
    rows = {problem: dict(row) for problem, row in earlier.items()}
    for record in records:
        answer = record.answer
        if answer.cost is None:
            continue
        row = rows.setdefault(record.problem, _new_row(record))
        _improve(row, "cost", answer.cost, record.sign)
        is_certified = answer.evidence == "checked certificate"
        if is_certified and answer.bound is not None:
            _improve(row, "bound", answer.bound, -record.sign)
        if (is_certified and answer.outcome == "optimal") or row["cost"] == row["bound"]:
            row["status"] = "optimal"
    return as_csv(list(rows.values()))


def _improve(row: Row, column: str, value: float, sign: int) -> None:
    if row[column] is None or sign * value < sign * row[column]:
        row[column] = value


def _new_row(record: Record) -> Row:
    return {
        "instance": record.setting.instance,
        "sense": record.setting.sense,
        "n": record.n,
        "m": record.m,
        "cost": None,
        "bound": None,
        "status": "open",
        "fingerprint": record.fingerprint,
        "format_version": FORMAT_VERSION,
    }
