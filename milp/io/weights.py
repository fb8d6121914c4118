"""Which column or attribute holds the weights."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from milp.core.errors import InputError
from milp.io.listing import shown
from milp.io.numbers import is_missing, is_number
from milp.io.reading import Reading

WEIGHT_WORDS = ("weight", "weights", "value")
# Numbers that are no measure of similarity.
_BOOKKEEPING = re.compile(
    r"(edge|shared)?(id|key|index|label|name|type)|(time|date).*|year|start|end|"
    r"(source|target|from|to)(id|index)|unnamed\d*|"
)
_DISTANCE = re.compile(r"dist|.*(distance|dissimilarit).*")
_SAMPLE = 1000


def word(title: object) -> str:
    """A column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(title)).lower()


def means_distance(title: str | None) -> bool:
    return bool(title and _DISTANCE.fullmatch(word(title)))


def weight_column(columns: Mapping[str, Sequence[Any]], reading: Reading) -> str | None:
    """The one named in the options, or called a weight, or the only one with numbers."""
    if reading.unweighted:
        return None
    if reading.weight in columns:
        return reading.weight
    for wanted in WEIGHT_WORDS if reading.weight is None else [word(reading.weight)]:
        for title, cells in columns.items():
            if word(title) == wanted and (wanted == "weight" or reading.weight or _numeric(cells)):
                return title
    if reading.weight is not None:
        raise InputError(
            f"there is no weight called {shown(reading.weight)}"
            + (f": choose from {_listed(list(columns))}" if columns else "")
        )
    numeric = [
        title
        for title, cells in columns.items()
        if not _BOOKKEEPING.fullmatch(word(title)) and _numeric(cells)
    ]
    if len(numeric) > 1:
        raise InputError(
            f"any of {_listed(numeric)} could be the weight: say --weight NAME or --unweighted"
        )
    return numeric[0] if numeric else None


def _numeric(cells: Sequence[Any]) -> bool:
    """Mostly numbers, so that one slip is reported and does not hide the column."""
    texts = [str(cell).strip() for cell in cells[:_SAMPLE] if cell is not None]
    given = [text for text in texts if not is_missing(text)]
    numbers = sum(is_number(text) and text.lower() not in ("true", "false") for text in given)
    return 2 * numbers >= len(given) > 0


def _listed(titles: list[str]) -> str:
    return ", ".join(map(shown, titles[:8])) + (", ..." if len(titles) > 8 else "")
