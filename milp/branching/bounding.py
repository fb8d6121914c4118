"""What the search asks of a bounding method, whichever it is.

A method gives a bound on one vertex set, with the lemma that proves it. If it falls short of the
cutoff, it leaves a point. The point's lemma prices the set's root splits, and each side's bounding
starts from the point. Lemmas and points are plain data, which can be saved or sent.
"""

from collections.abc import Callable
from typing import Any, Protocol

from milp.branching.pricing import AnyPrices
from milp.core.arrays import Ints
from milp.graphs.subgraph import Subgraph
from milp.runtime.threads import Workers


class Lemma(Protocol):
    """Every tree on the set costs at least `bound`."""

    @property
    def bound(self) -> int: ...

    @property
    def nbytes(self) -> int: ...

    def arrays(self) -> dict[str, Ints]:
        """Its entries in the arrays of the proof."""


class PricingLemma(Lemma, Protocol):
    """A tree costs at least (value + the price of its root split) / scale."""

    @property
    def value(self) -> int: ...

    @property
    def scale(self) -> int: ...

    def prices(self, graph: Subgraph) -> AnyPrices: ...


class Point(Protocol):
    @property
    def lemma(self) -> PricingLemma: ...

    @property
    def nbytes(self) -> int: ...


class Bounder(Protocol):
    """A method at work on one set. `work` counts steps of about a nanosecond, not the clock."""

    work: int

    def can_improve(self, cutoff: int) -> bool: ...

    def improve(self, cutoff: int) -> None:
        """Do one round of work towards the cutoff."""

    @property
    def lemma(self) -> Lemma: ...

    @property
    def tree(self) -> Ints | None:
        """The parent array of a tree that costs the bound, if the method has found one."""

    @property
    def point(self) -> Point | None:
        """None only for a method that always reaches the cutoff or finds the optimum."""


# Called with the set's graph, a start or None, and the threads that it may use. A start is the
# same method's point for a superset, and the positions of this set's vertices in that.
Method = Callable[[Subgraph, Any, Workers], Bounder]
