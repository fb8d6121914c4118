"""z[e,k] = 1 when k lies under the lowest common ancestor of the edge e. See models/sparse.md."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from milp.core.arrays import Flags, Ints
from milp.core.builder import TreeBuilder
from milp.mip.formulations.base import LeafFormulation, names_of
from milp.mip.model import Model, Rows

ROWS_AT_ONCE = 4


class Sparse(LeafFormulation):
    relaxation = True
    # Finding rows takes a table of n³ distances.
    max_vertices = 400

    @staticmethod
    def size(n: int, m: int) -> tuple[int, int]:
        """Rows are generated: about three for each variable are alive at a time."""
        return m * (n - 2), 3 * m * (n - 2)

    @cached_property
    def is_variable(self) -> Flags:
        """Over edges and vertices. The ends of an edge always lie under it."""
        vertices = np.arange(self.n)
        return (vertices != self.problem.tails[:, None]) & (vertices != self.problem.heads[:, None])

    def model(self) -> Model:
        costs = self.problem.weights.repeat(max(self.n - 2, 0))
        offset = self.problem.offset + 2 * int(self.problem.weights.sum())
        return Model(costs, offset, Rows.none(len(costs)))

    def loose_model(self) -> Model:
        """At most one edge of a triangle joins before the third vertex does."""
        n, tails, heads = self.n, self.problem.tails, self.problem.heads
        edge = np.full((n, n), -1)
        edge[tails, heads] = np.arange(self.problem.m)
        e, k = np.nonzero((edge[tails] >= 0) & (edge[heads] >= 0))
        i, j = tails[e], heads[e]
        columns = np.column_stack([e * n + k, edge[i, k] * n + j, edge[j, k] * n + i])
        triangles = Rows.alike(self.is_variable.size, columns, 1, 2)
        return self.model().with_rows(self.translated(triangles))

    def translated(self, rows: Rows) -> Rows:
        kept = self.is_variable.ravel()
        return Rows.at_least(rows.matrix[:, kept], rows.sides - rows.matrix @ ~kept)

    def names(self) -> list[str]:
        e, k = np.nonzero(self.is_variable)
        return names_of("z", self.problem.tails[e], self.problem.heads[e], k)

    def on_grid(self, values: Ints) -> Ints:
        z = np.ones(self.is_variable.shape, np.int64)
        z[self.is_variable] = values
        return z

    def decode(self, values: Ints) -> Ints:
        return self._build(self.on_grid(values))[0]

    def missing_rows(self, values: Ints) -> Rows:
        """Some edge of a tree that spans a set is cut where that set first splits."""
        z = self.on_grid(values)
        cores = {tuple(self._core(z, members)) for members in self._build(z)[1][:ROWS_AT_ONCE]}
        matrix = sparse.lil_array((len(cores), z.size), dtype=np.int64)
        for row, core in enumerate(cores):
            matrix[row, self._spanning_zeros(z, np.array(core))] = 1
        return self.translated(Rows.at_least(matrix, 1))

    def _build(self, z: Ints) -> tuple[Ints, list[Ints]]:
        """Aho's BUILD, and the sets that it could not split. Those lose one vertex instead."""
        sets: list[Ints] = [np.arange(self.n)]
        spans, stuck = [], []
        for members in sets:
            parts = self._parts(z, members) if len(members) > 1 else []
            if len(parts) == 1:
                stuck.append(members)
                parts = [members[:1], members[1:]]
            spans.append(slice(len(sets), len(sets) + len(parts)))
            sets += parts
        builder, nodes = TreeBuilder(self.n), [int(members[0]) for members in sets]
        for index in reversed(range(len(sets))):
            nodes[index] = builder.join(nodes[spans[index]] or [nodes[index]])
        return builder.parents(), stuck

    def _uncut(self, z: Ints, members: Ints) -> sparse.csr_array:
        """The graph of the edges that the first split of these vertices may not cut, as e + 1."""
        # The spanning trees of SciPy up to 1.16 take only 32-bit indices.
        position = np.full(self.n, -1, np.int32)
        position[members] = np.arange(len(members))
        tails, heads = position[self.problem.tails], position[self.problem.heads]
        edges = np.flatnonzero((tails >= 0) & (heads >= 0))
        edges = edges[~z[np.ix_(edges, members)].all(axis=1)]
        return sparse.csr_array((edges + 1, (tails[edges], heads[edges])), (len(members),) * 2)

    def _parts(self, z: Ints, members: Ints) -> list[Ints]:
        count, part = csgraph.connected_components(self._uncut(z, members), directed=False)
        return [members[part == label] for label in range(count)]

    def _core(self, z: Ints, members: Ints) -> Ints:
        """A smaller set that cannot be split either, since shorter rows are stronger."""
        for vertex in members:
            if vertex in members:
                members = self._stuck_within(z, members[members != vertex], members)
        return members

    def _stuck_within(self, z: Ints, members: Ints, otherwise: Ints) -> Ints:
        sets = [members]
        while sets:
            parts = self._parts(z, sets.pop())
            if len(parts) == 1:
                return parts[0]
            sets += [part for part in parts if len(part) > 2]
        return otherwise

    def _spanning_zeros(self, z: Ints, members: Ints) -> Ints:
        edges = csgraph.minimum_spanning_tree(self._uncut(z, members)).data.astype(np.int64) - 1
        return edges * self.n + members[z[np.ix_(edges, members)].argmin(axis=1)]
