"""What a long run has beside its method: a checkpoint, and a cluster."""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import WriteError
from milp.core.instance import Instance
from milp.io.certificate import question_of
from milp.runtime.checkpoint import Checkpoint
from milp.runtime.release import release
from milp.runtime.run import Run
from milp.runtime.threads import in_background

# Saves come as often as keeps them within this share of the time, between these many seconds.
SAVING_SHARE = 0.02
SOONEST, LATEST = 2.0, 30.0
TREE, BOUND = b"tree", b"bound"


@contextmanager
def equipped(instance: Instance, run: Run) -> Iterator[None]:
    """Give the run the checkpoint and the cluster that its options name, for the block."""
    with ExitStack() as stack:
        if run.options.scheduler is not None:
            from milp.runtime.cluster_pool import cluster_pool

            pool = cluster_pool(run.options.scheduler, run.options.threads)
            run.cluster = stack.enter_context(pool)
        if run.options.checkpoint is not None:
            run.checkpoint = Checkpoint(run.options.checkpoint, _identity(instance, run))
            _resume(run, run.checkpoint)
            stack.enter_context(_saving(run, run.checkpoint))
        yield
        if run.cluster:
            run.details["cluster_subproblems"] = run.cluster.solved


def _identity(instance: Instance, run: Run) -> dict[str, str]:
    fingerprints = question_of(instance).fingerprints()
    return {
        "another graph": fingerprints["fingerprint"],
        "other vertex weights": fingerprints["vertex_weights"],
        "other required clusters": fingerprints["required"],
        "the other sense": "minimize" if run.units.unit > 0 else "maximize",
    }


def _resume(run: Run, checkpoint: Checkpoint) -> None:
    """A bound is in integer units, which another release may choose otherwise."""
    if tree := checkpoint.get(TREE):
        run.offer_tree(np.frombuffer(tree, "<i8"))
    if saved := checkpoint.get(BOUND):
        written_by, bound, evidence = json.loads(saved)
        if written_by == release():
            run.raise_bound(bound, evidence=evidence)


@contextmanager
def _saving(run: Run, checkpoint: Checkpoint) -> Iterator[None]:
    """Save on a thread of its own, and once more at the end. A full disk does not end the run."""
    ended, first_bound = threading.Event(), run.bound

    def keep_saving() -> None:
        saved_tree: Ints | None = None
        pause, saved_bound, last, warned = SOONEST, first_bound, False, False
        while not last:
            last = ended.wait(pause)
            started = time.monotonic()
            parent, _, bound, evidence, _ = run.snapshot()
            if parent is not saved_tree:
                checkpoint.put({TREE: parent.astype("<i8").tobytes()})
            if bound > saved_bound:
                entry = [release(), bound, evidence]
                checkpoint.put({BOUND: json.dumps(entry).encode()})
            saved_tree, saved_bound = parent, bound
            try:
                checkpoint.save()
            except WriteError as error:
                if last or not warned:
                    logging.getLogger("milp").warning(str(error))
                warned = True
            pause = min(max(SOONEST, (time.monotonic() - started) / SAVING_SHARE), LATEST)

    saving = in_background(keep_saving)
    try:
        yield
    finally:
        ended.set()
        saving.result()
