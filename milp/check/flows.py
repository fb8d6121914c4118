"""The rule `flows`: flows that must leave every small cluster (docs/certificate-flows.md)."""

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require, within

ARC_LIMIT = 2**23
PACKING_LIMIT = 64


def lower_bound(graph: Graph, proof: Arrays) -> int:
    n, weights = graph.n, graph.weights
    scales = within(proof["scales"], 1, 2**62, "a scale")
    counts = within(proof["counts"], 1, ARC_LIMIT + 1, "a number of flows")
    amounts = within(proof["amounts"], 1, 2**62, "an amount")
    sizes = within(proof["sizes"], 1, ARC_LIMIT + 1, "a number of arcs")
    edges = within(proof["edges"], 0, len(weights), "an edge")
    flows = within(proof["flows"], -n, n + 1, "a flow")
    require(len(scales) == len(counts) <= PACKING_LIMIT, "the packings do not match their scales")
    require(len(amounts) == len(sizes) == counts.sum(), "the flows do not fill their packings")
    require(len(edges) == len(flows) == sizes.sum() <= ARC_LIMIT, "arcs do not fill their flows")
    flow_start = np.concatenate([[0], np.cumsum(counts)])
    arc_start = np.concatenate([[0], np.cumsum(sizes)])[flow_start]
    cuts = np.zeros(n, np.int64)
    for packing, scale in enumerate(scales.tolist()):
        own, arcs = (slice(*start[packing : packing + 2]) for start in (flow_start, arc_start))
        owner = np.repeat(np.arange(counts[packing]), sizes[own])
        gain = _gain(graph, scale, amounts[own], owner, edges[arcs], flows[arcs])
        amount = sum(amounts[own].tolist())
        for_sizes = np.arange(2, max(2, min(n, gain // amount + 1)))
        if len(for_sizes):
            line = -((for_sizes * amount - gain) // scale)
            cuts[for_sizes] = np.maximum(cuts[for_sizes], line)
    return int(np.minimum(2 * weights, n * weights).sum()) + sum(cuts.tolist())


def _gain(graph: Graph, scale: int, amounts: Ints, owner: Ints, edges: Ints, flows: Ints) -> int:
    """Σ amount × vertices reached, less the load that is over scale × weight."""
    require(amounts[owner].astype(float) @ (np.abs(flows) + 1.0) < 2**62, "the load is too large")
    reached = _reached(graph, len(amounts), owner, edges, flows)
    load = np.zeros(len(graph.weights), np.int64)
    np.add.at(load, edges, amounts[owner] * np.abs(flows))
    capacity = np.maximum(graph.weights, 0)
    over = load // scale >= capacity
    return int(amounts @ reached) - int((load[over] - scale * capacity[over]).sum())


def _reached(graph: Graph, count: int, owner: Ints, edges: Ints, flows: Ints) -> Ints:
    """How many vertices each flow reaches: its source, and those that each keep one unit."""
    ends = np.concatenate([graph.tails[edges], graph.heads[edges]]) + np.tile(owner, 2) * graph.n
    places, place = np.unique(ends, return_inverse=True)
    kept = np.zeros(len(places), np.int64)
    np.add.at(kept, place, np.concatenate([-flows, flows]))
    require(kept <= 1, "a vertex keeps more than one unit of a flow")
    sources = np.bincount(places[kept < 0] // graph.n, minlength=count)
    require(sources == 1, "a flow does not have exactly one source")
    return 1 + np.bincount(places[kept > 0] // graph.n, minlength=count)
