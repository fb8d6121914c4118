"""What the search knows about vertex sets. Sets that induce the same matrix share one record."""

import math
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from milp.branching.ordering import shape_order
from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.problem import COST_LIMIT
from milp.core.tree import children_of
from milp.graphs.components import Components
from milp.lp.dual import Dual
from milp.lp.relaxation import Point
from milp.subsets.table import TableLemmas

UNKNOWN = 2 * COST_LIMIT
# What the duals and the splits may take. The sets themselves take about 2 kB each.
MAX_STORED_BYTES = 2**31
MAX_CLUSTERS = 500_000


class OutOfRoom(Exception):
    """The search would have to list or remember too much to go further."""


@dataclass(slots=True, eq=False)
class Cluster:
    """A connected set. Every tree on it costs at least `bound`, and `best` costs `cost`.

    The bound rests on `table` or on `dual`, which are kept only for certificates, or else on
    `splits`: the root splits that the dual of `point` leaves to a tree below `listed_below`.
    `listings` has the budget and the steps of each time that they were listed.
    """

    vertices: Ints
    bound: int = 0
    cost: int = UNKNOWN
    best: "Split | Ints | None" = None
    table: TableLemmas | None = None
    dual: Dual | None = None
    point: Point | None = None
    splits: list["Split"] = field(default_factory=list)
    listings: list[tuple[int, int]] = field(default_factory=list)
    work: int = 0
    work_before_table: float = math.inf
    busy: bool = False
    visitors: int = 0
    blocked_in: object = None

    @property
    def listed_below(self) -> int:
        return self.listings[-1][0] if self.listings else 0

    @property
    def solved(self) -> bool:
        return self.bound >= self.cost

    def reaches(self, budget: int) -> bool:
        return self.bound >= budget or self.solved


class Part(NamedTuple):
    """Vertex i of `cluster` stands for the vertex at `positions[i]` of an enclosing set."""

    cluster: Cluster
    positions: Ints


@dataclass(slots=True, eq=False)
class Split:
    """A tree with this root split pays `price` for the cut, and at least `floor` by the dual."""

    side: bytes
    cut: int
    price: int
    floor: int
    parts: tuple[Part, ...] = ()

    @staticmethod
    def size(n: int) -> int:
        """About how many bytes a split of n vertices takes, with its parts."""
        return 700 + 9 * n

    def sides(self) -> list[Ints]:
        """The positions on each side, the smaller first."""
        side = np.frombuffer(self.side, np.int8)
        return sorted((np.flatnonzero(side), np.flatnonzero(side == 0)), key=len)

    @property
    def total(self) -> int:
        small, large = self.parts
        return self.price + small.cluster.bound + large.cluster.bound

    @property
    def bound(self) -> int:
        return max(self.floor, self.total) if self.parts else self.floor


class Catalogue:
    """The clusters met so far, by the matrix that they induce."""

    def __init__(self, components: Components, keep_all: bool) -> None:
        self.clusters: dict[bytes, Cluster] = {}
        self.induced = components.induced
        self._keep_all = keep_all
        self._stored = 0

    def note_stored(self, size: int) -> None:
        """When memory is full, keep the bounds and forget their grounds, unless a proof is due.

        Clusters that a thread is in keep theirs, or that thread would start over for ever.
        """
        self._stored += size
        if len(self.clusters) > MAX_CLUSTERS or (
            self._stored > MAX_STORED_BYTES and self._keep_all
        ):
            raise OutOfRoom
        if self._stored > MAX_STORED_BYTES:
            self._stored = 0
            for cluster in self.clusters.values():
                if not cluster.visitors:
                    cluster.point, cluster.splits, cluster.listings = None, [], []

    def parts(self, vertices: Ints, *sides: Ints) -> tuple[Part, ...]:
        """The part for each list of positions among the vertices."""
        matrix, parts = self.induced(vertices), []
        for side in sides:
            positions, induced = shape_order(matrix, side)
            key = blake2b(induced.data, digest_size=16).digest()
            if key not in self.clusters:
                self.clusters[key] = Cluster(vertices[positions])
            parts.append(Part(self.clusters[key], positions))
        return tuple(parts)


def build_tree(builder: TreeBuilder, cluster: Cluster, leaves: Ints) -> int:
    """Add the cluster's best tree, with `leaves` for its vertices. Returns the root."""
    if isinstance(cluster.best, Split):
        return builder.join([build_tree(builder, c, leaves[at]) for c, at in cluster.best.parts])
    assert cluster.best is not None
    nodes = leaves.tolist()
    for pair in children_of(cluster.best).tolist():
        nodes.append(builder.join(nodes[child] for child in pair))
    return nodes[-1]
