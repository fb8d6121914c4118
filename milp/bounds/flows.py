"""The bound from spreading flows, for sparse graphs.

A tree costs Σ cut(t) over t, where cut(t) is the weight between its largest clusters that weigh at
most t. Flows packed for one t put a line under cut(t) for every t. Vertex weights are counted in
whole grains, as masses. docs/certificate-flows.md has the proof.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from milp.bounds.flow_packing import ENTRY, TALLY, VERTEX, VERTEX_WORK, Log, Network, pack
from milp.check.flows import ARC_LIMIT, CHUNK, most_mass
from milp.core.arrays import Floats, Ints
from milp.graphs.adjacency import adjacency
from milp.runtime.run import Run

SLICE_WORK = 5_000_000
CENTRES_PER_SLICE = 8192
FIRST_WORK_PER_EDGE = 200
# A sweep over the levels does this many times the work of the last.
GROWTH = 2.5
# Each sweep starts from empty edges, so the last gets at least this many times the one before.
LAST_SWEEP = 6
# A long sweep that adds less than this share to the bound is the last.
LEAST_GAIN = 0.002
LARGEST_STEP = 2.0
# Capacities are scaled to about this sum, so that integer amounts are fine enough.
TOTAL_CAPACITY = 2**50
# The grain is coarse enough for a vertex to have about this mass at most, on average.
MEAN_MASS = 256
# A line holds only from the heaviest source's mass on, so masses are capped at this share of t.
CAP_SHARE = 0.7


@dataclass(frozen=True)
class Packing:
    """cut(t) ≥ (gain − max(t, cap) × amount) / scale, as the logged flows show."""

    gain: int
    amount: int
    scale: int
    cap: int
    log: Log

    def cut(self, t: int) -> float:
        return (self.gain - t * self.amount) / self.scale


@dataclass
class Level:
    """What is kept between sweeps for one mass of a cluster."""

    size: int
    length: Floats | None = None
    best: Packing | None = None
    # How many times over the last packing filled the edges, for each unit of work.
    pace: float = 0.0


class FlowBound:
    """Packs flows into the positive edges. A negative edge is charged for all vertices."""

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
        total = problem.total_vertex_weight
        self._grain = -(-total // min(MEAN_MASS * n, most_mass(n)))
        self._mass = problem.vertex_weights // self._grain
        self._component = component
        largest = int(0.6 * np.bincount(component, self._mass).max())
        smallest = 2 * max(1, int(np.median(self._mass)))
        sizes = (largest >> k for k in reversed(range(largest.bit_length())))
        self._levels = [Level(size) for size in sizes if size >= smallest]
        self._trivial = problem.trivial_bound()
        self._cuts = np.zeros(total // self._grain, np.int64)
        # The trivial bound has an edge in cut(t) for every t below the weight of its own ends.
        ends = problem.vertex_weights[tails] + problem.vertex_weights[heads]
        paid = np.zeros(len(self._cuts) + 1, np.int64)
        np.add.at(paid, (ends - 1) // self._grain, self._weights)
        self._paid = paid[::-1].cumsum()[::-1][:-1]
        self._gain, self._work = 0, float(FIRST_WORK_PER_EDGE * len(self._edges))

    def raise_until(self, end: float) -> None:
        """Sweep over the levels with more and more work. The last sweep is sized to fit.

        A later call goes on from there.
        """
        run, work = self._run, self._work
        while self._levels and run.seconds < end and not run.over:
            started, before = run.seconds, self._gain
            done = self.sweep(work, end)
            self._work = max(self._work, GROWTH * done)
            if done > 10 * SLICE_WORK and self._gain < (1 + LEAST_GAIN) * before:
                return
            affordable = (end - run.seconds) * done / (run.seconds - started + 1e-6)
            work = GROWTH * done if LAST_SWEEP * GROWTH * done < affordable else affordable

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
        room = self._room(level, work) if self._run.options.certify else 0
        load, tallies = np.zeros(len(length), np.int64), np.zeros(1, TALLY)
        log = Log(np.empty(room, np.int64), *np.empty((3, room), np.int32))
        tally, done = tallies[0], 0
        step = LARGEST_STEP / max(1.0, level.pace * work) ** 0.5
        cap = min(int(CAP_SHARE * level.size), int(self._mass.max()))
        self._network.vertices["mass"] = mass = np.minimum(self._mass, cap)
        reach = np.bincount(self._component, mass)[self._component]
        # Centres are ends of random edges, since denser places need more flows.
        ends = self._network.graph.head[reach[self._network.graph.head] > level.size]
        while (
            len(ends)
            and done < work
            and not (tally["full"] or self._run.over or self._run.seconds >= end)
        ):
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
            self._keep(level, Packing(reached - overflow, amount, scale, cap, log))
        return done

    def _room(self, level: Level, work: float) -> int:
        """The level's part of the arcs that a certificate may hold. Large balls need more."""
        share = level.size**0.5 / sum(each.size**0.5 for each in self._levels)
        return int(min(ARC_LIMIT * share, work / VERTEX_WORK + 2 * len(self._mass)))

    def _keep(self, level: Level, packing: Packing) -> None:
        if level.best and level.best.cut(level.size) >= packing.cut(level.size):
            return
        level.best = packing
        packings = [level.best for level in self._levels if level.best]
        self._cuts[:] = 0
        for each in packings:
            t = np.arange(min(len(self._cuts), each.gain // each.amount + 1))
            line = -((t.clip(min=each.cap) * each.amount - each.gain) // each.scale)
            self._cuts[t] = np.maximum(self._cuts[t], line)
        self._gain = self._grain * int(np.maximum(self._cuts - self._paid, 0).sum())
        proof = partial(_proof, packings, self._edges, self._grain)
        self._run.raise_bound(
            self._trivial + self._gain, proof if self._run.options.certify else None
        )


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


def _proof(packings: list[Packing], edges: Ints, grain: int) -> tuple[str, dict[str, Ints]]:
    logs = [packing.log for packing in packings]
    steps, flows = np.empty((2, sum(len(log.edges) for log in logs)), np.int32)
    done = 0
    for log in logs:
        arcs = slice(done, done + len(log.edges))
        _write_by_steps(log, edges, steps[arcs], flows[arcs])
        done = arcs.stop
    return "flows", {
        "grain": np.array([grain]),
        "scales": np.array([packing.scale for packing in packings]),
        "caps": np.array([packing.cap for packing in packings]),
        "counts": np.array([len(log.amounts) for log in logs]),
        "amounts": np.concatenate([log.amounts for log in logs]),
        "sizes": np.concatenate([log.sizes for log in logs]),
        "edge_steps": steps,
        "flows": flows,
    }


def _write_by_steps(log: Log, edges: Ints, steps: Ints, flows: Ints) -> None:
    """Each flow's arcs by rising edge, as the steps from one to the next, which compress well."""
    ends = log.sizes.cumsum()
    starts = np.flatnonzero(np.diff(ends // CHUNK)) + 1
    for sizes, own_ends in zip(np.split(log.sizes, starts), np.split(ends, starts), strict=True):
        arcs = slice(own_ends[0] - sizes[0], own_ends[-1])
        owner = np.repeat(np.arange(len(sizes)), sizes)
        order = np.argsort(owner * len(edges) + log.edges[arcs])
        edge, first = edges[log.edges[arcs][order]], sizes.cumsum() - sizes
        steps[arcs], flows[arcs] = np.diff(edge, prepend=0), log.flows[arcs][order]
        steps[arcs][first] = edge[first]
