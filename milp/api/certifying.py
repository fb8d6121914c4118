"""`milp.certify`: solve, write the proof, and have the checker confirm it."""

import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from milp.api.checking import check_certificate
from milp.api.solving import (
    POLL_SECONDS,
    Hooks,
    started_run,
    supervise,
    verified_result,
)
from milp.core.errors import VerificationError, WriteError
from milp.core.files import PathLike, check_distinct, check_writable, write_whole
from milp.core.options import split_keywords
from milp.core.progress import Progress, relative_gap
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.io import load, load_tree
from milp.io.certificate import certificate_bytes
from milp.results.result import Result
from milp.runtime.interrupts import raise_pending
from milp.runtime.run import Proof, Run
from milp.runtime.threads import in_background


def certify(
    data: Any,
    tree: Any = None,
    *,
    certificate: PathLike | None = None,
    maximize: bool | None = None,
    progress: Callable[[Progress], None] | None = None,
    stop: threading.Event | None = None,
    interim: Callable[[Result], None] | None = None,
    **keywords: Any,
) -> Result:
    """As `milp.solve`, with the bound proved by a checked certificate, saved if a path is given.

    With a `tree` from elsewhere, `details` also has its `given_cost`, and in `given_gap` how far
    from optimal it is at most. Setting `stop`, or Ctrl-C once the search has ended, gives the
    unchecked result at once, and no file.
    """
    options, reading = split_keywords(keywords, certify=True)
    instance = load(data, maximize=maximize, **reading)
    given = None if tree is None else load_tree(tree, instance)
    if certificate is not None:
        check_distinct(
            certificate, data, tree, options.start, options.checkpoint, *reading.values()
        )
        check_writable(certificate)
    run = started_run(instance, maximize, options, *filter(None, [given]))
    supervise(instance, run, Hooks(progress, stop, interim))
    result, bound, proof = verified_result(instance, run)
    if interim:
        interim(result)
    content = _unless_stopped(
        lambda: _checked(result, run, bound, proof), stop or threading.Event()
    )
    if content is None:
        return result
    if certificate is not None:
        try:
            write_whole(certificate, content)
        except WriteError as error:
            error.result = result
            raise
    details = result.details | {"certificate_bytes": len(content)}
    if given is not None:
        cost = verified_cost(instance, given, binary=False)
        # The bound is on binary trees, and another kind can be past it.
        past = cost > result.bound if result.sense == "maximize" else cost < result.bound
        details["given_cost"] = cost
        past &= not _is_binary(given)
        details["given_gap"] = None if past else relative_gap(cost, result.bound)
    return replace(result, evidence="checked certificate", details=details)


def _checked(result: Result, run: Run, bound: int, proof: Proof | None) -> bytes:
    content = certificate_bytes(result, run.units, bound, *(proof() if proof else ("edges", {})))
    verdict = check_certificate(result.instance, content)
    if not verdict.valid:
        raise VerificationError(f"the checker refuses the proof: {verdict.reason}")
    if (verdict.bound, verdict.status) != (result.bound, result.status):
        raise VerificationError(f"the checker finds a bound of {verdict.bound}, not {result.bound}")
    return content


def _unless_stopped(work: Callable[[], bytes], stop: threading.Event) -> bytes | None:
    """A check can take as long as the solve did, so a caller who stops does not wait for it."""
    if stop.is_set():
        return None
    with suppress(KeyboardInterrupt):
        checking = in_background(work)
        while not stop.is_set():
            if wait([checking], POLL_SECONDS).done:
                return checking.result()
            raise_pending()
    return None


def _is_binary(tree: Tree) -> bool:
    return bool((np.bincount(tree.parent[:-1])[tree.n :] == 2).all())
