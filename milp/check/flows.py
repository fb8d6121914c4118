"""The rule `flows`: flows that must leave every small cluster (docs/certificate-flows.md)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require, within

ARC_LIMIT = 10**8
PACKING_LIMIT = 64
# Flows and arcs are unpacked about this many at a time.
CHUNK = 2**16


def most_mass(n: int) -> int:
    return 2**20 + 16 * n


class Flows(NamedTuple):
    """Flow f is taken `amounts[f]` times. Arc i is of flow `owner[i]`, and sends `units[i]`."""

    amounts: Ints
    owner: Ints
    edges: Ints
    units: Ints


def lower_bound(graph: Graph, proof: Arrays) -> int:
    scales = within(proof.read("scales", at_most=PACKING_LIMIT), 1, 2**62, "a scale")
    counts = within(proof.read("counts", len(scales)), 1, ARC_LIMIT + 1, "a number of flows")
    grain = int(within(_or_ones(proof, "grain", 1), 1, 2**52, "the grain")[0])
    cells = graph.total // grain
    require(cells <= most_mass(graph.n), "the grain is too fine")
    caps = within(_or_ones(proof, "caps", len(scales)), 1, cells + 1, "a cap")
    log = _Log(graph, proof, int(counts.sum()), cells)
    # Entry t is a bound on the weight of the edges that have more than t grains under them.
    cuts = np.zeros(cells, np.int64)
    for scale, count, cap in zip(scales.tolist(), counts.tolist(), caps.tolist(), strict=True):
        mass = np.minimum(graph.vertex_weights // grain, cap)
        gain, amount = _totals(graph, mass, scale, log.take(count))
        t = np.arange(max(0, min(cells, gain // amount + 1)))
        if gain > cap * amount:
            cuts[t] = np.maximum(cuts[t], -((t.clip(min=cap) * amount - gain) // scale))
    log.require_end()
    return graph.edge_bound() + grain * sum(_past_own_ends(graph, grain, cuts).tolist())


def _or_ones(proof: Arrays, name: str, length: int) -> Ints:
    return proof.read(name, length) if proof.length(name) else np.ones(length, np.int64)


def _past_own_ends(graph: Graph, grain: int, cuts: Ints) -> Ints:
    """Each cut, less the edges that are in it for their own ends' weight and so are paid for."""
    pi, paid = graph.vertex_weights, np.zeros(len(cuts) + 1, np.int64)
    last_cell = (pi[graph.tails] + pi[graph.heads] - 1) // grain
    np.add.at(paid, last_cell, np.maximum(graph.weights, 0))
    return np.maximum(cuts - paid[::-1].cumsum()[::-1][:-1], 0)


def _totals(graph: Graph, mass: Ints, scale: int, packing: Iterator[Flows]) -> tuple[int, int]:
    """Σ amount × the mass reached, less the load that is over scale × weight, and Σ amount."""
    load, reached, amount, largest = np.zeros(len(graph.weights), np.int64), 0, 0, 0.0
    for flows in packing:
        taken, units = flows.amounts[flows.owner], np.abs(flows.units)
        reach = _reach(graph, mass, flows)
        largest += (taken * (units + 1.0)).sum() + (flows.amounts * reach.astype(float)).sum()
        require(largest < 2**63 - 2**40, "the load is too large")
        np.add.at(load, flows.edges, taken * units)
        reached += int(flows.amounts @ reach)
        amount += int(flows.amounts.sum())
    capacity = np.maximum(graph.weights, 0)
    over = load // scale >= capacity
    return reached - int((load[over] - scale * capacity[over]).sum()), amount


def _reach(graph: Graph, mass: Ints, flows: Flows) -> Ints:
    """The mass that each flow reaches: its source's, and what the other vertices keep."""
    first_place = flows.owner * graph.n
    tails, heads = first_place + graph.tails[flows.edges], first_place + graph.heads[flows.edges]
    places, kept = _sums(np.append(tails, heads), np.append(-flows.units, flows.units))
    flow, vertex = np.divmod(places, graph.n)
    require(kept <= mass[vertex], "a vertex keeps more of a flow than its mass")
    source = np.flatnonzero(kept < 0)
    one_each = np.array_equal(flow[source], np.arange(len(flows.amounts)))
    require(one_each, "a flow does not have exactly one source")
    # The others keep just what the source sends.
    return mass[vertex[source]] - kept[source]


def _sums(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, and the sum of each one's values. Both are sorted as one number."""
    least = int(values.min())
    bits = (int(values.max()) - least).bit_length()
    both = np.sort(keys << bits | values - least)
    keys, values = both >> bits, (both & (1 << bits) - 1) + least
    last = np.append(np.flatnonzero(keys[1:] != keys[:-1]), len(keys) - 1)
    return keys[last], np.diff(values.cumsum()[last], prepend=0)


class _Log:
    """The proof's flows, unpacked in order and a few at a time."""

    def __init__(self, graph: Graph, proof: Arrays, count: int, cells: int) -> None:
        self._m, self._cells = len(graph.weights), cells
        self._amounts, self._sizes = (proof.array(name, count) for name in ("amounts", "sizes"))
        arcs = proof.length("flows")
        require(arcs <= ARC_LIMIT, "there are too many arcs")
        self._by_steps = proof.length("edge_steps") > 0
        self._edges = proof.array("edge_steps" if self._by_steps else "edges", arcs)
        self._units = proof.array("flows", arcs)
        # So many that a flow's number, a vertex and the units on an arc fit in one integer.
        self._most_flows = min(CHUNK, 2**60 // (graph.n * (cells + 1)))
        require(self._most_flows > 0, "the graph is too large for flows")
        self._flow = self._arc = 0

    def take(self, count: int) -> Iterator[Flows]:
        end = self._flow + count
        while self._flow < end:
            sizes = self._sizes[self._flow : min(end, self._flow + self._most_flows)]
            within(sizes, 1, self._m + 1, "a number of arcs")
            starts = np.flatnonzero(np.diff(sizes.cumsum() // CHUNK)) + 1
            for some in np.split(sizes, starts):
                yield self._next(some)

    def _next(self, sizes: Ints) -> Flows:
        flows = slice(self._flow, self._flow + len(sizes))
        arcs = slice(self._arc, self._arc + int(sizes.sum()))
        require(arcs.stop <= len(self._units), "the arcs do not fill their flows")
        self._flow, self._arc = flows.stop, arcs.stop
        owner, edges = np.repeat(np.arange(len(sizes)), sizes), self._edges[arcs]
        if self._by_steps:
            running = np.append(0, within(edges, 0, self._m, "an edge").cumsum())
            edges = running[1:] - running[sizes.cumsum() - sizes][owner]
        return Flows(
            within(self._amounts[flows], 1, 2**62, "an amount"),
            owner,
            within(edges, 0, self._m, "an edge"),
            within(self._units[arcs], -self._cells, self._cells + 1, "a flow"),
        )

    def require_end(self) -> None:
        require(self._arc == len(self._units), "the arcs do not fill their flows")
