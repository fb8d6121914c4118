"""What every formulation provides: a model, and the way from its solutions to trees."""

import math
from abc import ABC, abstractmethod
from itertools import combinations
from typing import ClassVar

import numpy as np

from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.core.tree import parents_of
from milp.mip.model import Constraints, Model


class Formulation(ABC):
    """Every binary tree is a solution, with its cost as the objective.

    A solution that has no `missing_rows` decodes to a tree that costs at most its objective.
    """

    # Whether `model` lacks rows, which are then generated as they are needed.
    relaxation: ClassVar[bool] = False
    # Whether the model is valid only without negative weights.
    shifted: ClassVar[bool] = True
    # For a model whose size does not show all the memory that it takes.
    max_vertices: ClassVar[float] = math.inf

    def __init__(self, problem: Problem) -> None:
        self.problem = problem.nonnegative() if self.shifted else problem
        self.n = problem.n

    @staticmethod
    @abstractmethod
    def size(n: int, m: int) -> tuple[int, int]:
        """Variables and rows for n vertices and m edges, without building anything."""

    @abstractmethod
    def model(self) -> Model: ...

    @abstractmethod
    def names(self) -> list[str]:
        """Of the variables: a letter, then numbers, with underscores between them."""

    @abstractmethod
    def decode(self, values: Ints) -> Ints:
        """The parent array of a binary tree, whatever the values."""

    def missing_rows(self, values: Ints) -> Constraints:
        """Valid rows that this solution violates."""
        return Constraints.none(len(values))


class LeafFormulation(Formulation):
    """One that can say z[e,k], "k lies under lca(e)", and so takes the rows that are known on z."""

    @abstractmethod
    def loose_model(self) -> Model:
        """With only the rows that concern a single triple."""

    @abstractmethod
    def translated(self, rows: Constraints) -> Constraints:
        """Rows that have z[e,k] in column e·n + k, in this model's own variables."""


def subsets(n: int, size: int) -> Ints:
    """One sorted subset of range(n) in each line, in lexicographic order."""
    return np.array(list(combinations(range(n), size)), np.int64).reshape(-1, size)


def names_of(letter: str, *indices: Ints) -> list[str]:
    pattern = letter + "_%d" * len(indices)
    return [pattern % numbers for numbers in zip(*(i.tolist() for i in indices), strict=True)]


def tree_from_sizes(n: int, sizes: Ints) -> Ints:
    """Join the pairs, given in lexicographic order, from the smallest cluster size up."""
    top = np.arange(n)
    merges: list[tuple[int, int]] = []
    for i, j in subsets(n, 2)[np.argsort(sizes, kind="stable")]:
        if top[i] != top[j]:
            merges.append((top[i], top[j]))
            top[np.isin(top, merges[-1])] = n + len(merges) - 1
    return parents_of(np.array(merges, np.int64).reshape(-1, 2))
