"""The rules that a proof may name. Each gives a lower bound on the cost of every binary tree."""

from collections.abc import Callable

from milp.check import blocks, flows, parts, paths, recurrence, sets, spectral, triples, walks
from milp.check.common import Arrays, Graph, require

RULES: dict[str, Callable[[Graph, Arrays], int]] = {
    "blocks": blocks.lower_bound,
    "edges": lambda graph, _: graph.edge_bound(),
    "flows": flows.lower_bound,
    "parts": lambda graph, proof: parts.lower_bound(graph, proof, lower_bound),
    "path": paths.lower_bound,
    "recurrence": recurrence.lower_bound,
    "sets": sets.lower_bound,
    "spectral": spectral.lower_bound,
    "triples": triples.lower_bound,
    "walks": lambda graph, proof: walks.lower_bound(graph, proof, lower_bound),
}


def lower_bound(rule: str, graph: Graph, proof: Arrays) -> int:
    require(rule in RULES, "the rule is unknown")
    graph.require_small_costs()
    if rule not in ("edges", "parts"):
        require(graph.vertex_weights > 0, "its rule does not take a vertex of weight 0")
    return RULES[rule](graph, proof)
