"""What the cells of a column show it to be, and which columns the user means."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.io.listing import listed, shown
from milp.io.numbers import TRUTH, is_missing, is_number

SAMPLE = 1000
_ID_TITLE = re.compile(r"(?i:|id|index|unnamed\W*\d*|.*[\W_]id)|.*[a-z]I[dD]")
# YYYY, YYYYMM, YYYYMMDD, and the seconds from 1970 to between 1985 and 2065 or their thousandths.
_TIMES: list[tuple[float, float]] = [(1900, 2100), (190001, 210012), (19000101, 21001231)]
_TIMES += [(5e8 * 1e3**k, 3e9 * 1e3**k) for k in range(4)]


def word(title: object) -> str:
    """A column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(title)).lower()


def last_word(title: str) -> str:
    """What a title such as `first_year` or `EdgeType` is a kind of."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", title)
    return words[-1].lower() if words else ""


def titled_id(title: str) -> bool:
    return _ID_TITLE.fullmatch(title) is not None


def texts(cells: Any) -> list[str]:
    """The first cells that are not missing."""
    given = (str(cell).strip() for cell in cells[:SAMPLE] if cell is not None)
    return [text for text in given if not is_missing(text)]


def mostly_numbers(cells: Any) -> bool:
    """Mostly, so that one slip is reported and does not hide the column."""
    given = texts(cells)
    return 2 * sum(map(is_number, given)) >= len(given) > 0


def plain_numbers(cells: Any) -> Floats:
    """The first cells as numbers, or none unless all are written as a program writes them."""
    try:
        values = np.array([TRUTH.get(text.lower(), text) for text in texts(cells)], float)
    except ValueError:
        return np.empty(0)
    return values[np.isfinite(values)]


def whole(values: Floats) -> bool:
    return len(values) > 0 and not (values % 1).any()


def distinct(values: Floats) -> bool:
    """Whole numbers, none of them twice."""
    return whole(values) and len(np.unique(values)) == len(values)


def consecutive(values: Floats) -> bool:
    """In any order."""
    return distinct(values) and np.ptp(values) == len(values) - 1


def counts_rows(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(row + first) for row in range(len(cells))] for first in (0, 1))


def like_times(values: Floats) -> bool:
    if len(values) < 2 or not (whole(values) or values.min() > 1e8):
        return False
    return any(first <= values.min() and values.max() <= last for first, last in _TIMES)


def like_ids(values: Floats) -> bool:
    """Distinct whole numbers that rise, lie too close not to repeat by chance, or are all long."""
    count = len(values)
    if count < 3 or not distinct(values):
        return False
    crowded = np.ptp(values) < max(count, count**2 / 8)
    rising = (np.diff(values) > 0).all()
    return bool((count >= 8 and (rising or crowded)) or 1e6 <= values.min() > np.ptp(values))


def places(wanted: Sequence[str], titles: Sequence[str]) -> list[int]:
    """Columns by title, by number from 1, or by a range of numbers such as 2-5."""
    found: list[int] = []
    for name in wanted:
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", name)
        alike = [at for at, title in enumerate(titles) if title == name]
        if not alike and span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(titles):
            alike = list(range(int(span[1]) - 1, int(span[2] or span[1])))
        alike = alike or [at for at, title in enumerate(titles) if word(title) == word(name) != ""]
        if not alike:
            choices = listed([title or str(at) for at, title in enumerate(titles, 1)])
            raise InputError(f"there is no column {shown(name)}: choose from {choices}")
        found += alike
    return list(dict.fromkeys(found))


def spelled(chosen: Sequence[int], titles: Sequence[str]) -> tuple[str, ...]:
    """What `places` turns back into these columns: a few titles, or else ranges."""
    names = [titles[at] for at in chosen]
    plain = all(name and "," not in name and titles.count(name) == 1 for name in names[:6])
    if plain and len(names) <= 5:
        return tuple(names)
    runs = np.split(np.add(chosen, 1), np.flatnonzero(np.diff(chosen) != 1) + 1)
    single = not any(map(str.isdecimal, titles))
    return tuple(f"{r[0]}" if single and len(r) == 1 else f"{r[0]}-{r[-1]}" for r in runs)


def called(at: int, titles: Sequence[str]) -> str:
    return f"column {shown(titles[at] or at + 1)}"
