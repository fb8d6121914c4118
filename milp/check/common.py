"""What every rule of the checker is given, and how it refuses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


class Refusal(Exception):
    """The certificate does not prove what it claims."""


def require(condition: object, complaint: str) -> None:
    if condition is not True and not np.asarray(condition).all():
        raise Refusal(complaint)


def within(values: Ints, low: int | Ints, high: int | Ints, what: str) -> Ints:
    """The values, if each is at least `low` and below `high`."""
    require((low <= values) & (values < high), f"{what} is out of range")
    return values


@dataclass(frozen=True, eq=False)
class Graph:
    """Sorted, distinct edges with non-zero integer weights, whose cost is to be minimized.

    A rule can count on `total` ≤ 2⁵² and `total` × Σ|weight| ≤ 2⁵⁶. Only `edges` and `parts` meet a
    vertex weight of 0. A bound on all trees is one on those with the `required` clusters too, so a
    rule may pass over them.
    """

    n: int
    tails: Ints
    heads: Ints
    weights: Ints
    vertex_weights: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    required: Ints | None = None

    def __post_init__(self) -> None:
        if not len(self.vertex_weights):
            object.__setattr__(self, "vertex_weights", np.ones(self.n, np.int64))

    @property
    def total(self) -> int:
        return int(self.vertex_weights.sum())

    def require_small_costs(self) -> None:
        total, weight = self.vertex_weights.sum(dtype=float), np.abs(self.weights).sum(dtype=float)
        require(total <= 2**52 and total * weight <= 2**56, "the weights are too large")

    def edge_costs(self, most: int | Ints) -> Ints:
        """The least that each edge costs, with its ends to `most` under its ancestor."""
        ends = self.vertex_weights[self.tails] + self.vertex_weights[self.heads]
        return np.minimum(self.weights * ends, self.weights * most)

    def edge_bound(self) -> int:
        return int(self.edge_costs(self.total).sum())

    def require_unit_weights(self) -> None:
        require(self.vertex_weights == 1, "its rule does not take vertex weights")


class Sliceable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> Any: ...


@dataclass(frozen=True)
class Array:
    """A stretch of one of the file's arrays. Only what is sliced from it is unpacked."""

    source: Sliceable
    start: int
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, span: slice) -> Ints:
        first, end, _ = span.indices(self.length)
        return np.asarray(self.source[self.start + first : self.start + end], np.int64)


class Arrays:
    """The flat integer arrays of a proof, by name. Nothing about their contents is trusted.

    A rule says how long an array may be before any of it is unpacked. One that is absent is empty.
    """

    def __init__(self, sources: Mapping[str, Sliceable]) -> None:
        self.sources = sources

    def source(self, name: str) -> Sliceable:
        return self.sources.get(name, np.empty(0, np.int64))

    def length(self, name: str) -> int:
        return len(self.source(name))

    def array(self, name: str, length: int) -> Array:
        require(self.length(name) == length, f"{name} has the wrong length")
        return Array(self.source(name), 0, length)

    def read(self, name: str, length: int | None = None, *, at_most: int = 0) -> Ints:
        """The whole array, which has that length, or any up to `at_most`."""
        if length is None:
            length = self.length(name)
            require(length <= at_most, f"{name} is too long")
        return self.array(name, length)[:]


def product(left: Any, right: Any) -> Any:
    """In 32-bit floats, by strips too small for BLAS's threads, which crawl on a busy machine."""
    left, right = (np.ascontiguousarray(factor, np.float32) for factor in (left, right))
    result = np.empty((*left.shape[:-1], right.shape[-1]), np.float32)
    step = 2**18 // (1 + right.shape[-2] * right.shape[-1]) or 1
    for strip in (np.s_[..., i : i + step, :] for i in range(0, left.shape[-2], step)):
        np.matmul(left[strip], right, out=result[strip])
    return result
