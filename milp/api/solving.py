"""`milp.solve`: run a method under supervision, and verify what it returns."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from milp.api.long_runs import equipped
from milp.check.units import counts_as_optimal
from milp.core.builder import made_binary
from milp.core.errors import InputError, VerificationError
from milp.core.files import check_distinct, write_whole
from milp.core.instance import Instance
from milp.core.options import SWITCH, Options, check_value, split_keywords
from milp.core.problem import integer_problem
from milp.core.progress import Progress, StopReason, relative_gap
from milp.core.tree import Tree
from milp.core.verify import require_clusters, verified_cost
from milp.io import load, load_tree
from milp.io.sense import chosen_sense
from milp.methods import method_named
from milp.mip.backends import check_parameters
from milp.results.result import Result
from milp.runtime.interrupts import raise_pending
from milp.runtime.run import Proof, Run
from milp.runtime.threads import in_background
from milp.theory.cross_check import cross_check

POLL_SECONDS = 0.05
# How long a method may take to wind up once the run is over.
GRACE_SECONDS = 1.0
# The most of a run's time that goes into its interim results.
INTERIM_SHARE = 0.05


@dataclass(frozen=True)
class Hooks:
    """The caller's hold on a run: see `solve`."""

    progress: Callable[[Progress], None] | None = None
    stop: threading.Event | None = None
    interim: Callable[[Result], None] | None = None

    def __post_init__(self) -> None:
        if not all(hook is None or callable(hook) for hook in (self.progress, self.interim)):
            raise InputError("progress and interim must be functions")
        if self.stop is not None and not hasattr(self.stop, "is_set"):
            raise InputError(f"stop must be a threading.Event, not {self.stop!r:.60}")


def solve(
    data: Any,
    *,
    maximize: bool | None = None,
    progress: Callable[[Progress], None] | None = None,
    stop: threading.Event | None = None,
    interim: Callable[[Result], None] | None = None,
    **keywords: Any,
) -> Result:
    """The best tree found for a graph, a matrix, a frame, a path or a built-in name.

    The keywords are the flags of `hcmilp solve`, such as `time_limit`, `gap`, `threads`, `start`
    and `solver`, and those of `milp.load`. Setting `stop`, or Ctrl-C, ends the run with the best
    tree so far. When the cost or the bound has moved, `progress` gets both, and `interim` now and
    then gets a whole verified result. They are called on the caller's thread.
    """
    options, reading = split_keywords(keywords)
    instance = load(data, maximize=maximize, **reading)
    check_parameters(options)
    run = started_run(instance, maximize, options)
    if options.log is not None:
        check_distinct(options.log, data, options.start, options.checkpoint, *reading.values())
        write_whole(options.log, "")
    supervise(instance, run, Hooks(progress, stop, interim))
    return verified_result(instance, run)[0]


def started_run(instance: Instance, maximize: bool | None, options: Options, *given: Tree) -> Run:
    """A run that no method has worked on yet, with the best of the trees that the user gave."""
    if maximize is not None:
        check_value("maximize", maximize, SWITCH)
    start = [] if options.start is None else [load_tree(options.start, instance)]
    # Importing the method takes most of a second, which a short time limit must not pay.
    method_named(options.method)
    run = Run(*integer_problem(instance, chosen_sense(instance, maximize)), options)
    for tree in (*start, *given):
        require_clusters(instance, tree)
        run.offer_tree(made_binary(tree.parent, tree.n))
    # With distances or negative weights, a node of many children can beat every binary tree.
    for tree in start:
        if len(tree.parent) != len(run.parent) and run.problem.cost(tree.parent) < run.cost:
            logging.getLogger("milp").warning("the start is not binary, so the answer may be worse")
    return run


def supervise(instance: Instance, run: Run, hooks: Hooks) -> None:
    """The method works in a thread, so that this one can always answer the clock and Ctrl-C."""
    with equipped(instance, run):
        working = in_background(partial(_work, run, method_named(run.options.method)))
        try:
            _watch(instance, run, working, hooks)
        except KeyboardInterrupt:
            run.stop("interrupted")
        finally:
            if working.done() and isinstance(working.exception(), MemoryError):
                run.stop("memory_limit")
            run.stop("finished")
            wait([working], GRACE_SECONDS + run.closing_seconds)
    if working.done():
        with suppress(MemoryError):
            working.result()


def _work(run: Run, method: Callable[[Run], None]) -> None:
    if run.problem.required is None and run.problem.vertex_weights.all():
        method(run)
    else:
        from milp.parts.required import solve_required

        solve_required(run, method)


def _watch(instance: Instance, run: Run, working: Future[None], hooks: Hooks) -> None:
    shown = saved = None
    next_interim = 0.0
    while True:
        ended = wait([working], POLL_SECONDS).done or run.over
        latest, now = run.history[-1], time.monotonic()
        if hooks.interim and latest is not saved and now >= next_interim and not ended:
            hooks.interim(verified_result(instance, run)[0])
            saved, next_interim = latest, now + (time.monotonic() - now) / INTERIM_SHARE
        if hooks.progress and latest is not shown:
            shown = latest
            hooks.progress(shown)
        if ended:
            return
        raise_pending()
        if hooks.stop and hooks.stop.is_set():
            run.stop("interrupted")


def verified_result(instance: Instance, run: Run) -> tuple[Result, int, Proof | None]:
    """The run's answer with its cost recomputed from the instance, its integer bound, its proof."""
    parent, claimed_cost, integer_bound, evidence, proof = run.snapshot()
    seconds = run.seconds
    tree = Tree(instance.names, parent)
    cost = verified_cost(instance, tree)
    bound = run.units.bound_to_user(integer_bound)
    allowance = abs(float(run.units.unit)) * run.units.error * 2
    if abs(cost - run.units.to_user(claimed_cost)) > allowance:
        raise VerificationError(
            f"the method claimed a cost of {run.units.to_user(claimed_cost)}, but its tree "
            f"costs {cost}"
        )
    if integer_bound > claimed_cost:
        raise VerificationError(f"the bound {bound} is past the verified cost {cost}")
    gap, closed = relative_gap(cost, bound), integer_bound == claimed_cost
    optimal = counts_as_optimal(
        instance.weights, instance.vertex_weights, run.units.steps, gap, closed
    )
    result = Result(
        instance=instance,
        tree=tree,
        sense="minimize" if run.units.unit > 0 else "maximize",
        cost=cost,
        bound=bound,
        status="optimal" if optimal else "feasible",
        stop_reason=_stop_reason(run, optimal),
        evidence=evidence,
        method=run.method,
        seconds=seconds,
        history=tuple(run.history),
        details=dict(run.details),
    )
    cross_check(result)
    return result, integer_bound, proof


def _stop_reason(run: Run, optimal: bool) -> StopReason:
    if optimal:
        return "proved"
    if run.stop_reason == "gap" and not run.options.gap:
        return "precision"
    return run.stop_reason or "finished"
