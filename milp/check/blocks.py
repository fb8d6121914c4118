"""The pair bound, recomputed from a partition into small blocks. See docs/certificate-blocks.md."""

from collections import Counter

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require, within

MAX_BLOCK, MAX_PIECE_WORK, MAX_SPLITS, MAX_PAIR_WORK = 12, 10**8, 10**5, 8 * 10**9
NEVER = -(2**62)
# A piece is its size, the gain inside it, and the pieces that it splits into. Each gets a number.
Catalogue = dict[tuple[int, int, frozenset[tuple[int, int]]], int]


def lower_bound(graph: Graph, proof: Arrays) -> int:
    graph.require_unit_weights()
    n, tails, heads, weights = graph.n, graph.tails, graph.heads, graph.weights
    block, heaviest = within(proof.read("block", n), 0, n, "a block"), abs(weights).max(initial=0)
    background = int(proof.read("background", 1)[0])
    require(abs(background) <= heaviest, "the background is out of range")
    sizes = within(np.bincount(block), 1, MAX_BLOCK + 1, "a block's size").tolist()
    require(len(sizes) > 1, "there is only one block")
    inside = block[tails] == block[heads]
    place = np.argsort(np.argsort(block, kind="stable")) - (np.cumsum(sizes) - sizes)[block]
    gains = np.full((len(sizes), max(sizes), max(sizes)), background)
    gains[block[tails[inside]], place[tails[inside]], place[heads[inside]]] -= weights[inside]
    gains[block[tails[inside]], place[heads[inside]], place[tails[inside]]] -= weights[inside]
    require(abs(gains).sum((1, 2), float).max() * len(sizes) * max(sizes) < 2**61, "sums overflow")
    matrices = Counter((size, gains[i, :size, :size].tobytes()) for i, size in enumerate(sizes))
    require(sum(3**size for size, _ in matrices) <= MAX_PIECE_WORK, "the blocks are too varied")
    catalogue: Catalogue = {(0, 0, frozenset()): 0}
    kinds: Counter[tuple[int, ...]] = Counter()
    for (size, matrix), count in matrices.items():
        kinds[_pieces(np.frombuffer(matrix, np.int64).reshape(size, size), catalogue)] += count
    loose = Counter((background - weights[~inside]).tolist())
    loose[background] += (n * n - sum(size * size for size in sizes)) // 2 - int((~inside).sum())
    earned = _over_pairs(kinds, catalogue, len(sizes) - 1) // (len(sizes) - 1)
    earned += sum(count * max(2 * gain, n * gain) for gain, count in loose.items())
    return background * (n**3 - n) // 3 - earned


def _pieces(gains: Ints, catalogue: Catalogue) -> tuple[int, ...]:
    """The numbers of a block's pieces. Parts are numbered first, so the whole comes last."""
    piece, inside, rows = [0], [0], gains.tolist()
    for subset in range(1, 1 << len(rows)):
        top = subset.bit_length() - 1
        added = sum(rows[top][v] for v in range(top) if subset >> v & 1)
        inside.append(inside[subset ^ 1 << top] + added)
        splits, part = set(), subset
        while part := (part - 1) & subset:
            splits.add((piece[part], piece[subset ^ part]))
        described = (subset.bit_count(), inside[subset], frozenset(splits))
        piece.append(catalogue.setdefault(described, len(catalogue)))
    require(sum(len(splits) for _, _, splits in catalogue) <= MAX_SPLITS, "too many splits")
    return tuple(sorted(set(piece)))


def _over_pairs(kinds: Counter[tuple[int, ...]], catalogue: Catalogue, cross: int) -> int:
    """Σ over pairs of blocks of the most that own terms + `cross` × cross terms can be."""
    size, gain = np.array([described[:2] for described in catalogue]).T
    splits = [np.array([(p, 0), (0, p), *parts]).T for (_, _, parts), p in catalogue.items()]
    whole = np.repeat(np.arange(len(size)), [left.size for left, _ in splits])
    every = np.vstack([whole, *np.hstack(splits)])
    levels = [every[:, size[whole] == level] for level in range(size.max() + 1)]
    work = sum(splits[p].shape[1] * len(whole) + 10**4 for pieces in kinds for p in pieces)
    require(work <= MAX_PAIR_WORK, "the pairs of blocks take too long to check")
    total = 0
    for pieces, count in kinds.items():
        # A split with an empty side reads the entry that is being computed, and so never wins.
        best = {s: np.where(size + size[s] > 1, NEVER, 0) for s in pieces}
        for s in pieces:
            for level, (t, left, right) in enumerate(levels):
                cut, most = gain[t] - gain[left] - gain[right], np.full(len(t), NEVER)
                for a, b in splits[s].T[splits[s][0] >= splits[s][1]].tolist():
                    earned = (size[s] + cross * level) * (gain[s] - gain[a] - gain[b])
                    np.maximum(most, earned + best[a][left] + best[b][right], out=most)
                np.maximum.at(best[s], t, most + (level + cross * size[s]) * cut)
        for others, times in kinds.items():
            total += count * (times - (others == pieces)) * int(best[pieces[-1]][others[-1]])
    return total // 2
