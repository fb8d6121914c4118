"""A row of figures for each run."""

from typing import Any

from milp.bench import measures
from milp.bench.configurations import mode_of
from milp.bench.measures import is_solved
from milp.bench.runs import Record
from milp.bench.section import Section, instance_name, trial
from milp.bench.tables import Row, Table, table_of
from milp.results.result import ENDINGS

_RUN = ("instance", "configuration", "seed")
_RESULTS = ("outcome", "seconds", "cost", "bound", "gap", "excess", "yardsticks", "behind")
_DETAILS = ("nodes", "root bound", "root gap", "variables", "rows")
_CERTIFICATE = ("certificate bytes", "check seconds")


def run_tables(section: Section) -> list[Table]:
    """The unsolved runs with their reasons, all runs, and what the solvers told about theirs."""
    place: dict[Any, int] = {}
    records = sorted(section.records, key=lambda run: place.setdefault(trial(run), len(place)))
    rows = [run_row(section, record) for record in records]
    details = (*_DETAILS, *_CERTIFICATE)
    return [
        table_of("Unsolved runs", [row for row in rows if row["reason"]], (*_RUN, "gap", "reason")),
        table_of("Runs", rows, (*_RUN, *_RESULTS)),
        table_of(
            "Nodes, root bounds and sizes",
            [row for row in rows if any(row[column] is not None for column in details)],
            (*_RUN, "mode", *details, "peak MiB"),
        ),
    ]


def run_row(section: Section, record: Record) -> Row:
    answer, details, references = record.answer, record.answer.details, section.references
    setting, best, yardstick = record.setting, references.best_cost(record), references.yardstick
    is_late = answer.outcome == "optimal" and not is_solved(record)
    behind = "; ".join(references.shortfalls(record))
    notes = [answer.message, "past the limit" * is_late, behind]
    return {
        "instance": instance_name(record),
        "n": record.n,
        "m": record.m,
        "configuration": section.label(record),
        "seed": setting.seed if section.has_seeds else None,
        "outcome": answer.outcome,
        "seconds": answer.seconds,
        "cost": answer.cost,
        "bound": answer.bound,
        "gap": measures.gap(answer.cost, answer.bound),
        "time ratio": section.time_ratio(record),
        "cost ratio": section.cost_ratio(record),
        "yardsticks": answer.seconds / yardstick if yardstick and answer.seconds else None,
        "note": "; ".join(filter(None, notes)),
        "sense": setting.sense,
        "threads": setting.threads,
        "time limit": setting.time_limit,
        "memory limit": setting.memory_limit,
        "root bound": details.get("root_bound"),
        "root gap": measures.gap(best, details.get("root_bound")),
        "variables": details.get("variables"),
        "rows": details.get("rows"),
        "certificate bytes": details.get("certificate_bytes"),
        "check seconds": details.get("check_seconds"),
        "peak MiB": answer.memory and answer.memory >> 20,
        "primal integral": measures.primal_integral(record, best),
        "evidence": answer.evidence,
        "excess": references.excess(record),
        "behind": behind,
        "nodes": details.get("nodes"),
        "mode": mode_of(record.keywords),
        "reason": _reason(record, proves=section.label(record) in section.provers),
    }


def _reason(record: Record, proves: bool) -> str:
    """Empty for a prover that solved its run, and for a heuristic that gave a tree."""
    answer = record.answer
    if answer.outcome not in ("optimal", "feasible"):
        return f"{answer.outcome}: {answer.message or 'its bound is past the tree of another run'}"
    if is_solved(record) or not proves:
        return ""
    if answer.outcome == "optimal":
        return "the proof came after the time limit"
    if "words" in record.keywords:
        return "the program gave no bound that meets its cost"
    # The message is the run's stop reason, and is empty for the time limit.
    ending = ENDINGS.get(answer.message or "time_limit", answer.message)
    return str(answer.details.get("solver_error", ending))
