"""The subsets of one small block, with those merged that no recurrence can tell apart."""

from functools import cache
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.subsets.recurrence import subset_weights


class Pieces(NamedTuple):
    """Piece 0 is empty, the last is the whole, and parts come before what they are parts of.

    The splits of piece p are start[p]..start[p+1]. They are ordered pairs of pieces, and include
    the two that leave a side empty.
    """

    size: Ints
    weight: Ints
    start: Ints
    left: Ints
    right: Ints
    cut: Ints

    @classmethod
    def from_splits(
        cls, size: Ints, weight: Ints, whole: Ints, left: Ints, right: Ints
    ) -> "Pieces":
        """Split i takes piece `whole[i]` apart. `whole` is sorted."""
        start: Ints = np.searchsorted(whole, np.arange(len(size) + 1))
        cut = weight[whole] - weight[left] - weight[right]
        # Unsigned indices spare the kernels a test for wrapping around.
        start, left, right = (indices.astype(np.uint32) for indices in (start, left, right))
        return cls(size, weight, start, left, right, cut)

    def splits(self, piece: int) -> slice:
        return slice(self.start[piece], self.start[piece + 1])


class Block(NamedTuple):
    """`piece_of` maps each subset of the block's vertices, as a bit mask, to its piece."""

    pieces: Pieces
    piece_of: Ints

    @property
    def kind(self) -> bytes:
        """Equal for blocks with the same pieces, however their vertices are numbered."""
        return b"".join(array.tobytes() for array in self.pieces)

    def part(self, subset: int, left: int, right: int) -> int:
        """A part of `subset` that is the piece `left`, and leaves the piece `right`."""
        parts = np.flatnonzero(self.piece_of == left)
        fitting = (parts & subset == parts) & (self.piece_of[parts ^ subset] == right)
        return int(parts[fitting][0])


def block_of(matrix: Ints) -> Block:
    """Two subsets are the same piece if they weigh the same and split into the same pieces.

    Isomorphic subsets do, so the prism's 64 subsets make 12 pieces. Pieces are numbered in the
    order of those descriptions, which does not depend on the order of the vertices.
    """
    n, inside = len(matrix), subset_weights(matrix)
    piece_of = np.zeros(1 << n, np.int64)
    examples = [0]
    codes = [np.zeros(1, np.int64)]
    for subsets, parts in _subsets_by_size(n):
        splits = piece_of[parts] << n | piece_of[parts[:, ::-1]]
        described = np.column_stack([inside[subsets], np.sort(splits[:, 1:-1])])
        keys = described.view(f"V{described[0].nbytes}").ravel()
        _, first, rank = np.unique(keys, return_index=True, return_inverse=True)
        piece_of[subsets] = len(examples) + rank
        examples += subsets[first].tolist()
        parts = parts[first]
        splits = piece_of[parts] << n | piece_of[parts[:, ::-1]]
        codes.append(np.unique(piece_of[subsets[first], None] << 2 * n | splits))
    whole, left, right = np.unravel_index(np.concatenate(codes), (1 << n,) * 3)
    size = np.bitwise_count(examples).astype(np.int64)
    return Block(Pieces.from_splits(size, inside[examples], whole, left, right), piece_of)


@cache
def no_pieces() -> Pieces:
    """The pieces of a block without vertices."""
    return block_of(np.zeros((0, 0), np.int64)).pieces


@cache
def _subsets_by_size(n: int) -> list[tuple[Ints, Ints]]:
    """For each size from 1, the subsets of that size, and the parts of each in rising order."""
    every = np.arange(1 << n)
    levels: list[tuple[Ints, Ints]] = []
    for size in range(1, n + 1):
        subsets = every[np.bitwise_count(every) == size]
        parts = np.nonzero(subsets[:, None] & every == every)[1].reshape(len(subsets), -1)
        levels.append((subsets, np.ascontiguousarray(parts)))
    return levels
