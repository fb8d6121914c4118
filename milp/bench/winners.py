"""Who won and by how much, in a sentence for the provers and one for the heuristics."""

from statistics import geometric_mean

from milp.bench.measures import charged_seconds, is_solved
from milp.bench.runs import Record
from milp.bench.section import Entries, Section, trial
from milp.bench.summaries import ranked
from milp.bench.tables import Row, percent, rounded
from milp.io.listing import counted
from milp.results.drawing import printable

# Times that differ by less than this factor are a tie: one run's noise is as large.
NOISE = 1.1


def winners(section: Section) -> list[str]:
    """Configurations are judged on the runs that all of their kind made."""
    lines = []
    for kind, entries, verdict in (
        ("Provers", section.provers, _among_provers),
        ("Heuristics", section.heuristics, _among_heuristics),
    ):
        if not entries:
            continue
        common = set.intersection(*({*map(trial, runs)} for runs in entries.values()))
        shared = {name: [r for r in runs if trial(r) in common] for name, runs in entries.items()}
        if not common:
            lines.append(f"{kind}: no winner, since no instance was given to all of them.")
            continue
        is_part = any(len(runs) > len(common) for runs in entries.values())
        scope = f", on the {counted(len(common), 'run')} that all made" if is_part else ""
        lines.append(f"{kind}{scope}: {verdict(section, shared)}.")
    return [printable(line, 600) for line in lines]


def _among_provers(section: Section, entries: Entries) -> str:
    best, *others = ranked(section, entries)
    name, score = best["configuration"], f"{best['solved']} of {counted(best['runs'], 'run')}"
    if not others:
        return f"{name} solved {score}"
    second = others[0]
    rival = second["configuration"]
    if not best["solved"]:
        return f"none solved a run. {_closest(best, second)}"
    both, ratio = _speed_up(entries[name], entries[rival])
    lead = f"{name} wins. It solved {score}, and the next, {rival}, {second['solved']}"
    if not both:
        return lead
    if best["solved"] == second["solved"] and second["mean seconds"] < NOISE * best["mean seconds"]:
        return f"{name} and {rival} tie. Each solved {score}, in mean times within {NOISE - 1:.0%}"
    pace = (
        f"{rounded(ratio)} times as fast" if ratio >= 1 else f"{rounded(1 / ratio)} times as slow"
    )
    return (
        f"{lead}. Their mean times are {rounded(best['mean seconds'])} s and "
        f"{rounded(second['mean seconds'])} s. Where both solved, it was {pace}, by geometric mean"
    )


def _closest(best: Row, second: Row) -> str:
    if best["mean gap"] is None:
        return "None gave a bound"
    lead = f"The smallest mean gap is {percent(best['mean gap'])}, by {best['configuration']}"
    if second["mean gap"] is None:
        return lead
    if second["trees"] < best["trees"]:
        return f"{lead}, of those that failed least often"
    return f"{lead}, against {percent(second['mean gap'])} by {second['configuration']}"


def _speed_up(runs: list[Record], others: list[Record]) -> tuple[int, float]:
    """How many runs both solved, and the geometric mean of the others' times over these."""
    times = {trial(run): charged_seconds(run) for run in runs if is_solved(run)}
    ratios = [
        charged_seconds(run) / times[trial(run)]
        for run in others
        if is_solved(run) and trial(run) in times
    ]
    return len(ratios), geometric_mean(ratios or [1])


def _among_heuristics(section: Section, entries: Entries) -> str:
    rows = [row for row in ranked(section, entries) if row["mean excess"] is not None]
    if not rows:
        return "none gave a tree that can be measured"
    best, name = rows[0], rows[0]["configuration"]
    kinds = {target.kind for target in map(section.references.target, entries[name]) if target}
    targets = " or ".join(sorted(kinds, key=["optimum", "best bound", "best tree"].index))
    quality = f"{percent(best['mean excess'])} worse than the {targets} on average"
    quality = quality if best["mean excess"] else f"as good as the {targets}"
    if len(rows) == 1:
        return f"the trees of {name} are {quality}, in {_effort(best)}"
    second = rows[1]
    rival = second["configuration"]
    if (best["trees"], best["mean excess"]) == (second["trees"], second["mean excess"]):
        return (
            f"{name} and {rival} tie. Their trees are {quality}, in {_effort(best)} and "
            f"{_effort(second)}"
        )
    return (
        f"{name} wins. Its trees are {quality}, in {_effort(best)}. Those of the next, {rival}, "
        f"are {percent(second['mean excess'])} worse, in {_effort(second)}"
    )


def _effort(row: Row) -> str:
    missing = row["runs"] - row["trees"]
    lacking = f", with no tree in {counted(missing, 'run')}" if missing else ""
    return f"{rounded(row['mean seconds'] or 0)} s{lacking}"
