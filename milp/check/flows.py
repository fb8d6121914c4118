"""The rule `flows`: flows that must leave every small cluster (docs/certificate-flows.md)."""

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require, within

ARC_LIMIT = 2**23
PACKING_LIMIT = 64


def lower_bound(graph: Graph, proof: Arrays) -> int:
    graph.require_unit_weights()
    n, weights = graph.n, graph.weights
    scales = within(proof.read("scales", at_most=PACKING_LIMIT), 1, 2**62, "a scale")
    counts = within(proof.read("counts", len(scales)), 1, ARC_LIMIT + 1, "a number of flows")
    require(counts.sum() <= ARC_LIMIT, "there are too many flows")
    amounts = within(proof.read("amounts", counts.sum()), 1, 2**62, "an amount")
    sizes = within(proof.read("sizes", len(amounts)), 1, ARC_LIMIT + 1, "a number of arcs")
    require(sizes.sum() <= ARC_LIMIT, "there are too many arcs")
    edges = within(proof.read("edges", sizes.sum()), 0, len(weights), "an edge")
    flows = within(proof.read("flows", len(edges)), -n, n + 1, "a flow")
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
    return graph.edge_bound() + sum(cuts.tolist())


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
