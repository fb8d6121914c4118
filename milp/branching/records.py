"""What the search knows of one connected set: its bounds, their grounds, and its schedule."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from milp.branching.bounding import Lemma, Method, Point
from milp.core.arrays import Ints
from milp.core.rounding import COST_LIMIT

UNKNOWN = 2 * COST_LIMIT


class SetGraph(NamedTuple):
    """The weights that a set induces, which are all that its optimum depends on."""

    matrix: Ints
    vertex_weights: Ints


class Part(NamedTuple):
    """Vertex i of `record` stands for the vertex at `positions[i]` of an enclosing set."""

    record: "Record"
    positions: Ints


@dataclass(slots=True, eq=False)
class Split:
    """A tree with this root split pays `price` for the cut, and at least `floor` in all.

    The records of its sides are looked up in the memo when they are first needed. It is `taken`
    while a descent is raising it.
    """

    side: bytes
    price: int
    floor: int
    parts: tuple[Part, ...] = ()
    taken: bool = False

    def __reduce__(self) -> tuple[type["Split"], tuple[bytes, int, int]]:
        return Split, (self.side, self.price, self.floor)

    def sides(self) -> list[Ints]:
        """The positions on each side, the smaller first."""
        side = np.frombuffer(self.side, np.int8)
        return sorted((side.nonzero()[0], (side == 0).nonzero()[0]), key=len)

    @property
    def total(self) -> int:
        small, large = self.parts
        return self.price + small.record.bounds.lower + large.record.bounds.lower

    @property
    def bound(self) -> int:
        return max(self.floor, self.total) if self.parts else self.floor


@dataclass(slots=True, eq=False)
class Branching:
    """The root splits that the point's lemma leaves to a tree below `listed_below`.

    `listings` has the cutoff and the steps of each time that they were listed. After `failures`
    listings that were too long, the next may aim only `reach` above the bound.
    """

    method: Method
    point: Point
    splits: list[Split] = field(default_factory=list)
    listings: list[tuple[int, int]] = field(default_factory=list)
    failures: int = 0
    reach: int = UNKNOWN

    @property
    def listed_below(self) -> int:
        return self.listings[-1][0] if self.listings else 0

    @property
    def bound(self) -> int:
        return min([self.listed_below, *(split.bound for split in self.splits)])

    @property
    def nbytes(self) -> int:
        """Roughly, with the parts of the splits."""
        each = 700 + 9 * len(self.splits[0].side) if self.splits else 0
        return self.point.nbytes + each * len(self.splits)


@dataclass(slots=True, eq=False)
class Bounds:
    """Every tree on the set costs at least `lower`, and the parent array `tree` costs `upper`."""

    lower: int = 0
    upper: int = UNKNOWN
    tree: Ints | None = None

    @property
    def solved(self) -> bool:
        return self.lower >= self.upper

    def reach(self, cutoff: int) -> bool:
        return self.lower >= cutoff or self.lower >= self.upper


@dataclass(slots=True, eq=False)
class Grounds:
    """What the lower bound rests on, kept only for a certificate: one of these reaches it."""

    lemmas: dict[Method, Lemma] = field(default_factory=dict)
    branching: Branching | None = None


@dataclass(slots=True, eq=False)
class Schedule:
    """How the work on a set stands. It never bears on whether a bound holds.

    The set has had `work`, by the `methods` in turn, and past `allowance` the `successor` takes
    over. A component's bounding is saved as it goes, in `unfinished`. The set is `busy` while a
    subproblem of its own is being solved, and `visitors` descents are in it or below it.
    """

    branching: Branching | None = None
    unfinished: tuple[Method, Point] | None = None
    methods: tuple[Method, ...] = ()
    successor: Method | None = None
    work: int = 0
    allowance: float = math.inf
    busy: bool = False
    visitors: int = 0


@dataclass(slots=True, eq=False)
class Record:
    """It serves every set that induces the same graph as `vertices`, whose digest is `key`."""

    key: bytes
    vertices: Ints
    bounds: Bounds = field(default_factory=Bounds)
    grounds: Grounds = field(default_factory=Grounds)
    schedule: Schedule = field(default_factory=Schedule)

    @property
    def size(self) -> int:
        return len(self.vertices)
