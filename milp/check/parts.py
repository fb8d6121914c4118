"""The rule `parts`: bounds on independent parts of a graph add up (docs/certificate-parts.md)."""

from collections.abc import Callable

import numpy as np

from milp.check import trees
from milp.check.common import Array, Arrays, Graph, Ints, Sliceable, require, within

MAX_NAME, MAX_DEPTH = 32, 4


def lower_bound(graph: Graph, proof: Arrays, by_rule: Callable[[str, Graph, Arrays], int]) -> int:
    depth = proof.depth if isinstance(proof, _PartArrays) else 0
    require(depth < MAX_DEPTH, "the parts are nested too deeply")
    flat, group, group_weight = _contracted(graph)
    names = proof.read("rules", at_most=MAX_NAME * flat.n)
    rules = bytes(within(names, 32, 127, "a rule's name").astype(np.uint8)).decode().split()
    part = within(proof.read("part", flat.n), -1, len(rules), "a part")
    require(flat.vertex_weights[part >= 0] > 0, "a part has a vertex of weight 0")

    edge_part = np.where(part[flat.tails] == part[flat.heads], part[flat.tails], -1)
    bound = int(flat.edge_costs(group_weight[group[flat.tails]])[edge_part < 0].sum())
    position, offsets = np.empty(flat.n, np.int64), _Offsets(proof, len(rules))
    members_of, edges_of = _members(part, len(rules)), _members(edge_part, len(rules))
    for number, (rule, members, edges) in enumerate(zip(rules, members_of, edges_of, strict=True)):
        require(len(members) >= 2, "a part has fewer than two vertices")
        position[members] = np.arange(len(members))
        ends = position[flat.tails[edges]], position[flat.heads[edges]]
        own = Graph(len(members), *ends, flat.weights[edges], flat.vertex_weights[members])
        # Leaving a vertex out would make a negative edge cost more.
        whole = (group[members] == group[members[0]]).all()
        whole = whole and own.total == group_weight[group[members[0]]]
        require(whole or (own.weights > 0).all(), "a part with a negative weight is not a group")
        bound += by_rule(rule, own, _PartArrays(offsets, number, depth + 1))
    return bound


def _contracted(graph: Graph) -> tuple[Graph, Ints, Ints]:
    """The graph on the required tree's nodes but the root, each one's parent, and their weights.

    An edge moves to the two children of its ancestor, so it joins vertices of one group.
    """
    n, required = graph.n, graph.required
    if required is None:
        return graph, np.zeros(n, np.int64), np.array([graph.total])
    count, group = len(required) - 1, required[:-1]
    weight = np.array(trees.sums_below(required, graph.vertex_weights.tolist()))
    ancestor = trees.ancestors(required, graph.tails, graph.heads)
    u, v = (_child_towards(required, ancestor, ends) for ends in (graph.tails, graph.heads))
    pairs, pair = np.unique(np.minimum(u, v) * count + np.maximum(u, v), return_inverse=True)
    sums = np.zeros(len(pairs), np.int64)
    np.add.at(sums, pair, graph.weights)
    tails, heads = np.divmod(pairs[sums != 0], count)
    return Graph(count, tails, heads, sums[sums != 0], weight[:-1]), group, weight


def _child_towards(parent: Ints, ancestor: Ints, leaf: Ints) -> Ints:
    """The child of each ancestor that holds its leaf: the highest node below it on the path."""
    jumps = [np.append(parent[:-1], len(parent) - 1)]
    while jumps[-1].min() < len(parent) - 1:
        jumps.append(jumps[-1][jumps[-1]])
    node: Ints = leaf
    for jump in reversed(jumps):
        node = np.where(jump[node] < ancestor, jump[node], node)
    return node


def _members(label: Ints, count: int) -> list[Ints]:
    """The positions of each label from 0 on, in order."""
    order: Ints = np.argsort(label, kind="stable")
    return np.split(order, np.searchsorted(label[order], np.arange(count)))[1:]


class _Offsets:
    """`each.NAME` holds the parts' arrays of that name in turn, and `length.NAME` their lengths."""

    def __init__(self, proof: Arrays, count: int) -> None:
        self.proof, self._count = proof, count
        self._known: dict[str, Ints] = {}

    def of(self, name: str) -> Ints:
        if name not in self._known:
            total = self.proof.length(f"each.{name}")
            lengths = within(self.proof.read(f"length.{name}", self._count), 0, total + 1, name)
            require(lengths.sum() == total, f"{name} has the wrong length")
            self._known[name] = np.append(0, lengths.cumsum())
        return self._known[name]


class _PartArrays(Arrays):
    def __init__(self, offsets: _Offsets, number: int, depth: int) -> None:
        super().__init__({})
        self._offsets, self._number, self.depth = offsets, number, depth

    def source(self, name: str) -> Sliceable:
        every = self._offsets.proof.source(f"each.{name}")
        if not len(every):
            return every
        start, end = self._offsets.of(name)[self._number : self._number + 2].tolist()
        return Array(every, start, end - start)
