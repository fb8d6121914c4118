"""All connected graphs of a small order, one of each isomorphism class."""

from itertools import permutations

import numpy as np

from milp.core.arrays import Flags
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.generators.operations import from_edges

MAX_ORDER = 8


def connected_graphs(order: int) -> list[Instance]:
    """Each is a smaller connected graph with one more vertex."""
    if not 1 <= order <= MAX_ORDER:
        raise InputError(
            f"the census lists graphs of 1 to {MAX_ORDER} vertices itself; "
            f"for {order}, give it a graph6 file"
        )
    graphs = np.zeros((1, 1, 1), bool)
    for last in range(1, order):
        neighbours = np.arange(1, 1 << last)[:, None] >> np.arange(last) & 1
        grown = np.zeros((len(graphs), len(neighbours), last + 1, last + 1), bool)
        grown[:, :, :last, :last] = graphs[:, None]
        grown[:, :, last, :last] = grown[:, :, :last, last] = neighbours
        graphs = _distinct(grown.reshape(-1, last + 1, last + 1))
    return [from_edges(order, *np.argwhere(matrix).T) for matrix in graphs]


def _distinct(graphs: Flags) -> Flags:
    """A graph is known by the least of its bit codes with the vertices in order of colour."""
    count, n, _ = graphs.shape
    degree = graphs.sum(2)
    colour = degree * n * n + np.einsum("guv,gv->gu", graphs, degree)
    order = np.argsort(colour)
    graphs = graphs[np.arange(count)[:, None, None], order[:, :, None], order[:, None, :]]
    boundaries = np.diff(np.sort(colour)) > 0
    pattern = boundaries @ (1 << np.arange(n - 1))
    tails, heads = np.triu_indices(n, 1)
    bit = np.zeros((n, n))
    bit[tails, heads] = bit[heads, tails] = 2.0 ** np.arange(len(tails))
    orders, codes = np.array(list(permutations(range(n)))), np.zeros(count)
    for alike in (np.flatnonzero(pattern == value) for value in np.unique(pattern)):
        cell = np.append(0, np.cumsum(boundaries[alike[0]]))
        allowed = orders[(cell[orders] == cell).all(1)]
        bits = bit[allowed[:, tails], allowed[:, heads]]
        codes[alike] = (graphs[alike][:, tails, heads] @ bits.T).min(1)
    return graphs[np.unique(codes, return_index=True)[1]]
