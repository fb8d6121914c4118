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
from typing import Any, NamedTuple

from milp.bench.configurations import Configuration, configurations_named, mode_of
from milp.bench.runs import Answer, Job, Record, Setting, fingerprint
from milp.bench.solvers import solver_named
from milp.bench.sources import graph_of
from milp.bench.suites import Case, Suite
from milp.core.errors import InputError
from milp.core.instance import Sense
from milp.core.options import Options, available_cores
from milp.io.sense import chosen_sense
from milp.io.source import blaming
from milp.mip.backends import check_parameters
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
            case, graph = run.case, graph_of(run.case.source, _options(run.case))
            if fingerprint(graph) != run.fingerprint:
                raise InputError(f"{case.source} changed while the benchmark ran")
        yield run, Job(run.setting, graph, run.configuration.solver, run.configuration.keywords)


class _Problem(NamedTuple):
    """A case in one sense, and what planning needs to know of its graph."""

    case: Case
    sense: Sense
    fingerprint: str
    n: int
    m: int
    has_features: bool


def _runs(suite: Suite, commands: Mapping[str, str], threads: int, local: bool) -> list[Planned]:
    threads = threads if suite.threads is None else suite.threads
    _check_limits(suite, threads)
    problems = list(_readable(suite.cases))
    features = all(problem.has_features for problem in problems)
    configurations = configurations_named(suite.configurations, commands, features)
    if local:
        for configuration in configurations:
            _check_runs_here(configuration, configuration.threads or threads)
    limits = float(suite.time_limit), suite.memory_limit and float(suite.memory_limit)
    names = {(case.name + case.variant, case.origin) for case in suite.cases}
    namesakes = Counter(name for name, _ in names)
    runs = []
    for problem, seed, entry in product(problems, range(suite.seeds), configurations):
        case, cores = problem.case, entry.threads or threads
        name = case.name + case.variant
        name = name if namesakes[name] == 1 else case.origin
        setting = Setting(suite.name, name, problem.sense, entry.name, seed, cores, *limits)
        runs.append(Planned(setting, case, entry, problem.fingerprint, problem.n, problem.m))
    if not runs:
        raise InputError(f"the suite {suite.name!r} has no graph, or no configuration")
    return runs


def _readable(cases: Sequence[Case]) -> Iterator[_Problem]:
    for case in cases:
        try:
            yield from map(_problem, [case._replace(senses=(s,)) for s in case.senses] or [case])
        except InputError as error:
            if not case.optional:
                raise
            _log.warning("skipped %s", printable(str(error), 300))


def _problem(case: Case) -> _Problem:
    graph = graph_of(case.source, _options(case))
    with blaming(case.name):
        sense = chosen_sense(graph, _options(case).get("maximize"))
    return _Problem(case, sense, fingerprint(graph), graph.n, graph.m, graph.points is not None)


def _options(case: Case) -> dict[str, Any]:
    """The reader is told the sense, since which neighbours are the nearest depends on it."""
    sense = {"maximize": case.senses == ("maximize",)} if case.senses else {}
    return case.reading | case.own | sense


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
    if mode_of(configuration.keywords):
        check_parameters(Options(**configuration.keywords))
    if configuration.solver == "peers":
        solver_named("peers").prepare(configuration.keywords)
    if configuration.solver == "command":
        program = configuration.keywords["words"][0]
        if not shutil.which(program):
            raise InputError(f"the command {configuration.name!r}: {program} is no executable")
