"""Separation: the rows that a point z violates.

Shortest paths extend z from edges to all pairs. The families look for candidate cuts among those
distances, and lifting takes each back to the edges.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.subgraph import Subgraph
from milp.lp.brackets import Brackets, Transfers, blank_brackets, fill_brackets, transfers_of
from milp.lp.distances import (
    FAR,
    UNIT,
    Metric,
    blank_metric,
    blank_table,
    elimination_of,
    fill_distances,
    set_lengths,
)
from milp.lp.families import detours, stars, triples
from milp.lp.families.detours import find_detours
from milp.lp.families.stars import find_star
from milp.lp.families.triples import find_triple, find_wedges
from milp.lp.lifting import lift, note_rows
from milp.lp.rows import MAX_TERMS, Rows, blank_rows, first_rows, joined_rows
from milp.runtime.compiler import kernel
from milp.runtime.shorts import padded
from milp.runtime.threads import Workers

# A row must be violated by MARGIN plus a length penalty for each term. From cold the penalty starts
# high, since short rows are the ones that last.
MARGIN = 0.003
FIRST_PENALTY, PENALTY_DECAY = 0.3, 0.8
# The penalty ends at what makes this much on a row of n terms. A side needs fewer long rows.
COLD_PENALTY, WARM_PENALTY, SMALL_SET_PENALTY = 0.1, 0.8, 0.015
# How many of a witness's neighbours are tried in its place each round.
TRANSFER_CHOICES = 4
# The most terms that a round adds for each witness, per vertex and per edge.
TERMS_PER_VERTEX, TERMS_PER_EDGE = 12, 3
# A large set's table is dear to fill, so its rounds add more, up to this many terms in all.
LARGE_SIZE, LARGE_FACTOR, LARGE_TERMS = 240, 3, 6_000_000
# Arbitrary numbers, which are read from any of OFFSETS places on.
OFFSETS = 2**12
LOTS = np.random.default_rng(0).integers(1, FAR, 2 * OFFSETS, np.int16)


class Round(NamedTuple):
    """What one round looks for.

    Around each witness it visits the vertices in `order`, from a start of its own, until it has
    `quota` terms. The `lots` choose where stars begin.
    """

    wedges_only: bool
    margin: int
    penalty: int
    quota: int
    order: Ints
    lots: Ints
    number: int


class Workspace(NamedTuple):
    """One worker's arrays."""

    table: Ints
    brackets: Brackets
    ray: Ints
    gain: Ints
    candidates: Ints
    rows: Rows


class Separation:
    """The rounds of separation on one graph. `work` counts their steps."""

    def __init__(self, graph: Subgraph, workers: Workers) -> None:
        n, m = len(graph.degree), len(graph.weights)
        self._workers = workers
        self._metric, self._elimination = blank_metric(graph), elimination_of(graph)
        self._quota = int(TERMS_PER_VERTEX * n + TERMS_PER_EDGE * m)
        if n >= LARGE_SIZE:
            self._quota = max(self._quota, min(LARGE_FACTOR * self._quota, LARGE_TERMS // n))
        terms = -(-n // workers.count) * self._quota + MAX_TERMS
        self._spaces = [_workspace(n, terms) for _ in range(workers.count)]
        self._order = LOTS[:n].argsort(kind="stable")
        self._round = self.work = 0

    def extended(self, rows: Rows, z: Floats, cold: bool) -> Rows:
        """The rows, and new ones that z violates."""
        falling = FIRST_PENALTY * PENALTY_DECAY**self._round * cold
        lowest = min((COLD_PENALTY if cold else WARM_PENALTY) / len(self._order), SMALL_SET_PENALTY)
        penalty = math.ceil(UNIT * max(lowest, falling))
        first = cold and not self._round
        self._round += 1
        this = Round(
            first, int(UNIT * MARGIN), penalty, self._quota, self._order, LOTS, self._round
        )
        transfers = transfers_of(self._metric, TRANSFER_CHOICES * (not first), self._round)
        set_lengths(self._metric, z, penalty)
        self._workers.map(self._measure)
        seen = np.zeros(2 << (len(rows.least) + z.size).bit_length(), np.int32)
        note_rows(rows, seen)
        found = self._workers.map(partial(self._find, this, transfers, seen))
        self.work += 3 * self._metric.distance.size // 2 + 40 * sum(len(own.term) for own in found)
        return joined_rows([rows, *found])

    def _measure(self, worker: int, workers: int) -> None:
        fill_distances(self._metric, self._elimination, self._spaces[worker].table, worker, workers)

    def _find(
        self, this: Round, transfers: Transfers, seen: Ints, worker: int, workers: int
    ) -> Rows:
        space = self._spaces[worker]
        count = _find_rows(self._metric, transfers, this, seen, space, worker, workers)
        return first_rows(space.rows, count)


def _workspace(n: int, terms: int) -> Workspace:
    longest = stars.LONGEST + n * max(triples.LONGEST, detours.LONGEST)
    return Workspace(
        table=blank_table(n),
        brackets=blank_brackets(n),
        ray=np.empty(stars.MAX_RAYS, np.int64),
        gain=np.empty(padded(n), np.int16),
        candidates=np.empty(longest + triples.LONGEST, np.int64),
        rows=blank_rows(terms // 2, terms),
    )


@kernel
def _find_rows(
    metric: Metric,
    transfers: Transfers,
    this: Round,
    seen: Ints,
    space: Workspace,
    worker: int,
    workers: int,
) -> int:
    """Candidates are lifted at once, while their witness's distances are in the cache."""
    _, brackets, ray, gain, candidates, rows = space
    (low, high, _), n, count, allowed = brackets, len(this.order), 0, 0
    for k in range(worker, n, workers):
        fill_brackets(metric, transfers, k, brackets)
        allowed += this.quota
        opening = this.number * 7919 + k * 31
        for place in range(n):
            a = this.order[(opening + place) % n]
            if rows.start[count] >= allowed:
                break
            if a == k:
                continue
            if this.wedges_only:
                used = find_wedges(metric.edge_between, a, k, candidates)
            else:
                used = find_triple(low, high, a, k, this.margin, candidates)
                margin = this.margin + this.penalty
                used = find_detours(metric, low, a, k, margin, candidates, used)
                lots = this.lots[(opening + 61 * a) % OFFSETS :]
                used = find_star(low, high, a, k, lots, this.margin, ray, gain, candidates, used)
            count = lift(candidates, used, metric, transfers, seen, rows, count)
    return count
