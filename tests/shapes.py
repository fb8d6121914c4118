"""Seeded graphs that are built to trigger the search's reductions."""

import numpy as np
from oracles import random_matrix
from scipy.linalg import block_diag


def twins(seed):
    """A few vertices blown up into classes, each with its own inner weight."""
    rng = np.random.default_rng(seed)
    between = random_matrix(seed, 5, "integer" if seed % 2 else "unweighted", 0.7)
    between += np.diag(rng.choice([0, 1, 1, 4, 9], 5))
    classes = rng.integers(0, 5, 12)
    return between[np.ix_(classes, classes)] * (1 - np.eye(12))


def nested(seed):
    """Neighbourhoods that nearly form a chain, so that most vertices dominate another."""
    rank = np.random.default_rng(seed).random(12)
    matrix = (np.add.outer(rank, rank) > 0.9) + random_matrix(seed, 12, density=0.05)
    return matrix * (1 - np.eye(12))


def pendant(seed):
    """A dense core with leaves and paths hanging from it."""
    rng = np.random.default_rng(seed)
    matrix = block_diag(random_matrix(seed, 6, density=0.8), np.zeros((7, 7)))
    for v in range(6, 13):
        u = rng.integers(0, v if seed % 2 else 6)
        matrix[u, v] = matrix[v, u] = rng.choice([1, 1, 1, 2])
    return matrix


def circulant(seed):
    """Every vertex looks the same, so sets recur under other names."""
    by_distance = np.random.default_rng(seed).choice([0, 0, 1, 2], 7)
    apart = np.abs(np.subtract.outer(np.arange(12), np.arange(12)))
    return by_distance[np.minimum(apart, 12 - apart)] * (apart > 0)


def overlapping(seed):
    """Components of which one is part of another."""
    whole = random_matrix(seed, 7, density=0.6)
    return block_diag(whole, whole[:6, :6])


SHAPES = (twins, nested, pendant, circulant, overlapping)


def shuffled(shape, seed):
    matrix = shape(seed).astype(float)
    order = np.random.default_rng(seed).permutation(len(matrix))
    return matrix[np.ix_(order, order)]
