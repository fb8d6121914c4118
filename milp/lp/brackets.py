"""For one witness k, "a and b join before k does" is bracketed from both sides.

It is at least `low[a, b]` = 1 − d(a, b; k), and at most `high[a, b]` = d(a, k; b) + d(k, b; a) − 1.

Witness transfer tightens each of those distances. If k is under the ancestor of i and j, and c is
not, then i and j are under that of c and k. So d(i, j; k) may be replaced by d(i, j; c) +
d(c, k; i), or by the same with j in place of the last i. Here c is a neighbour of k.
"""

from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.lp.distances import FAR, UNIT, Metric
from milp.runtime.compiler import helper
from milp.runtime.shorts import WIDTH, lesser, load, minus, padded, plus, store, transpose
from milp.runtime.vectors import aligned


class Transfers(NamedTuple):
    """The neighbours `vertex[k, :choices[k]]` may stand in for k, by the edges in `edge`."""

    choices: Ints
    vertex: Ints
    edge: Ints


class Brackets(NamedTuple):
    """`to_witness[b, a]` is d(a, k; b), from which `high` is made."""

    low: Ints
    high: Ints
    to_witness: Ints


def transfers_of(metric: Metric, most: int, turn: int) -> Transfers:
    """The neighbours take turns where there are more than `most`."""
    degree = np.diff(metric.first)
    own = (turn * most + np.arange(most)) % np.maximum(degree, 1)[:, None]
    arcs = np.minimum(metric.first[:-1, None] + own, len(metric.head) - 1)
    return Transfers(np.minimum(degree, most), metric.head[arcs], metric.edge[arcs])


def blank_brackets(n: int) -> Brackets:
    squares = aligned((3, padded(n), padded(n)), np.int16)
    squares.fill(FAR)
    return Brackets(*squares)


@helper
def fill_brackets(metric: Metric, transfers: Transfers, k: int, brackets: Brackets) -> None:
    (low, high, to_witness), distance, across = brackets, metric.distance, metric.across
    n, width = len(transfers.choices), len(low)
    # For now `high` holds the plain d(a, k; b), whose rows lie far apart in the table.
    for b in range(n):
        for a in range(0, width, WIDTH):
            store(high, (b, a), load(distance, (b, k, a)))
            store(to_witness, (b, a), load(high, (b, a)))
    for b in range(n):
        for choice in range(transfers.choices[b]):
            c, e = transfers.vertex[b, choice], transfers.edge[b, choice]
            hop_under_k = across[e, k]
            for a in range(0, width, WIDTH):
                by_c = plus(load(high, (c, a)), lesser(load(across, (e, a)), hop_under_k))
                store(to_witness, (b, a), lesser(load(to_witness, (b, a)), by_c))
    for a in range(0, width, WIDTH):
        store(to_witness, (k, a), FAR)
    for a in range(0, width, WIDTH):
        for b in range(0, width, WIDTH):
            transpose(high, (a, b), to_witness, (b, a))
    for a in range(n):
        for b in range(0, width, WIDTH):
            store(high, (a, b), minus(plus(load(high, (a, b)), load(to_witness, (a, b))), UNIT))
            store(low, (a, b), load(distance, (k, a, b)))
        for choice in range(transfers.choices[k]):
            c, e = transfers.vertex[k, choice], transfers.edge[k, choice]
            hop_under_a = across[e, a]
            for b in range(0, width, WIDTH):
                by_c = plus(load(distance, (c, a, b)), lesser(load(across, (e, b)), hop_under_a))
                store(low, (a, b), lesser(load(low, (a, b)), by_c))
        for b in range(0, width, WIDTH):
            store(low, (a, b), minus(UNIT, load(low, (a, b))))
        low[a, a], low[a, k], high[a, a] = -UNIT, -UNIT, FAR
