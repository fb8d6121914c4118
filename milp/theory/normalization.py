"""The paper's normalization of a tree over disjoint prisms, in O(n log n).

Only five nodes, its *forks*, split any one prism, and Cut Optimization does nothing to the prism
elsewhere. The bottom-up pass rebuilds each subtree from the two sides of its root, so a step's
cost follows from counts of pieces, and only the last subtree has to be built.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.errors import InputError, VerificationError
from milp.core.instance import Instance
from milp.core.tree import Tree
from milp.core.verify import verified_cost
from milp.results.result import FORMAT_VERSION
from milp.theory.normal_form import (
    balanced,
    build_normal_form,
    for_each_prism,
    left_heavy,
    normal_form_cost,
)
from milp.theory.plain import require_plain
from milp.theory.prism import EDGES_IN, FEWEST, SIZE, best_exchange, find_prisms

STEP_NAMES = ("cut optimization", "left-heavy", "balancing")


class Step(NamedTuple):
    """One step at a cluster of `size` leaves, and the whole tree's cost after it."""

    step: str
    size: int
    cost: int
    exchanged: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Normalization:
    initial_cost: int
    cost: int
    tree: Tree
    # A row a step: its kind, the cluster's size, the gain, and two exchanged vertices or -1.
    _trace: Ints = field(repr=False)

    @property
    def newick(self) -> str:
        return self.tree.newick

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        names, costs = self.tree.names, self.initial_cost + np.cumsum(self._trace[:, 2])
        return tuple(
            Step(STEP_NAMES[kind], size, cost, (names[x], names[y]) if x >= 0 else ())
            for (kind, size, _, x, y), cost in zip(
                self._trace.tolist(), costs.tolist(), strict=True
            )
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "prisms": self.tree.n // 6,
            "initial_cost": self.initial_cost,
            "cost": self.cost,
            "newick": self.newick,
            "steps": [step._asdict() for step in self.steps],
        }


def normalize(graph: Instance, tree: Tree) -> Normalization:
    require_plain(graph)
    prisms = find_prisms(graph)
    if prisms is None:
        raise InputError("the graph is not made of disjoint unweighted prisms")
    initial_cost = int(verified_cost(graph, tree))
    forks = _Forks(tree, prisms)
    trace = np.vstack([forks.optimize_cuts(), _bottom_up_trace(tree, forks)])
    builder = TreeBuilder(tree.n)
    sides = balanced(*left_heavy(*(forks.piece_under(child) for child in tree.children[-1])))
    builder.join([build_normal_form(builder, prisms, side) for side in sides])
    normal = Tree(tree.names, builder.parents())
    cost = int(verified_cost(graph, normal))
    if cost != initial_cost + trace[:, 2].sum():
        raise VerificationError(f"the steps do not add up to the normalized tree's cost, {cost}")
    return Normalization(initial_cost, cost, normal, trace)


class _Forks:
    """Each prism's six leaves from left to right, their labels, and the five nodes between them."""

    def __init__(self, tree: Tree, prisms: Ints) -> None:
        self.tree, self.prisms = tree, prisms
        self.labels = np.argsort(tree.starts[prisms])
        leaves = np.take_along_axis(prisms, self.labels, axis=1)
        self.places = tree.starts[leaves]
        neighbours = leaves[:, :-1].ravel(), leaves[:, 1:].ravel()
        self.sizes = tree.sizes[tree.layout.ancestors(*neighbours)].reshape(-1, 5)
        # Clusters of one size are disjoint, so a size and a place inside name the node.
        keys = tree.sizes * tree.n + tree.starts
        order = np.argsort(keys)
        wanted = self.sizes * tree.n + self.places[:, :-1]
        self.nodes = order[np.searchsorted(keys[order], wanted, side="right") - 1]

    def piece_under(self, node: Ints) -> Ints:
        """Each prism's piece under a node, or under a node of its own."""
        offsets = self.places - self.tree.starts[node, None]
        return (
            (1 << self.labels) * ((offsets >= 0) & (offsets < self.tree.sizes[node, None]))
        ).sum(1)

    def parts(self, fork: Ints) -> list[Ints]:
        return [self.piece_under(child) for child in self.tree.children[fork - self.tree.n].T]

    def costs(self) -> Ints:
        bits = 1 << self.labels.T
        terms = [
            EDGES_IN[bits[i] | bits[j]] * self.sizes[:, i:j].max(1)
            for i, j in combinations(range(6), 2)
        ]
        return np.sum(terms, axis=0)

    def optimize_cuts(self) -> Ints:
        """Exchange labels, in all prisms at once. Returns the trace in preorder."""
        rounds, costs = [], self.costs()
        # A parent's number is above its children's.
        for fork in np.sort(self.nodes)[:, ::-1].T:
            pair = for_each_prism(best_exchange, *self.parts(fork))
            x, y = pair[:, :1], pair[:, 1:]
            self.labels = np.select([self.labels == x, self.labels == y], [y, x], self.labels)
            before, costs = costs, self.costs()
            exchanged = np.take_along_axis(self.prisms, pair, axis=1)
            prism = np.arange(len(fork))
            rounds.append(np.column_stack([prism, fork, costs - before, exchanged])[(x != y)[:, 0]])
        prism, fork, *changes = np.vstack(rounds).T
        size = self.tree.sizes[fork]
        preorder = np.lexsort((prism, -size, self.tree.starts[fork]))
        return np.column_stack([np.zeros_like(fork), size, *changes])[preorder]


def _bottom_up_trace(tree: Tree, forks: _Forks) -> Ints:
    """Left-Heavy and Balancing at each cluster that has an edge, in postorder."""
    left, right = SIZE[np.array([forks.parts(fork) for fork in forks.nodes.T]).transpose(1, 2, 0)]
    end = tree.starts + tree.sizes
    postorder = np.lexsort((tree.sizes, end))
    rank = np.argsort(postorder)

    def tally(sizes: Ints) -> Ints:
        """For each node in postorder, how many of its forks have each size."""
        cells = (7 * rank[forks.nodes] + sizes).ravel()
        return np.bincount(cells, minlength=7 * len(rank)).reshape(-1, 7)

    # A fork makes one piece of two. A subtree is a run of 2·size − 1 nodes in postorder.
    lighter = tally(np.minimum(left, right))
    made = tally(left + right) - tally(np.maximum(left, right)) - lighter
    sizes = tree.sizes[postorder]
    counts = np.cumsum(made, axis=0)
    counts -= (counts - made)[np.arange(len(rank)) - 2 * sizes + 2]
    counts[:, 1] += sizes
    normal = normal_form_cost(counts)
    at = np.flatnonzero(counts @ FEWEST)
    cut = sizes[at] * (made[at] @ FEWEST)
    before = cut + normal[rank[tree.children[postorder[at] - tree.n]]].sum(1)
    heavy = cut + normal_form_cost((counts - made - lighter)[at]) + normal_form_cost(lighter[at])
    trace = np.full((len(at), 2, 5), -1)
    trace[:, :, 0], trace[:, :, 1] = (1, 2), sizes[at, None]
    trace[:, 0, 2], trace[:, 1, 2] = heavy - before, normal[at] - heavy
    return trace.reshape(-1, 5)
