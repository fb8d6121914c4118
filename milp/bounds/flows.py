"""The bound from spreading flows, for sparse graphs.

A tree costs Σ cut(t) over t, where cut(t) is the weight between its largest clusters of at most t
leaves. Flows packed for one t put a line under cut(t) for every t. docs/certificate-flows.md has
the proof.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from milp.bounds.flow_packing import ENTRY, TALLY, VERTEX, Log, Network, pack
from milp.check.flows import ARC_LIMIT
from milp.core.arrays import Floats, Ints
from milp.graphs.adjacency import adjacency
from milp.runtime.run import Run

SLICE_WORK = 5_000_000
CENTRES_PER_SLICE = 8192
FIRST_WORK_PER_EDGE = 200
# A sweep over the levels does this many times the work of the last.
GROWTH = 2.5
# A long sweep that adds less than this share to the bound is the last.
LEAST_GAIN = 0.002
LARGEST_STEP = 2.0
# Capacities are scaled to about this sum, so that integer amounts are fine enough.
TOTAL_CAPACITY = 2**50


@dataclass(frozen=True)
class Packing:
    """cut(t) ≥ (gain − t × amount) / scale, as the logged flows show."""

    gain: int
    amount: int
    scale: int
    log: Log

    def cut(self, t: int) -> float:
        return (self.gain - t * self.amount) / self.scale


@dataclass
class Level:
    """What is kept between sweeps for one cluster size."""

    size: int
    length: Floats | None = None
    best: Packing | None = None
    # How many times over the last packing filled the edges, for each unit of work.
    pace: float = 0.0


class FlowBound:
    """Packs flows into the positive edges. A negative edge is charged at n leaves."""

    def __init__(self, run: Run) -> None:
        problem, n = run.problem, run.problem.n
        self._run, self._rng = run, np.random.default_rng(run.options.seed)
        self._edges = np.flatnonzero(problem.weights > 0)
        tails, heads = problem.tails[self._edges], problem.heads[self._edges]
        self._weights = problem.weights[self._edges]
        self._unit = max(1, TOTAL_CAPACITY // int(self._weights.sum()))
        vertices = np.zeros(n, VERTEX)
        vertices["distance"] = np.inf
        self._network = Network(
            adjacency(n, tails, heads, np.arange(len(tails))),
            self._weights * self._unit,
            vertices,
            np.empty(2 * len(tails) + 1, ENTRY),
            np.empty(n, np.uint32),
        )
        matrix = coo_array((self._weights, (tails, heads)), shape=(n, n))
        component = connected_components(matrix, directed=False)[1]
        self._reach = np.bincount(component)[component]
        largest = int(0.6 * self._reach.max())
        self._levels = [Level(largest >> k) for k in reversed(range(largest.bit_length() - 1))]
        self._trivial = problem.trivial_bound()
        self._cuts = np.zeros(n, np.int64)

    def raise_until(self, end: float) -> None:
        """Sweep over the levels with more and more work. The last sweep is sized to fit."""
        run, work = self._run, float(FIRST_WORK_PER_EDGE * len(self._edges))
        while self._levels and run.seconds < end and not run.over:
            started, before = run.seconds, int(self._cuts.sum())
            done = self.sweep(work, end)
            if done > 10 * SLICE_WORK and self._cuts.sum() < (1 + LEAST_GAIN) * before:
                return
            affordable = (end - run.seconds) * done / (run.seconds - started + 1e-6)
            work = GROWTH * done if 2 * GROWTH * done < affordable else affordable

    def sweep(self, work: float, end: float) -> int:
        """Levels that add more to the bound get more of the work, and of the time left."""
        sizes = np.array([level.size for level in self._levels], np.int64)
        shares = np.sqrt(sizes * (self._cuts[sizes] + 1.0))
        shares /= shares.sum()
        length, done = np.full(len(self._edges), 0.5, np.float32), 0
        for index, level in enumerate(self._levels):
            # A level's first lengths are those of the level below.
            length = level.length = length.copy() if level.length is None else level.length
            seconds = (end - self._run.seconds) * shares[index] / shares[index:].sum()
            done += self._pack(level, length, shares[index] * work, self._run.seconds + seconds)
        return done

    def _pack(self, level: Level, length: Floats, work: float, end: float) -> int:
        room = self._room(level) if self._run.options.certify else 0
        load, tallies = np.zeros(len(length), np.int64), np.zeros(1, TALLY)
        log = Log(np.empty(room, np.int64), *np.empty((3, room), np.int32))
        tally, done = tallies[0], 0
        step = LARGEST_STEP / max(1.0, level.pace * work) ** 0.5
        # Centres are ends of random edges, since denser places need more flows.
        ends = self._network.graph.head[self._reach[self._network.graph.head] > level.size]
        while done < work and not (tally["full"] or self._run.over or self._run.seconds >= end):
            centres = self._rng.choice(ends, CENTRES_PER_SLICE)
            tally["radius"], budget = 1.0, int(min(work - done, SLICE_WORK))
            done += pack(
                self._network, level.size, centres, step, length, load, tallies, log, budget
            )
            np.clip(length / float(tally["radius"]), 0.03 / level.size, 1.5, out=length)
        if tally["flows"]:
            reached, amount = int(tally["reached"]), int(tally["amount"])
            scale, overflow = _best_scale(load, self._weights, reached - level.size * amount)
            level.pace = scale / self._unit / (GROWTH * done if tally["full"] else done)
            counts = (tally["flows"], tally["flows"], tally["arcs"], tally["arcs"])
            log = Log(*(part[:count].copy() for part, count in zip(log, counts, strict=True)))
            self._keep(level, Packing(reached - overflow, amount, scale, log))
        return done

    def _room(self, level: Level) -> int:
        """The level's part of the arcs that a certificate may hold. Large balls need more."""
        return int(ARC_LIMIT * level.size**0.25 / sum(each.size**0.25 for each in self._levels))

    def _keep(self, level: Level, packing: Packing) -> None:
        if level.best and level.best.cut(level.size) >= packing.cut(level.size):
            return
        level.best = packing
        packings = [level.best for level in self._levels if level.best]
        self._cuts[2:] = 0
        for each in packings:
            sizes = np.arange(2, min(len(self._cuts), each.gain // each.amount + 1))
            line = -((sizes * each.amount - each.gain) // each.scale)
            self._cuts[sizes] = np.maximum(self._cuts[sizes], line)
        proof = partial(_proof, packings, self._edges) if self._run.options.certify else None
        self._run.raise_bound(self._trivial + int(self._cuts[2:].sum()), proof)


def _best_scale(load: Ints, weights: Ints, gain: int) -> tuple[int, int]:
    """The scale at which (gain − overflow) / scale is largest, and that overflow.

    It is where the edges that overflow carry just as much load as the gain.
    """
    loaded = np.flatnonzero(load)
    load, weights = load[loaded], weights[loaded]
    order = np.argsort(-load / weights)
    edge = order[np.searchsorted(np.cumsum(load[order])[:-1], gain)]
    scale = max(1, int(load[edge] // weights[edge]))
    over = load // scale >= weights
    return scale, int((load[over] - scale * weights[over]).sum())


def _proof(packings: list[Packing], edges: Ints) -> tuple[str, dict[str, Ints]]:
    logs = [packing.log for packing in packings]
    arrays = dict(zip(Log._fields, map(np.concatenate, zip(*logs, strict=True)), strict=True))
    arrays["edges"] = edges[arrays["edges"]]
    arrays["scales"] = np.array([packing.scale for packing in packings])
    arrays["counts"] = np.array([len(log.amounts) for log in logs])
    return "flows", arrays
