"""What every formulation provides: a model, and the way from its solutions to trees."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any, ClassVar, Self

import numpy as np

from milp.core.arrays import Ints
from milp.core.problem import Problem
from milp.core.tree import parents_of
from milp.mip.model import Constraints, Model

# The variable of a name, in a modelling library whose variables can be added and compared.
Variables = Callable[[str], Any]


class Formulation(ABC):
    """Every binary tree is a solution, with its cost as the objective.

    A solution that has no `missing_rows` decodes to a tree that costs at most its objective.
    """

    # Whether `model` lacks rows, which are then generated as they are needed.
    relaxation: ClassVar[bool] = False
    # Whether the model is valid only without negative weights.
    shifted: ClassVar[bool] = True
    takes_vertex_weights: ClassVar[bool] = True
    # For a model whose size does not show all the memory that it takes.
    max_vertices: ClassVar[float] = math.inf

    def __init__(self, problem: Problem) -> None:
        self.problem = problem.nonnegative() if self.shifted else problem
        self.n = problem.n

    def with_pairs(self, pairs: Iterable[tuple[int, int]]) -> Self:
        """With these pairs, the lesser first, as edges of weight 0. Variables keep their places."""
        problem = self.problem
        edges = zip(problem.tails.tolist(), problem.heads.tolist(), strict=True)
        tails, heads = np.array(sorted(set(pairs) - set(edges)), np.int64).reshape(-1, 2).T
        return type(self)(
            replace(
                problem,
                tails=np.append(problem.tails, tails),
                heads=np.append(problem.heads, heads),
                weights=np.pad(problem.weights, (0, len(tails))),
            )
        )

    def with_required_pairs(self) -> Self:
        return self.with_pairs((i, j) for i, j, _ in self.required_joins())

    def required_joins(self) -> Iterator[tuple[int, int, list[int]]]:
        """The required clusters are in a tree just if each i < j here join within their cluster."""
        if self.problem.required is None:
            return
        # For each node, the leaves under each of its children.
        parts: list[list[list[int]]] = [[] for _ in self.problem.required]
        for node, above in enumerate(self.problem.required[:-1].tolist()):
            cluster = [leaf for part in parts[node] for leaf in part] or [node]
            parts[above].append(cluster)
            if len(cluster) < self.n:
                firsts = sorted(part[0] for part in parts[node])
                yield from ((i, j, cluster) for i, j in pairwise(firsts))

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

    @abstractmethod
    def required_rows(self) -> Constraints:
        """Those of `required_joins`, once `with_required_pairs`."""

    @abstractmethod
    def joins_first(self, variable: Variables, i: int, j: int, k: int) -> tuple[Any, list[Any]]:
        """An expression that can be 1 only if i < j join before k, and the rows that it needs."""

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

    def required_rows(self) -> Constraints:
        """z[ij,k] = 0 for each k outside the cluster."""
        n, problem = self.n, self.problem
        edge = np.full((n, n), -1)
        edge[problem.tails, problem.heads] = np.arange(problem.m)
        zeros = np.zeros((problem.m, n), bool)
        for i, j, cluster in self.required_joins():
            zeros[edge[i, j]] = ~np.isin(np.arange(n), cluster)
        columns = np.flatnonzero(zeros).reshape(-1, 1)
        return self.translated(Constraints.alike(zeros.size, columns, -1, 0))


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
