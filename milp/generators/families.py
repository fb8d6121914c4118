"""Families of graphs with parameters. The same seed gives the same graph on every machine."""

from dataclasses import replace

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.generators.operations import all_pairs, check_size, complement, copies, from_edges

PRISM_EDGES = ((0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5), (0, 3), (1, 4), (2, 5))
# How many edges each vertex of `planted` starts: into its community, and to anywhere.
PLANTED_INSIDE, PLANTED_ANYWHERE = 4, 1


def prisms(count: int) -> Instance:
    """Prism i has triangles 6i..6i+2 and 6i+3..6i+5, and edges from j to j+3."""
    return replace(copies(count, from_edges(6, *np.array(PRISM_EDGES).T)), sense="maximize")


def path(n: int) -> Instance:
    return grid(1, n)


def cycle(n: int) -> Instance:
    check_size(n)
    return from_edges(n, np.arange(n), np.arange(1, n + 1) % n)


def star(n: int) -> Instance:
    check_size(n)
    return bipartite(1, n - 1)


def wheel(n: int) -> Instance:
    """The hub 0, joined to each vertex of a cycle on the others."""
    check_size(n)
    rim = np.arange(1, n)
    return from_edges(n, np.append(0 * rim, rim), np.append(rim, np.roll(rim, 1)))


def binary_tree(n: int) -> Instance:
    """Filled level by level: the children of v are 2v + 1 and 2v + 2."""
    check_size(n)
    children = np.arange(1, n)
    return from_edges(n, (children - 1) // 2, children)


def complete(n: int) -> Instance:
    return from_edges(n, *all_pairs(n))


def grid(rows: int, columns: int) -> Instance:
    check_size(rows * columns)
    cell = np.arange(rows * columns).reshape(rows, columns)
    return from_edges(
        cell.size, np.append(cell[:, :-1], cell[:-1]), np.append(cell[:, 1:], cell[1:])
    )


def complete_split(clique: int, stable: int) -> Instance:
    """A clique, then a stable set, and every edge between the two."""
    check_size(clique + stable, clique * (clique + stable))
    return from_edges(clique + stable, *np.indices((clique, clique + stable)))


def bipartite(left: int, right: int, probability: float = 1.0, seed: int = 0) -> Instance:
    check_size(left + right, left * right)
    tails, heads = np.indices((left, right)).reshape(2, -1)
    kept = _uniform(seed, len(tails)) < probability
    return from_edges(left + right, tails[kept], left + heads[kept])


def cobipartite(left: int, right: int, probability: float = 1.0, seed: int = 0) -> Instance:
    """The complement of `bipartite`: two cliques, and the pairs between them that it left out."""
    return complement(bipartite(left, right, probability, seed))


def gnp(n: int, probability: float, seed: int) -> Instance:
    """The graph of `networkx.gnp_random_graph`, without its loop over all pairs."""
    tails, heads = all_pairs(n)
    kept = _uniform(seed, len(tails)) < probability
    return from_edges(n, tails[kept], heads[kept])


def planted(n: int, communities: int, seed: int) -> Instance:
    """Equal communities of scattered vertices. About four edges in five stay inside theirs."""
    check_size(n)
    if not 1 <= communities <= n:
        raise InputError(f"{n} vertices make 1 to {n} communities, not {communities}")
    draws = _uniform(seed, n * (1 + PLANTED_INSIDE + PLANTED_ANYWHERE)).reshape(-1, n)
    vertex = np.argsort(draws[0], kind="stable")
    community = np.arange(n) * communities // n
    first, size = np.searchsorted(community, community), np.bincount(community)[community]
    inside = first + draws[1 : 1 + PLANTED_INSIDE] * size
    heads = vertex[np.vstack([inside, draws[1 + PLANTED_INSIDE :] * n]).astype(np.int64)]
    return from_edges(n, np.broadcast_to(vertex, heads.shape), heads)


def hierarchical_blocks(n: int, levels: int, inside: float, across: float, seed: int) -> Instance:
    """A hierarchical stochastic block model, whose clusters at depth d are the classes modulo 2ᵈ.

    A pair is an edge with probability `across` if the root splits it, and `inside` if nothing does.
    From level to level between the two, the probability changes by a constant factor.
    """
    check_size(n)
    if levels >= n.bit_length():
        raise InputError(f"{n} vertices make at most {n.bit_length() - 1} levels, not {levels}")
    # The pair (v, v + offset) is split at depth d if 2ᵈ is the largest power of 2 in the offset.
    offsets = [np.arange(2**d, n, 2 ** min(d + 1, levels)) for d in range(levels + 1)]
    chances = [across ** (1 - d / levels) * inside ** (d / levels) for d in range(levels + 1)]
    expected = sum(p * (n - steps).sum() for p, steps in zip(chances, offsets, strict=True))
    check_size(n, round(expected))
    stream, tails, heads = _stream(seed), [], []
    for probability, steps in zip(chances, offsets, strict=True):
        step, vertex = np.divmod(_successes(stream, n * len(steps), probability), n)
        exists = vertex + steps[step] < n
        tails.append(vertex[exists])
        heads.append((vertex + steps[step])[exists])
    return from_edges(n, np.concatenate(tails), np.concatenate(heads))


def _successes(stream: np.random.RandomState, trials: int, probability: float) -> Ints:
    """Which of many independent trials succeed. Only the waits between successes are drawn."""
    found, last = [np.empty(0, np.int64)], -1.0
    while probability and last < trials:
        with np.errstate(divide="ignore", over="ignore"):
            waits = 1 + np.floor(np.log1p(-stream.random_sample(4096)) / np.log1p(-probability))
            places = last + np.cumsum(waits)
        found.append(places[places < trials].astype(np.int64))
        last = places[-1]
    return np.concatenate(found)


def similarity(n: int, seed: int) -> Instance:
    """1 / (1 + (8 × distance)²) to six places, between points in √n clumps in the unit square."""
    tails, heads = all_pairs(n)
    centres, offsets = _uniform(seed, 4 * n).reshape(2, 2, n)
    x, y = 0.8 * centres[:, np.arange(n) % round(n**0.5)] + 0.2 * offsets
    squared = (x[tails] - x[heads]) ** 2 + (y[tails] - y[heads]) ** 2
    return from_edges(n, tails, heads, np.round(1 / (1 + 64 * squared), 6))


def _uniform(seed: int, count: int) -> Floats:
    return _stream(seed).random_sample(count)


def _stream(seed: int) -> np.random.RandomState:
    """The numbers that `random.Random(seed)` draws: a stream that numpy has frozen."""
    words = [seed >> shift & 0xFFFFFFFF for shift in range(0, seed.bit_length() or 1, 32)]
    return np.random.RandomState(words)
