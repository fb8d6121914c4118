"""`milp.certify`: solve, write the proof, and have the checker confirm it."""

import threading
from dataclasses import fields, replace
from typing import Any

import numpy as np

from milp.api.checking import check_certificate
from milp.api.solving import Watcher, chosen_sense, supervised_run, verified_result
from milp.core.errors import InputError, VerificationError
from milp.core.files import PathLike, check_writable, write_whole
from milp.core.options import Options
from milp.core.result import Result, relative_gap
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.io import load, load_tree
from milp.io.certificate import certificate_bytes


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
    from optimal it is at most.
    """
    settings = {f.name: keywords.pop(f.name, None) for f in fields(Options) if f.name != "certify"}
    options = Options(certify=True, **{k: v for k, v in settings.items() if v is not None})
    if options.method == "milp":
        raise InputError("an outside solver gives no proof to check: certify with method auto")
    instance = load(data, **keywords)
    given = None if tree is None else load_tree(tree, instance)
    if certificate is not None:
        check_writable(certificate)
    start = given.parent if given and _is_binary(given) else None
    run = supervised_run(instance, chosen_sense(instance, maximize), options, progress, stop, start)
    result, bound, proof = verified_result(instance, run)
    content = certificate_bytes(result, run.units, bound, *(proof() if proof else ("edges", {})))
    verdict = check_certificate(instance, content)
    if not verdict.valid:
        raise VerificationError(f"the checker refuses the proof: {verdict.reason}")
    if (verdict.bound, verdict.status) != (result.bound, result.status):
        raise VerificationError(f"the checker finds a bound of {verdict.bound}, not {result.bound}")
    if certificate is not None:
        write_whole(certificate, content)
    details = result.details | {"certificate_bytes": len(content)}
    if given is not None:
        cost = verified_cost(instance, given, binary=False)
        details |= {"given_cost": cost, "given_gap": relative_gap(cost, result.bound)}
    return replace(result, evidence="checked certificate", details=details)


def _is_binary(tree: Tree) -> bool:
    return bool((np.bincount(tree.parent[:-1])[tree.n :] == 2).all())
