"""Graphs from edges, and graphs from other graphs: complements, disjoint copies and joins."""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import Instance

MAX_VERTICES = 1_000_000
# Counts the pairs that a generator has to look at, whether or not they become edges.
MAX_PAIRS = 20_000_000


def check_size(vertices: int, pairs: int = 0) -> None:
    if not 1 <= vertices <= MAX_VERTICES:
        raise InputError(f"a generated graph has 1 to {MAX_VERTICES:,} vertices, not {vertices:,}")
    if pairs > MAX_PAIRS:
        raise InputError(f"a generated graph has at most {MAX_PAIRS:,} pairs, not {pairs:,}")


def from_edges(n: int, ends: Ints, other_ends: Ints, weights: Floats | None = None) -> Instance:
    """The graph on vertices named 0..n-1. Loops go, and of a repeated pair the first stays."""
    tails, heads = np.minimum(ends, other_ends).ravel(), np.maximum(ends, other_ends).ravel()
    weights = np.ones(len(tails)) if weights is None else weights.ravel()
    kept = np.unique(tails * np.int64(n) + heads, return_index=True)[1]
    kept = kept[(tails[kept] != heads[kept]) & (weights[kept] != 0)]
    return Instance(tuple(map(str, range(n))), tails[kept], heads[kept], weights[kept])


def all_pairs(n: int) -> tuple[Ints, Ints]:
    check_size(n, n * (n - 1) // 2)
    tails, heads = np.triu_indices(n, 1)
    return tails, heads


def complete_cost(n: int) -> int:
    """What every binary tree costs on Kₙ, and so on a graph and its complement together."""
    return (n**3 - n) // 3


def complement(graph: Instance) -> Instance:
    if np.any(graph.weights != 1):
        raise InputError("only an unweighted graph has a complement")
    tails, heads = all_pairs(graph.n)
    present = np.zeros((graph.n, graph.n), bool)
    present[graph.tails, graph.heads] = True
    absent = ~present[tails, heads]
    return Instance(graph.names, tails[absent], heads[absent], np.ones(int(absent.sum())))


def copies(count: int, graph: Instance) -> Instance:
    """Disjoint copies. Vertex v of copy c is named c·n + v."""
    check_size(count * graph.n, count * graph.m)
    first = graph.n * np.arange(count)[:, None]
    return Instance(
        tuple(map(str, range(count * graph.n))),
        (first + graph.tails).ravel(),
        (first + graph.heads).ravel(),
        np.tile(graph.weights, count),
        sense=graph.sense,
    )


def join(count: int, graph: Instance) -> Instance:
    """Copies, with an edge of weight 1 between any two vertices of different copies."""
    tails, heads = all_pairs(count * graph.n)
    apart = copies(count, graph)
    across = tails // graph.n != heads // graph.n
    return from_edges(
        apart.n,
        np.append(apart.tails, tails[across]),
        np.append(apart.heads, heads[across]),
        np.append(apart.weights, np.ones(int(across.sum()))),
    )
