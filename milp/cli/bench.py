"""`hcmilp bench`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from milp.bench.best_known import best_known_table, earlier_rows
from milp.bench.configurations import configurations_named, mode_of
from milp.bench.harness import perform_here, perform_on_cluster
from milp.bench.known import KnownValues
from milp.bench.plan import Planned, plan
from milp.bench.publishing import publish
from milp.bench.report import Report
from milp.bench.runs import Record
from milp.bench.store import Store
from milp.bench.suites import FILE_OPTIONS, Suite, shipped_names, suites_named
from milp.cli import shared
from milp.cli.shared.bench_report import print_report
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
    add("--scheduler", metavar="ADDRESS", help="perform the runs on this Dask cluster")
    add("--pdf", action="store_true", help="also save each chart as a PDF file")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--write-table", type=Path, metavar="CSV", help="write the best values that were found")
    add(
        "--update-table", type=Path, metavar="CSV", help="improve such a table; skip what it proves"
    )
    add = parser.add_argument_group("runs", "These replace a suite's own settings.").add_argument
    add(
        "-c",
        "--config",
        dest="configurations",
        action="append",
        metavar="NAME",
        help="default, certify, recurrence, peers, a method or MODEL/SOLVER, then any options of "
        "solve, as in sparse/cbc,plain,threads=1; may be repeated, and ratios are to the first",
    )
    add(
        "--command",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="your own program, which reads the Matrix Market file {graph} and prints Newick",
    )
    add("--plain", action="store_true", help="run every outside solver unaided, on the bare model")
    add("--log", action="store_true", help="keep every outside solver's own log in DIR/runs")
    add(
        "--solver-option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a parameter of every outside solver; repeatable",
    )
    for sense in "minimize", "maximize":
        add(f"--{sense}", dest="senses", action="append_const", const=sense, help="one or both")
    add("--seeds", type=int, metavar="N", help="run with the seeds 0 to N − 1 (default: 1)")
    add("--threads", type=int, metavar="N", help="cores a run (default: all; on a cluster, 1)")
    add("--time-limit", type=float, metavar="SECONDS", help="for each run (default: 60)")
    add("--memory-limit", type=float, metavar="GIB", help="default: its cores' share of 80%%")
    add("--yardstick", action="store_true", default=None, help="time the plain recurrence too")
    add("--vertex-weights", metavar="FILE|degree", help="as for solve, on every graph")
    add("--require", metavar="TREE", help="as for solve, on every graph")
    shared.add_reading_arguments(parser)


def run(arguments: Namespace) -> int:
    store, table = Store(arguments.folder), arguments.write_table or arguments.update_table
    if table:
        check_writable(table)
    earlier = earlier_rows(table) if arguments.update_table else {}
    reference = arguments.reference or (store.reference if store.reference.exists() else None)
    known = KnownValues(*filter(None, [reference, arguments.update_table]))
    runs = _planned(arguments)
    if not runs and store.is_empty():
        raise InputError(f"{store.folder} holds no results yet: name a suite, such as quick")
    proved = {problem for problem, row in earlier.items() if row["status"] == "optimal"}
    runs = [run for run in runs if (run.fingerprint, run.setting.sense) not in proved]
    if not runs and store.is_empty():
        print(f"{table} has the optimum of each of these instances", file=sys.stderr)
        return 0
    with store.locked():
        if arguments.reference:
            write_whole(store.reference, read_text(arguments.reference))
        complete = not runs or _perform(runs, store, arguments.scheduler)
        if not (records := store.records()):
            return 130
        report = Report(records, known)
        written = publish(report, store.folder, arguments.pdf)
    # An update loses nothing, so it need not wait for the remaining runs.
    if table and not report.flags and (complete or arguments.update_table):
        write_whole(table, best_known_table(records, earlier))
    print_report(report)
    print(f"wrote {', '.join(written)} in {store.folder}", file=sys.stderr)
    return 1 if report.flags else 0 if complete else 130


def _planned(arguments: Namespace) -> list[Planned]:
    commands = _commands(arguments.command)
    suites = [_adjusted(suite, arguments) for suite in suites_named(arguments.suites)]
    options = [switch for switch in ("plain", "log") if getattr(arguments, switch)]
    options += [f"solver-option={pair}" for pair in arguments.solver_option]

    def extended(word: str) -> str:
        is_outside = mode_of(configurations_named([word], commands)[0].keywords)
        return ",".join([word, *options]) if is_outside else word

    wanted = [replace(s, configurations=list(map(extended, s.configurations))) for s in suites]
    if options and wanted == suites:
        raise InputError(f"--{options[0]} needs an outside solver, as in -c sparse/cbc")
    return plan(wanted, commands, local=not arguments.scheduler)


def _adjusted(suite: Suite, arguments: Namespace) -> Suite:
    given = {key: value for key in _OVERRIDES if (value := getattr(arguments, key)) is not None}
    reading = {
        key: value
        for key, value in shared.reading_keywords(arguments).items()
        if value is not getattr(Reading, key)
    }
    reading |= {key: value for key in FILE_OPTIONS if (value := getattr(arguments, key))}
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
