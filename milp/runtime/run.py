"""The state of one solve, shared by the threads that work on it."""

import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from milp.core.arrays import Ints
from milp.core.options import Options
from milp.core.problem import Problem, Units
from milp.core.progress import REAL_GAP, Evidence, Progress, StopReason
from milp.runtime import clock

if TYPE_CHECKING:
    from milp.runtime.checkpoint import Checkpoint
    from milp.runtime.cluster_pool import ClusterPool

# Called once at the end of a run: the name of a rule of the checker, and the arrays it reads.
Proof = Callable[[], tuple[str, dict[str, Ints]]]


class Run:
    """Methods offer trees and raise the bound here, in the problem's integer units, until `over`.

    There is a tree and a valid bound from the start, so a run can be cut short at any moment.
    """

    def __init__(self, problem: Problem, units: Units, options: Options) -> None:
        self.problem = problem
        self.units = units
        self.options = options
        self.method = options.method
        self.details: dict[str, Any] = {}
        self.stop_reason: StopReason | None = None
        self.checkpoint: Checkpoint | None = None
        self.cluster: ClusterPool | None = None
        # Which part of the user's problem this is, and of that part, for the checkpoint.
        self.part: tuple[int, ...] = ()
        # Kernels cannot read Python objects, so they poll this.
        self.halt = np.zeros(1, np.uint8)
        # How long the method needs, once the run is over, to hand in what it has found.
        self.closing_seconds = 0.0
        self._started = clock.now()
        self._lock = threading.Lock()
        self.parent = problem.first_tree()
        self.cost = problem.cost(self.parent)
        self.bound = problem.trivial_bound()
        self.evidence: Evidence = "exact arithmetic"
        self.proof: Proof | None = None
        self.history: list[Progress] = []
        self._record()

    @property
    def seconds(self) -> float:
        return clock.now() - self._started

    @property
    def seconds_left(self) -> float:
        return self.options.time_limit - self.seconds

    @property
    def target(self) -> int:
        """The least bound that ends the run, given the best tree so far."""
        gap = max(self.options.gap, REAL_GAP / 10 if self.units.error else 0)
        return self.cost - max(0, math.floor(gap * abs(self.cost) - 2 * self.units.error))

    @property
    def over(self) -> bool:
        if self.stop_reason is None and self.seconds_left <= 0:
            self.stop("time_limit")
        return self.stop_reason is not None

    def stop(self, reason: StopReason) -> None:
        # A thread that skips work because the run is over must find the kernels halted too.
        self.halt[0] = 1
        self.stop_reason = self.stop_reason or reason

    def offer_tree(self, parent: Ints, cost: int | None = None) -> None:
        """Keep the tree if it is the best so far. A stated cost is verified when the run ends."""
        if cost is None:
            cost = self.problem.cost(parent)
        with self._lock:
            if cost < self.cost:
                self.parent, self.cost = parent.astype(np.int64), int(cost)
                self._record()

    def raise_bound(
        self, bound: int, proof: Proof | None = None, evidence: Evidence = "exact arithmetic"
    ) -> None:
        """Keep the bound if it is the best so far. When certifying, only proofs count."""
        with self._lock:
            if bound > self.bound and (proof or not self.options.certify):
                self.bound, self.proof, self.evidence = int(bound), proof, evidence
                self._record()

    def snapshot(self) -> tuple[Ints, int, int, Evidence, Proof | None]:
        """Tree, cost, bound, evidence and proof as of one moment, while threads may still work."""
        with self._lock:
            return self.parent, self.cost, self.bound, self.evidence, self.proof

    def _record(self) -> None:
        cost, bound = self.units.to_user(self.cost), self.units.bound_to_user(self.bound)
        point = Progress(self.seconds, cost, bound)
        # Points within 1% of each other in time merge, which keeps the history short.
        if len(self.history) > 1 and point.seconds < 1.01 * self.history[-2].seconds:
            self.history[-1] = point
        else:
            self.history.append(point)
        if self.bound >= self.target:
            self.stop("gap")
