"""`hcmilp bench`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from milp.bench.harness import perform_here, perform_on_cluster
from milp.bench.known import KnownValues, best_known_table
from milp.bench.page import page
from milp.bench.plan import Planned, plan
from milp.bench.report import Report
from milp.bench.runs import Record
from milp.bench.store import Store
from milp.bench.suites import Suite, shipped_names, suites_named
from milp.cli import shared
from milp.cli.shared.tables import print_table
from milp.core.errors import InputError
from milp.core.files import check_writable, write_whole
from milp.io.reading import Reading
from milp.io.source import read_text
from milp.results.drawing import printable

_OVERRIDES = ("configurations", "seeds", "threads", "time_limit", "memory_limit", "yardstick")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"{', '.join(shipped_names())}; a .toml file, a folder of graphs or one graph. "
        "With none, the report is rebuilt",
    )
    add("-o", dest="folder", type=Path, required=True, metavar="DIR", help="results and reports")
    add("--reference", type=Path, metavar="CSV", help="known costs and bounds to compare with")
    add("--write-table", type=Path, metavar="CSV", help="write the best values that were found")
    add("--scheduler", metavar="ADDRESS", help="perform the runs on this Dask cluster")
    add = parser.add_argument_group("runs", "These replace a suite's own settings.").add_argument
    add(
        "-c",
        "--config",
        dest="configurations",
        action="append",
        metavar="NAME",
        help="default, certify, recurrence, peers, a method or MODEL/SOLVER, perhaps followed by "
        ",threads=N; may be repeated, and ratios are to the first",
    )
    add(
        "--command",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="your own program, which reads the Matrix Market file {graph} and prints Newick",
    )
    for sense in "minimize", "maximize":
        add(f"--{sense}", dest="senses", action="append_const", const=sense, help="one or both")
    add("--seeds", type=int, metavar="N", help="run with the seeds 0 to N − 1 (default: 1)")
    add("--threads", type=int, metavar="N", help="cores a run (default: all; on a cluster, 1)")
    add("--time-limit", type=float, metavar="SECONDS", help="for each run (default: 60)")
    add("--memory-limit", type=float, metavar="GIB", help="default: its cores' share of 80%%")
    add("--yardstick", action="store_true", default=None, help="time the plain recurrence too")
    shared.add_reading_arguments(parser)


def run(arguments: Namespace) -> int:
    store = Store(arguments.folder)
    if arguments.write_table:
        check_writable(arguments.write_table)
    known = KnownValues(
        arguments.reference or (store.reference if store.reference.exists() else None)
    )
    suites = [_adjusted(suite, arguments) for suite in suites_named(arguments.suites)]
    runs = plan(suites, _commands(arguments.command), local=not arguments.scheduler)
    if not runs and store.is_empty():
        raise InputError(f"{store.folder} holds no results yet: name a suite, such as quick")
    with store.locked():
        if arguments.reference:
            write_whole(store.reference, read_text(arguments.reference))
        complete = not runs or _perform(runs, store, arguments.scheduler)
        if not (records := store.records()):
            return 130
        report = Report(records, known)
        _publish(report, store.folder)
    if arguments.write_table and complete and not report.flags:
        write_whole(arguments.write_table, best_known_table(records))
    return 1 if report.flags else 0 if complete else 130


def _adjusted(suite: Suite, arguments: Namespace) -> Suite:
    given = {key: value for key in _OVERRIDES if (value := getattr(arguments, key)) is not None}
    reading = {
        key: value
        for key, value in shared.reading_keywords(arguments).items()
        if value is not getattr(Reading, key)
    }
    cases = [
        case._replace(senses=tuple(arguments.senses or case.senses), reading=case.reading | reading)
        for case in suite.cases
    ]
    return replace(suite, cases=cases, **given)


def _commands(words: list[str]) -> dict[str, str]:
    commands = {name: line for name, _, line in (word.partition("=") for word in words)}
    if len(commands) < len(words):
        raise InputError("two commands have the same name")
    return commands


def _perform(runs: list[Planned], store: Store, scheduler: str | None) -> bool:
    """Whether every run is now stored."""
    stored = {record.setting: record for record in store.records()}
    missing = [run for run in runs if not run.is_answered_by(stored.get(run.setting))]
    print(f"runs: {len(missing)} to do, {len(runs) - len(missing)} stored", file=sys.stderr)
    if not missing:
        return True
    try:
        with _progress(len(runs) - len(missing), len(runs)) as show:

            def keep(record: Record) -> None:
                store.add(record)
                show(record)

            if scheduler:
                perform_on_cluster(missing, keep, scheduler)
            else:
                perform_here(missing, keep)
    except KeyboardInterrupt:
        print("interrupted: the same command resumes", file=sys.stderr)
        return False
    return True


@contextmanager
def _progress(done: int, total: int) -> Iterator[Callable[[Record], None]]:
    """A line for each finished run, above a bar if this is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    hidden = not console.is_terminal
    with Progress(*columns, console=console, refresh_per_second=1, disable=hidden) as bar:
        task = bar.add_task("", total=total, completed=done)

        def show(record: Record) -> None:
            bar.update(task, advance=1)
            setting, answer = record.setting, record.answer
            count = f"[{bar.tasks[0].completed:.0f}/{total}]"
            seconds = "" if answer.seconds is None else f" in {answer.seconds:.2f} s"
            line = f"{count} {setting.instance}, {setting.configuration}: {answer.outcome}{seconds}"
            console.out(printable(line, 200), highlight=False)

        yield show


def _publish(report: Report, folder: Path) -> None:
    write_whole(folder / "runs.csv", report.runs_csv())
    write_whole(folder / "summary.csv", report.summary_csv())
    write_whole(folder / "report.html", page(report))
    print("\n".join([report.verdict, *report.flags]))
    for section in report.sections:
        print(f"\n== {printable(section.setting.suite, 100)}: {section.conditions}")
        for table in section.runs(), section.summary():
            print_table(table.columns, table.cells(), list(filter(table.is_text, table.columns)))
    print("\n".join(report.circumstances()))
    print(f"wrote report.html, runs.csv and summary.csv in {folder}", file=sys.stderr)
