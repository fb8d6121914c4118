"""From suites to the runs that are still to do."""

import logging
import math
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import product
from typing import Any

from milp.bench.configurations import Configuration, configurations_named
from milp.bench.entrants import entrant_named
from milp.bench.runs import Answer, Job, Record, Setting, fingerprint
from milp.bench.sources import graph_of
from milp.bench.suites import Case, Suite
from milp.core.errors import InputError
from milp.core.instance import Instance, Sense
from milp.core.options import Options, available_cores
from milp.results.drawing import printable

MAX_SEEDS = 1000
# Machines differ, so times are also given in units of the plain recurrence on this graph.
YARDSTICK = Suite(
    "yardstick", [Case("gnp:20:0.5:1", "gnp:20:0.5:1")], configurations=["recurrence"]
)

_log = logging.getLogger("milp")


@dataclass(frozen=True)
class Planned:
    """A run without its graph, which is read again when its turn comes."""

    setting: Setting
    case: Case
    configuration: Configuration
    fingerprint: str
    n: int
    m: int
    order: int = 0

    def is_answered_by(self, record: Record | None) -> bool:
        """A run is repeated if its file or its command has changed since."""
        mine = self.fingerprint, self.configuration.keywords
        return record is not None and (record.fingerprint, record.keywords) == mine

    def record(self, answer: Answer, machine: dict[str, Any]) -> Record:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        graph = self.case.origin, self.fingerprint, self.n, self.m
        keywords = self.configuration.keywords
        return Record(self.setting, keywords, *graph, self.order, now, machine, answer)


def plan(suites: Sequence[Suite], commands: Mapping[str, str], local: bool) -> list[Planned]:
    """Every run, with all input checked before the first one starts."""
    threads = available_cores() if local else 1
    runs = [run for suite in suites for run in _runs(suite, commands, threads, local)]
    if any(suite.yardstick for suite in suites):
        runs += _runs(YARDSTICK, {}, max(run.setting.threads for run in runs), local)
    distinct: dict[Setting, Planned] = {}
    for run in runs:
        if distinct.setdefault(run.setting, run).fingerprint != run.fingerprint:
            raise InputError(f"two graphs of one suite are both called {run.setting.instance!r}")
    first = time.time_ns() // 1000
    return [replace(run, order=order) for order, run in enumerate(distinct.values(), first)]


def jobs_of(runs: Sequence[Planned]) -> Iterator[tuple[Planned, Job]]:
    """Holds one graph at a time."""
    case = None
    for run in runs:
        if run.case is not case:
            case, graph = run.case, graph_of(run.case.source, run.case.reading)
            if fingerprint(graph) != run.fingerprint:
                raise InputError(f"{case.source} changed while the benchmark ran")
        yield run, Job(run.setting, graph, run.configuration.entrant, run.configuration.keywords)


def _runs(suite: Suite, commands: Mapping[str, str], threads: int, local: bool) -> list[Planned]:
    configurations = configurations_named(suite.configurations, commands)
    threads = threads if suite.threads is None else suite.threads
    _check_limits(suite, threads)
    if local:
        for configuration in configurations:
            _check_runs_here(configuration, configuration.threads or threads)
    limits = float(suite.time_limit), suite.memory_limit and float(suite.memory_limit)
    namesakes = Counter(name for name, _ in {(case.name, case.origin) for case in suite.cases})
    runs = []
    for case, graph, senses in _readable(suite.cases):
        name = case.name if namesakes[case.name] == 1 else case.origin
        facts = fingerprint(graph), graph.n, graph.m
        for sense, seed, entry in product(senses, range(suite.seeds), configurations):
            cores = entry.threads or threads
            setting = Setting(suite.name, name, sense, entry.name, seed, cores, *limits)
            runs.append(Planned(setting, case, entry, *facts))
    if not runs:
        raise InputError(f"the suite {suite.name!r} has no graph, or no configuration")
    return runs


def _readable(cases: Sequence[Case]) -> Iterator[tuple[Case, Instance, Sequence[Sense]]]:
    for case in cases:
        try:
            graph = graph_of(case.source, case.reading)
            if case.senses:
                yield case, graph, case.senses
            elif graph.sense:
                yield case, graph, [graph.sense]
            else:
                raise InputError(f"{case.name} looks like distances: say --maximize or --minimize")
        except InputError as error:
            if not case.optional:
                raise
            _log.warning("skipped %s", printable(str(error), 300))


def _check_limits(suite: Suite, threads: int) -> None:
    Options(time_limit=suite.time_limit, threads=threads)
    if math.isinf(suite.time_limit):
        raise InputError("a benchmark needs a finite time limit")
    if not 1 <= suite.seeds <= MAX_SEEDS:
        raise InputError(f"the number of seeds must be from 1 to {MAX_SEEDS}, not {suite.seeds}")
    if suite.memory_limit is not None and not 0 < suite.memory_limit < math.inf:
        raise InputError(f"the memory limit must be positive GiB, not {suite.memory_limit}")


def _check_runs_here(configuration: Configuration, threads: int) -> None:
    if threads > available_cores():
        raise InputError(f"{threads} threads need as many cores, and there are {available_cores()}")
    if configuration.entrant == "peers":
        entrant_named("peers").prepare(configuration.keywords)
    if configuration.entrant == "command":
        program = configuration.keywords["words"][0]
        if not shutil.which(program):
            raise InputError(f"the command {configuration.name!r}: {program} is no executable")
