"""A row of figures for each configuration, with provers and heuristics ranked apart."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import geometric_mean

from milp.bench import measures
from milp.bench.configurations import mode_of
from milp.bench.measures import QUICK_SECONDS, charged_seconds, is_solved, mean
from milp.bench.runs import Record
from milp.bench.section import Entries, Section
from milp.bench.tables import Row, Table, table_of

_PROVER_COLUMNS = (
    *("configuration", "mode", "runs", "solved", f"within {QUICK_SECONDS} s", "mean seconds"),
    *("mean gap", "mean excess", "primal integral", "behind known", "faster than recurrence"),
    "failures",
)
_HEURISTIC_COLUMNS = (
    *("configuration", "runs", "trees", "best trees", "mean excess", "worst excess"),
    *("excess over", "real seconds", "failures"),
)
_RATIO_COLUMNS = ("configuration", "both solved", "time ratio", "total time ratio", "cost ratio")


def summary_tables(section: Section) -> list[Table]:
    return [
        table_of("Provers", ranked(section, section.provers), _PROVER_COLUMNS),
        table_of("Heuristics", ranked(section, section.heuristics), _HEURISTIC_COLUMNS),
    ]


def ratio_table(section: Section) -> Table:
    rows = [summary_row(section, *entry) for entry in list(section.entries.items())[1:]]
    rows = [row | {"both solved": row["both solved"] or None} for row in rows]
    return table_of(f"Ratios to {section.first}", rows, _RATIO_COLUMNS)


def ranked(section: Section, entries: Entries) -> list[Row]:
    """The best first."""
    return sorted((summary_row(section, *entry) for entry in entries.items()), key=_rank)


def _rank(row: Row) -> list[float]:
    if row["kind"] == "prover":
        order = -row["solved"] / row["runs"], row["mean seconds"], -row["trees"], row["mean gap"]
    else:
        order = -row["trees"] / row["runs"], row["mean excess"], row["mean seconds"], 0
    return [math.inf if figure is None else figure for figure in order]


def summary_row(section: Section, label: str, runs: list[Record]) -> Row:
    references, proves = section.references, label in section.provers
    solved = [charged_seconds(run) for run in runs if is_solved(run)]
    answered = [run for run in runs if run.answer.outcome in ("optimal", "feasible")]
    gaps = [measures.gap(r.answer.cost, r.answer.bound) for r in answered if not is_solved(r)]
    behind = [bool(references.shortfalls(run)) for run in runs if references.known.about(run)]
    excesses = [references.excess(run) for run in answered]
    real_seconds = mean([run.answer.seconds for run in answered])
    proof_seconds = measures.shifted_geometric_mean([charged_seconds(run) for run in runs])
    return {
        "configuration": label,
        "runs": len(runs),
        "solved": len(solved),
        f"within {QUICK_SECONDS} s": sum(value <= QUICK_SECONDS for value in solved),
        "mean seconds": proof_seconds if proves else real_seconds,
        "mean gap": mean(gaps),
        "primal integral": mean(
            [measures.primal_integral(r, references.best_cost(r)) for r in runs]
        ),
        "behind known": sum(behind) if behind else None,
        "faster than recurrence": references.speed_up(runs),
        "failures": _tally(
            run.answer.outcome for run in runs if run.answer.outcome not in ("optimal", "feasible")
        ),
        **_ratios(section, label, runs),
        "kind": "prover" if proves else "heuristic",
        "mode": mode_of(runs[0].keywords),
        "real seconds": real_seconds,
        "trees": len(answered),
        "best trees": sum(map(references.has_best_tree, answered)),
        "mean excess": mean(excesses),
        "worst excess": max((x for x in excesses if x is not None), default=None),
        "excess over": _tally(target.kind for target in map(references.target, answered) if target),
    }


def _ratios(section: Section, label: str, runs: list[Record]) -> Row:
    pairs = [(run, first) for run in runs if (first := section.counterpart(run))]
    times = list(filter(None, map(section.time_ratio, runs)))
    costs = list(filter(None, map(section.cost_ratio, runs)))
    totals = [sum(map(charged_seconds, side)) for side in zip(*pairs, strict=True)]
    both_prove = {label, section.first} <= section.provers.keys()
    return {
        "both solved": None if label == section.first else len(times),
        "time ratio": geometric_mean(times) if times else None,
        "total time ratio": totals[0] / totals[1] if pairs and both_prove else None,
        "cost ratio": geometric_mean(costs) if costs else None,
    }


def _tally(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).items())
