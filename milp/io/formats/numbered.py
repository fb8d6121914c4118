"""What the formats with one numbered edge a line have in common."""

from collections.abc import Iterator

import numpy as np

from milp.core.errors import InputError
from milp.io.listing import Listing, from_one, numbered
from milp.io.numbers import read_integers, read_numbers
from milp.io.reading import Reading


def rows_of(text: str, comments: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that is neither blank nor a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        if words and words[0][0] not in comments:
            yield number, words


def sizes(words: list[str], count: int, line: int) -> list[int]:
    values = read_integers(words[:count], line)
    if len(values) < count or values.min() < 0:
        raise InputError(f"line {line}: expected {count} sizes in the header")
    return [int(value) for value in values]


class NumberedEdges:
    """Edges between vertices that count from 1, kept as text until all are there."""

    def __init__(self) -> None:
        self._ends: list[str] = []
        self._weights: list[str] = []
        self._lines: list[int] = []

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, words: list[str], line: int) -> None:
        """Two vertices, and perhaps a weight."""
        if len(words) < 2:
            raise InputError(f"line {line}: an edge needs two vertices")
        self._ends += words[:2]
        self._weights.append(words[2] if len(words) > 2 else "1")
        self._lines.append(line)

    def listing(self, kind: str, n: int, reading: Reading) -> Listing:
        names = numbered(n, first=1)
        lines = np.array(self._lines, np.int64)
        ends = from_one(read_integers(self._ends, lines.repeat(2)), n, lines.repeat(2))
        listing = Listing(kind, names, ends[::2], ends[1::2], lines=lines)
        if self._weights.count("1") < len(self):
            listing.weights = read_numbers(self._weights, lines, reading.decimal)
        return listing
