"""A problem divided into parts, and the way back from their trees and proofs to the whole's.

docs/certificate-parts.md proves that their bounds add up.
"""

from collections import defaultdict

import numpy as np

from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.core.tree import Layout
from milp.parts.groups import Groups
from milp.parts.merges import induced_merges, merged
from milp.runtime.run import Proof


class Division:
    """`label` has the part of each vertex of the groups' graph, or −1. No edge joins two parts.

    A part with a negative weight is one whole group, but for its vertices of weight 0.
    """

    def __init__(self, whole: Problem, groups: Groups, label: Ints, start: Ints) -> None:
        self._n, self._groups, self._label = whole.n, groups, label
        graph, group, leaf = groups.graph, groups.group, groups.leaf
        self.count = int(label.max()) + 1
        self._members = self._by_part(label)
        self._edges = self._by_part(label[graph.tails])
        self._position = np.zeros(graph.n, np.int64)
        for members in self._members:
            self._position[members] = np.arange(len(members))

        ends = graph.vertex_weights[graph.tails] + graph.vertex_weights[graph.heads]
        paid = np.where(graph.weights > 0, ends, groups.weights[group[graph.tails]])
        self.trivial_bound = graph.offset + int(graph.weights @ paid)

        tree = Layout(start)
        self._start = induced_merges(tree, leaf, group)
        self._part_starts = induced_merges(tree, leaf, label * len(groups.sizes) + group)
        self._starts_of = self._by_part(label[self._part_starts[:, 0]])

    def _by_part(self, label: Ints) -> list[Ints]:
        order: Ints = np.argsort(label, kind="stable")
        return np.split(order, np.searchsorted(label[order], np.arange(self.count)))[1:]

    def size(self, part: int) -> int:
        """Its vertices and edges."""
        return len(self._members[part]) + len(self._edges[part])

    def stake(self, part: int) -> int:
        """The most that its tree can change the cost."""
        graph = self._groups.graph
        total = int(graph.vertex_weights[self._members[part]].sum())
        return total * int(np.abs(graph.weights[self._edges[part]]).sum())

    def problem(self, part: int) -> Problem:
        graph, members, edges = self._groups.graph, self._members[part], self._edges[part]
        ends = self._position[graph.tails[edges]], self._position[graph.heads[edges]]
        return Problem(len(members), *ends, graph.weights[edges], 0, graph.vertex_weights[members])

    def start(self, part: int) -> Ints:
        """The tree that the whole began with, restricted to the part."""
        merges = self._position[self._part_starts[self._starts_of[part]]]
        return merged(len(self._members[part]), merges)

    def merges(self, part: int, parent: Ints) -> Ints:
        """A part's tree within each of its groups. That costs no more than the tree itself."""
        members = self._members[part]
        leaves = np.arange(len(members))
        return members[induced_merges(Layout(parent), leaves, self._groups.group[members])]

    def whole_tree(self, parts_merges: list[Ints]) -> Ints:
        """What the parts leave open is joined as in the tree that the whole began with."""
        merges = np.concatenate([*parts_merges, self._start])
        inner_first = np.argsort(self._groups.group[merges[:, 0]], kind="stable")
        return merged(self._n, self._groups.leaf[merges[inner_first]])

    def whole_proof(self, proofs: dict[int, Proof]) -> tuple[str, dict[str, Ints]]:
        """The rule `parts`, on those that have a proof."""
        number = np.full(self.count + 1, -1)
        number[list(proofs)] = np.arange(len(proofs))
        rules, pieces = [], defaultdict(list)
        lengths: dict[str, Ints] = defaultdict(lambda: np.zeros(len(proofs), np.int64))
        for index, proof in enumerate(proofs.values()):
            rule, arrays = proof()
            rules.append(rule)
            for name, values in arrays.items():
                pieces[name].append(np.ravel(values))
                lengths[name][index] = np.size(values)
        return "parts", {
            "part": number[self._label],
            "rules": np.frombuffer(" ".join(rules).encode(), np.int8),
            **{f"length.{name}": each for name, each in lengths.items()},
            **{f"each.{name}": _joined(each) for name, each in pieces.items()},
        }


def _joined(pieces: list[Ints]) -> Ints:
    """One large part's arrays may take much of the memory, so they are not copied."""
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
