"""The graph that flat clusters are judged on, in which a large weight means close."""

import numpy as np
from scipy.sparse import csr_array

from milp.core.instance import Instance, Sense

# In a full matrix each vertex keeps this many neighbours, times the square root of their number.
_NEIGHBORS = 3
# Beside the largest weight, less than this would underflow in a product of volumes.
_NEGLIGIBLE = 1e-100


def affinity(instance: Instance, sense: Sense) -> csr_array:
    """A symmetric matrix. A negative entry keeps two vertices apart."""
    n, tails, heads = instance.n, instance.tails, instance.heads
    scale = np.abs(instance.weights).max(initial=0)
    closeness = instance.weights / (scale if sense == "minimize" else -scale)
    half = csr_array((closeness, (tails, heads)), shape=(n, n))
    half.data[np.abs(half.data) < _NEGLIGIBLE] = 0
    if n > 2 and 4 * instance.m >= n * (n - 1):
        half = _nearest(half + half.T)
    return (half + half.T).tocsr()


def _nearest(full: csr_array) -> csr_array:
    """Each vertex shares a weight of 1 among its nearest, by their margin over the others.

    That holds alike for distances and for similarities on any scale, and an outlier weighs as much
    as any other vertex.
    """
    n = full.shape[0]
    count = min(int(_NEIGHBORS * n**0.5), n // 2)
    neighbors, shares = [], []
    for vertex in range(n):
        row = np.delete(full[[vertex]].toarray()[0], vertex)
        farther = row[row < np.partition(row, -count)[-count]]
        margin = row - (farther.max() if len(farther) else row.min())
        nearest = np.flatnonzero(margin > 0)
        neighbors.append(nearest + (nearest >= vertex))
        shares.append(margin[nearest] / margin[nearest].sum())
    starts = np.cumsum([0, *map(len, neighbors)])
    return csr_array((np.concatenate(shares), np.concatenate(neighbors), starts), shape=(n, n))
