"""`milp.certify`: solve, write the proof, and have the checker confirm it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np

from milp.api.checking import check_certificate
from milp.api.solving import POLL_SECONDS, Watcher, supervised_run, verified_result
from milp.core.errors import VerificationError
from milp.core.files import PathLike, check_distinct, check_writable, write_whole
from milp.core.options import Options
from milp.core.progress import relative_gap
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.io import load, load_tree
from milp.io.certificate import certificate_bytes
from milp.io.sense import chosen_sense
from milp.results.result import Result
from milp.runtime.run import Proof, Run


def certify(
    data: Any,
    tree: Any = None,
    *,
    certificate: PathLike | None = None,
    maximize: bool | None = None,
    progress: Watcher | None = None,
    stop: threading.Event | None = None,
    **keywords: Any,
) -> Result:
    """As `milp.solve`, with the bound proved by a checked certificate, saved if a path is given.

    With a `tree` from elsewhere, `details` also has its `given_cost`, and in `given_gap` how far
    from optimal it is at most. Setting `stop` gives the unchecked result at once, and no file.
    """
    settings = {f.name: keywords.pop(f.name, None) for f in fields(Options) if f.name != "certify"}
    options = Options(certify=True, **{k: v for k, v in settings.items() if v is not None})
    instance = load(data, **keywords)
    given = None if tree is None else load_tree(tree, instance)
    if certificate is not None:
        check_distinct(certificate, data, tree)
        check_writable(certificate)
    start = given.parent if given and _is_binary(given) else None
    run = supervised_run(instance, chosen_sense(instance, maximize), options, progress, stop, start)
    result, bound, proof = verified_result(instance, run)
    content = _unless_stopped(lambda: _checked(result, run, bound, proof), stop)
    if content is None:
        return result
    if certificate is not None:
        write_whole(certificate, content)
    details = result.details | {"certificate_bytes": len(content)}
    if given is not None:
        cost = verified_cost(instance, given, binary=False)
        # The bound is on binary trees, and another kind can be past it.
        past = cost > result.bound if result.sense == "maximize" else cost < result.bound
        details["given_cost"] = cost
        details["given_gap"] = None if past and start is None else relative_gap(cost, result.bound)
    return replace(result, evidence="checked certificate", details=details)


def _checked(result: Result, run: Run, bound: int, proof: Proof | None) -> bytes:
    content = certificate_bytes(result, run.units, bound, *(proof() if proof else ("edges", {})))
    verdict = check_certificate(result.instance, content)
    if not verdict.valid:
        raise VerificationError(f"the checker refuses the proof: {verdict.reason}")
    if (verdict.bound, verdict.status) != (result.bound, result.status):
        raise VerificationError(f"the checker finds a bound of {verdict.bound}, not {result.bound}")
    return content


def _unless_stopped(work: Callable[[], bytes], stop: threading.Event | None) -> bytes | None:
    """A check can take as long as the solve did, so a caller who stops does not wait for it."""
    if stop is None:
        return work()
    outcome: Future[bytes] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as failure:
            outcome.set_exception(failure)

    if not stop.is_set():
        threading.Thread(target=attempt, daemon=True).start()
    while not stop.is_set():
        with suppress(TimeoutError):
            return outcome.result(POLL_SECONDS)
    return None


def _is_binary(tree: Tree) -> bool:
    return bool((np.bincount(tree.parent[:-1])[tree.n :] == 2).all())
