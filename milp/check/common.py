"""What every rule of the checker is given, and how it refuses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


class Refusal(Exception):
    """The certificate does not prove what it claims."""


class Graph(NamedTuple):
    """Distinct edges with non-zero integer weights of either sign, whose cost is to be minimized.

    The checker has made sure that n × Σ|weight| is at most 2⁵⁶.
    """

    n: int
    tails: Ints
    heads: Ints
    weights: Ints


class Arrays(dict[str, Ints]):
    """The flat integer arrays of a proof, by name. Nothing about their contents is trusted."""

    def __missing__(self, name: str) -> Ints:
        raise Refusal(f"the proof has no array called {name}")


def require(condition: object, complaint: str) -> None:
    if not np.all(np.asarray(condition)):
        raise Refusal(complaint)


def within(values: Ints, low: int | Ints, high: int | Ints, what: str) -> Ints:
    """The values, if each is at least `low` and below `high`."""
    require((low <= values) & (values < high), f"{what} is out of range")
    return values
