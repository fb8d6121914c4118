"""What every rule of the checker is given, and how it refuses."""

from typing import Any, NamedTuple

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

    def __getitem__(self, name: str) -> Ints:
        return np.asarray(super().__getitem__(name), np.int64)

    def pieces(self, name: str, lengths: Ints) -> list[Ints]:
        """The array cut to these lengths. The pieces keep the file's narrow integer type."""
        whole = super().__getitem__(name)
        within(lengths, 0, len(whole) + 1, f"a length in {name}")
        require(lengths.sum() == len(whole), f"{name} has the wrong length")
        return np.split(whole, np.cumsum(lengths))[:-1]

    def __missing__(self, name: str) -> Ints:
        raise Refusal(f"the proof has no array called {name}")


def require(condition: object, complaint: str) -> None:
    if not np.asarray(condition).all():
        raise Refusal(complaint)


def within(values: Ints, low: int | Ints, high: int | Ints, what: str) -> Ints:
    """The values, if each is at least `low` and below `high`."""
    require((low <= values) & (values < high), f"{what} is out of range")
    return values


def cut_limits(n: int, bound: int) -> Ints:
    """With the optimum below `bound`, an optimal root with a side of j cuts less than entry j."""
    return np.array([-(-3 * bound * j * (n - j) // (n**3 - n)) for j in range(n + 1)])


def product(left: Any, right: Any) -> Any:
    """In 32-bit floats, by strips too small for BLAS's threads, which crawl on a busy machine."""
    left, right = (np.ascontiguousarray(factor, np.float32) for factor in (left, right))
    result = np.empty((*left.shape[:-1], right.shape[-1]), np.float32)
    step = 2**18 // (1 + right.shape[-2] * right.shape[-1]) or 1
    for strip in (np.s_[..., i : i + step, :] for i in range(0, left.shape[-2], step)):
        np.matmul(left[strip], right, out=result[strip])
    return result
