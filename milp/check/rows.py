"""The families of valid rows. docs/certificates.md proves each.

z[ab,k] is 1 if k lies under the lowest common ancestor of a and b. A row is a sum of such terms on
edges ab. They form pieces, each of which adds up to at least one z on any pair. A family is known
by how its pieces fit together.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from milp.check.common import Ints, require, within

NEW_PIECE, SAME_WALK, SECOND_WALK = range(3)
MAX_TERMS = 2048
# A family's check compares each two pieces of a row, for this many pairs at a time.
MAX_PAIRS = MAX_TERMS**2


class Terms(NamedTuple):
    """z[ab,k] for each entry. For rows of one shape, entry [i, r] is piece i of row r."""

    a: Ints
    b: Ints
    k: Ints

    def at(self, index: Ints) -> "Terms":
        return Terms(self.a[index], self.b[index], self.k[index])


def _closed_walk(pieces: Terms) -> None:
    ends_meet = (pieces.b[:-1] == pieces.a[1:]).all() and (pieces.b[-1] == pieces.a[0]).all()
    require(ends_meet, "a row is not a closed walk")


def _witnesses_among(corners: Ints, pieces: Terms) -> None:
    among = (pieces.k[:, None] == corners).any(1)
    require(among, "a witness is not a vertex of its row")


def _detour(pieces: Terms) -> None:
    """An edge, and a way back from its end to its start, all with one witness."""
    _closed_walk(pieces)
    require(pieces.k == pieces.k[0], "a detour changes its witness")


def _tree(pieces: Terms) -> None:
    """Each piece begins at the first vertex, or where an earlier one ended."""
    corners = np.vstack([pieces.a[0], pieces.b])
    earlier = np.tri(len(pieces.a), len(corners), dtype=bool)[:, :, None]
    require(((pieces.a[:, None] == corners) & earlier).any(1), "a tree row is not connected")
    _witnesses_among(corners, pieces)


def _cycle(pieces: Terms) -> None:
    _closed_walk(pieces)
    _witnesses_among(pieces.a, pieces)


def _star(rays: int, pieces: Terms) -> None:
    """A square of pieces: z[hub i, rival] on the diagonal, and z[i rival, j] off it."""
    require(len(pieces.a) == rays**2, "a star has the wrong number of pieces")
    a, b, k = (field.reshape(rays, rays, -1) for field in pieces)
    diagonal = np.eye(rays, dtype=bool)
    hub, rival, ray = a[0, 0], k[0, 0], b[diagonal]
    spokes = (a == hub) & (k == rival)
    pairs = (a == ray[:, None]) & (b == rival) & (k == ray)
    joined = spokes[diagonal].all() and pairs[~diagonal].all()
    require(joined, "a star's pieces do not join its corners")
    corners = np.vstack([hub, rival, ray])
    require((corners[:, None] == corners).sum(0) == 1, "a star's corners are not distinct")


class Family(NamedTuple):
    """Terms that pass `check` add up to `least` or more, the first one negated if `subtracts`."""

    check: Callable[[Terms], None]
    least: int
    subtracts: bool = False


# A row's kind is its place here.
FAMILIES = (
    Family(_detour, 0, subtracts=True),
    Family(_tree, 1),
    Family(_cycle, 2),
    *(Family(partial(_star, rays), rays * (rays + 1) // 2 - 1) for rays in (3, 4, 5, 6)),
)
LEAST = np.array([family.least for family in FAMILIES])
SUBTRACTS = np.array([family.subtracts for family in FAMILIES])


def check_rows(kind: Ints, first: Ints, terms: Terms, mark: Ints) -> None:
    """Refuse unless each row, whose terms begin at `first`, is of the family that it names."""
    within(mark, NEW_PIECE, SECOND_WALK + 1, "a mark")
    require(mark[first] == NEW_PIECE, "a row does not begin with a piece")
    # A piece may add up to more than its z, so only a single term can be subtracted.
    after_first = np.append(mark, NEW_PIECE)[first[SUBTRACTS[kind]] + 1]
    require(after_first == NEW_PIECE, "a detour does not begin with an edge")
    pieces = _pieces(*_walks(terms, mark))
    first_piece = np.cumsum(mark == NEW_PIECE)[first] - 1
    count = np.diff(first_piece, append=len(pieces.a))
    shape = kind * (MAX_TERMS + 1) + count
    for each in np.flatnonzero(np.bincount(shape)).tolist():
        family, piece_count = divmod(each, MAX_TERMS + 1)
        firsts, step = first_piece[np.flatnonzero(shape == each)], MAX_PAIRS // piece_count**2
        for row in range(0, len(firsts), step):
            index = np.arange(piece_count)[:, None] + firsts[row : row + step]
            FAMILIES[family].check(pieces.at(index))


def _walks(terms: Terms, mark: Ints) -> tuple[Terms, Ints]:
    """A walk from a to b with the witness k adds up to at least z[ab,k]. Also each one's mark."""
    a, b, k = terms
    goes_on = (a[1:] == b[:-1]) & (k[1:] == k[:-1])
    require(goes_on | (mark[1:] != SAME_WALK), "a walk is broken")
    first = np.flatnonzero(mark != SAME_WALK)
    last = np.append(first[1:], len(mark)) - 1
    walks = Terms(a[first], b[last], k[first])
    require(walks.a != walks.b, "a walk ends where it begins")
    return walks, mark[first]


def _pieces(walks: Terms, mark: Ints) -> Terms:
    """A piece is one walk, or two: z[ab,c] + z[cd,a] ≥ z[ab,d], and so with the witness b."""
    second = np.flatnonzero(mark == SECOND_WALK)
    (a, b, c), (start, d, witness) = walks.at(second - 1), walks.at(second)
    fits = (mark[second - 1] == NEW_PIECE) & (start == c) & ((witness == a) | (witness == b))
    require(fits, "a second walk does not fit the first")
    walks.k[second - 1] = d
    return walks.at(np.flatnonzero(mark == NEW_PIECE))
