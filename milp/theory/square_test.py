"""The pair test, after adding sums of squares to the cost. docs/paper.md has the proof.

Two copies can gain on each other by splitting as mirror images. Among many copies that gain is
paid back by the pairs that split the same way round, which the plain pair test does not see.
So each split gets a signed *tilt*. A copy earns half the size of its tilts, and two pieces of one
size earn the smaller of their tilts, negated if the signs differ. That is never negative in all.
"""

from itertools import product

import numpy as np

from milp.blocks.pairs import best_alone, pair_table, split_values
from milp.blocks.pieces import Pieces
from milp.core.arrays import Ints


def passes_square_test(pieces: Pieces) -> bool:
    """Whether, tilts included, one copy still earns at most W and a pair at most 2W."""
    alone = best_alone(pieces)
    table: Ints = np.zeros((1, 1), np.int64)
    twice_own = np.zeros_like(alone)
    for size in range(1, pieces.size[-1] + 1):
        level = np.flatnonzero(pieces.size == size).tolist()
        so_far = pieces._replace(size=pieces.size[: level[-1] + 1])
        table = pair_table(so_far, so_far, 0, 1, known=table)
        tilts = {piece: _tilts(pieces, alone, table, piece) for piece in level}
        for piece in level if size > 1 else []:
            splits = pieces.splits(piece)
            below = twice_own[pieces.left[splits]] + twice_own[pieces.right[splits]]
            twice_own[piece] = _best(2 * size * pieces.cut[splits] + abs(tilts[piece]) + below)
        for s, t in product([piece for piece in level if tilts[piece].any()], repeat=2):
            x, y = tilts[s][:, None], tilts[t]
            squares = np.sign(x) * np.sign(y) * np.minimum(abs(x), abs(y))
            table[s, t] = _best(split_values(pieces, 0, 1, table, s, t) + squares)
    return bool(max(twice_own[-1], table[-1, -1]) <= 2 * alone[-1])


def _best(values: Ints) -> int:
    """The first entry and the last leave a side empty, and are no splits."""
    return int(values.ravel()[1:-1].max())


def _tilts(pieces: Pieces, alone: Ints, table: Ints, piece: int) -> Ints:
    """Any tilts are sound. These make a split earn as much with itself as with its mirror image.

    A split that does no harm with its mirror image tilts no more than it loses on its own.
    """
    splits = pieces.splits(piece)
    left, right = pieces.left[splits].astype(np.int64), pieces.right[splits].astype(np.int64)
    values = split_values(pieces, 0, 1, table, piece, piece)
    mirrored = values[np.arange(len(left)), np.lexsort((left, right))]
    tilt = np.maximum(mirrored - values.diagonal(), 0) // 2
    loss = alone[piece] - pieces.size[piece] * pieces.cut[splits] - alone[left] - alone[right]
    tilt = np.where(mirrored > 2 * alone[piece], tilt, np.minimum(tilt, 2 * loss))
    return np.sign(left - right) * np.sign(left * right) * tilt
