"""`milp.solve`: run a method under supervision, and verify what it returns."""

import threading
from collections.abc import Callable
from typing import Any

from milp.check.verdict import near_enough
from milp.core.arrays import Ints
from milp.core.errors import VerificationError
from milp.core.instance import Instance, Sense
from milp.core.options import DEFAULT_TIME_LIMIT, Options, available_cores
from milp.core.problem import integer_problem
from milp.core.progress import REAL_GAP, Progress, StopReason, relative_gap
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.io import load
from milp.io.sense import chosen_sense
from milp.methods import method_named
from milp.results.result import Result
from milp.runtime.run import Proof, Run
from milp.theory.cross_check import cross_check

POLL_SECONDS = 0.05
# How long a method may take to wind up once the run is over.
GRACE_SECONDS = 1.0

Watcher = Callable[[Progress], None]


def solve(
    data: Any,
    *,
    maximize: bool | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    gap: float = 0.0,
    threads: int | None = None,
    seed: int = 0,
    method: str = "auto",
    solver: str | None = None,
    model: str | None = None,
    warm_start: bool = True,
    progress: Watcher | None = None,
    stop: threading.Event | None = None,
    **reading: Any,
) -> Result:
    """The best tree found for a graph, a matrix, a frame, a path or a built-in name.

    `progress` is called on the caller's thread whenever the cost or the bound has moved. Setting
    `stop`, or Ctrl-C, ends the run with the best tree so far. Other keywords go to `milp.load`.
    """
    threads = available_cores() if threads is None else threads
    options = Options(time_limit, gap, threads, seed, method, solver, model, warm_start)
    instance = load(data, **reading)
    run = supervised_run(instance, chosen_sense(instance, maximize), options, progress, stop)
    return verified_result(instance, run)[0]


def supervised_run(
    instance: Instance,
    sense: Sense,
    options: Options,
    progress: Watcher | None = None,
    stop: threading.Event | None = None,
    start: Ints | None = None,
) -> Run:
    """The method works in a thread, so that this one can always answer the clock and Ctrl-C."""
    method = method_named(options.method)
    run = Run(*integer_problem(instance, sense), options)
    if start is not None:
        run.offer_tree(start)
    failures: list[BaseException] = []
    finished = threading.Event()

    def work() -> None:
        try:
            method(run)
        except MemoryError:
            run.stop("memory_limit")
        except BaseException as failure:
            failures.append(failure)
        finally:
            finished.set()

    threading.Thread(target=work, daemon=True).start()
    try:
        _watch(run, finished, progress, stop)
    except KeyboardInterrupt:
        run.stop("interrupted")
    finally:
        run.stop("finished")
        finished.wait(GRACE_SECONDS)
    if failures:
        raise failures[0]
    return run


def _watch(
    run: Run, finished: threading.Event, progress: Watcher | None, stop: threading.Event | None
) -> None:
    shown = None
    while True:
        ended = finished.wait(POLL_SECONDS) or run.over
        if progress and run.history[-1] is not shown:
            shown = run.history[-1]
            progress(shown)
        if ended:
            return
        if stop and stop.is_set():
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
    gap = relative_gap(cost, bound)
    if instance.decimals is not None:
        optimal = integer_bound == claimed_cost and not run.units.error
    else:
        near, closed = gap is not None and gap <= REAL_GAP, integer_bound == claimed_cost
        optimal = near and near_enough(instance.weights, run.units.unit, closed)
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
