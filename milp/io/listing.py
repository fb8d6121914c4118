"""What every reader hands over: the entries as listed, before anything is merged or dropped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from milp.core.arrays import Flags, Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import Sense
from milp.io.limits import check_size


@dataclass
class Listing:
    """Entry i runs from vertex `tails[i]` to `heads[i]`. Loops, repeats and zeros may be there.

    `lines` gives each entry's line in the file. In a `matrix`, a zero is never an edge. In a
    `dense` one, a pair that is not listed holds 0, unless it is `unknown`. `combine` is the
    format's own rule for repeats. `sense` is set where the reader knows it, and `farthest` is then
    the largest distance, listed or not.
    """

    kind: str
    names: Sequence[str]
    tails: Ints
    heads: Ints
    weights: Floats | None = None
    notes: list[str] = field(default_factory=list)
    lines: Ints | None = None
    directed: bool = False
    matrix: bool = False
    weight_name: str | None = None
    title: str = ""
    dense: bool = False
    unknown: Flags | None = None
    combine: str | None = None
    left_out: list[str] = field(default_factory=list)
    points: Floats | None = None
    sense: Sense | None = None
    farthest: float | None = None

    def place(self, entry: int) -> str:
        return "" if self.lines is None else f"line {self.lines[entry]}: "

    def pair(self, entry: int) -> str:
        return f"{shown(self.names[self.tails[entry]])}-{shown(self.names[self.heads[entry]])}"


def numbered(n: int, first: int = 0) -> list[str]:
    check_size(n)
    return list(map(str, range(first, first + n)))


def from_one(ends: Ints, n: int, lines: Ints) -> Ints:
    """Vertex numbers that count from 1, as indices."""
    outside = np.flatnonzero((ends < 1) | (ends > n))
    if len(outside):
        at = outside[0]
        raise InputError(f"line {lines[at]}: vertex {ends[at]} is not among the declared 1 to {n}")
    return ends - 1


def check_count(what: str, declared: int, found: int) -> None:
    if declared != found:
        raise InputError(f"the header declares {declared} {what}, but the file has {found}")


def repeated(names: Sequence[str]) -> str | None:
    if len(set(names)) == len(names):
        return None
    return Counter(names).most_common(1)[0][0]


def shown(text: object) -> str:
    """Users' text inside a message: short, and with no control characters."""
    words = str(text)
    words = words if len(words) <= 60 else words[:57] + "..."
    return words if words.isprintable() and words else repr(words)


def listed(titles: Sequence[str]) -> str:
    return ", ".join(map(shown, titles[:8])) + (", ..." if len(titles) > 8 else "")


def place_of(lines: Ints | None, row: int) -> str:
    return f"row {row + 1}: " if lines is None else f"line {lines[row]}: "


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"1 {singular}" if count == 1 else f"{count:,} {plural or singular + 's'}"
