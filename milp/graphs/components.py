"""A problem without negative weights, as its connected components, which are independent."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.problem import Problem
from milp.core.tree import children_of


class Components:
    """Component c has the vertices `members[c]`, and vertex v is at `position[v]` among its own."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        n, tails = problem.n, problem.tails
        first = np.searchsorted(tails, np.arange(n + 1))
        links = csr_array((np.ones(problem.m), problem.heads.copy(), first), shape=(n, n))
        self.count, self.label = connected_components(links, directed=False)
        self.sizes = np.bincount(self.label)
        self.edge_counts = np.bincount(self.label[tails], minlength=self.count)

    @cached_property
    def members(self) -> list[Ints]:
        return np.split(np.argsort(self.label, kind="stable"), np.cumsum(self.sizes)[:-1])

    @cached_property
    def position(self) -> Ints:
        first = np.cumsum(self.sizes) - self.sizes
        return np.argsort(np.concatenate(self.members)) - first[self.label]

    @cached_property
    def problems(self) -> list[Problem]:
        """Each component alone, with its vertices numbered by position."""
        whole, pi = self.problem, self.problem.vertex_weights
        order = np.argsort(self.label[whole.tails], kind="stable")
        tails, heads = self.position[whole.tails], self.position[whole.heads]
        groups = np.split(order, np.cumsum(self.edge_counts)[:-1])
        return [
            Problem(len(members), tails[edges], heads[edges], whole.weights[edges], 0, pi[members])
            for members, edges in zip(self.members, groups, strict=True)
        ]

    @cached_property
    def _matrices(self) -> list[Ints]:
        return [problem.matrix() for problem in self.problems]

    def induced(self, vertices: Ints) -> Ints:
        """The matrix of some vertices of one component."""
        at = self.position[vertices]
        return self._matrices[self.label[vertices[0]]].take(at, 0).take(at, 1)

    def restrictions(self, parent: Ints) -> list[Ints]:
        """The tree that `parent` induces on each component."""
        if self.count == 1:
            return [parent]
        builders = [TreeBuilder(size) for size in self.sizes.tolist()]
        tops = [{c: at} for c, at in zip(self.label.tolist(), self.position.tolist(), strict=True)]
        for pair in children_of(parent).tolist():
            few, many = sorted((tops[child] for child in pair), key=len)
            for c, top in few.items():
                many[c] = builders[c].join((many[c], top)) if c in many else top
            tops.append(many)
        return [builder.parents() for builder in builders]
