"""Which column or attribute holds the weights."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from milp.core.errors import InputError
from milp.io import columns as shape
from milp.io.columns import word
from milp.io.listing import listed, shown
from milp.io.questions import AS_FEATURES, AmbiguousInput
from milp.io.reading import Reading

WEIGHT_WORDS = ("weight", "weights", "value")
# A title can spare a question, or raise one where small numbers show nothing.
_BOOKKEEPING = re.compile(
    r"(edge)?(id|key|label|name|type)|(time(?!s(?!t|et))|date).*|year|start|end"
)
_SUSPECT_WORDS = {
    "times": r"t|time|date|year|season|month|week|day|hour|period|wave|step",
    "classes": r"type|kind|class|category|group|label|layer|relation|colou?r|code",
    "ids": r".*id|index|key",
}
_EVENTS = 20

Origin = Literal["attribute", "title", "position"]


def weight_column(
    columns: Mapping[str, Sequence[Any]], reading: Reading, origin: Origin, every_pair: bool = False
) -> str | None:
    """The one named in the options, or called a weight, or the only one with numbers.

    Columns without titles go by their numbers, and the first of them is the usual place.
    """
    if reading.unweighted:
        return None
    if reading.weight is not None:
        return _named(columns, str(reading.weight))
    titles = {word(title): title for title in reversed(list(columns))}
    for wanted in WEIGHT_WORDS:
        if wanted in titles and (wanted == "weight" or _numeric(columns[titles[wanted]])):
            return titles[wanted]
    if origin == "position":
        candidates = list(columns)[:1]
    else:
        candidates = [
            title
            for title, cells in columns.items()
            if not (shape.titled_id(title) or _BOOKKEEPING.fullmatch(word(title)))
            and _numeric(cells)
        ]
    if len(candidates) > 1:
        asked = weight_question(f"any of {listed(candidates)} could be the weight", candidates)
        raise AmbiguousInput(asked.question, [*asked.answers, *AS_FEATURES * (origin == "title")])
    if candidates and (doubt := _doubt(candidates[0], columns[candidates[0]], origin, every_pair)):
        numeric = [title for title, cells in columns.items() if _numeric(cells)]
        question = f"{shown(candidates[0])} may hold {doubt} and no weights"
        raise weight_question(question, numeric if origin == "position" else candidates)
    return candidates[0] if candidates else None


def weight_question(question: str, titles: list[str]) -> AmbiguousInput:
    answers = [
        (f"weights from {shown(title)}", {"weight": title.removeprefix("column ")})
        for title in titles[:8]
    ]
    return AmbiguousInput(question, [*answers, ("every edge weighs 1", {"unweighted": True})])


def _named(columns: Mapping[str, Sequence[Any]], name: str) -> str:
    alike = (title for title in columns if word(title) in (word(name), f"column{name}"))
    if (title := name if name in columns else next(alike, None)) is not None:
        return title
    choices = f": choose from {listed(list(columns))}" if columns else ""
    raise InputError(f"there is no weight called {shown(name)}{choices}")


def _numeric(cells: Sequence[Any]) -> bool:
    return shape.mostly_numbers(cells) and shape.texts(cells)[0].lower() not in ("true", "false")


def _doubt(title: str, cells: Sequence[Any], origin: Origin, every_pair: bool) -> str | None:
    """The less usual the place, the less it takes: a graph file has a word for its weights."""
    for kind, words in _SUSPECT_WORDS.items():
        if re.fullmatch(words, shape.last_word(title)):
            return kind
    values = shape.plain_numbers(cells)
    # A log of events runs in the order of time, while a ranking starts with the heaviest.
    steps = np.diff(values)
    logged = shape.whole(values) and (steps >= 0).all() and np.count_nonzero(steps) >= _EVENTS
    if logged or shape.like_times(values):
        return "times"
    # A few zeros among ones in the usual place are likelier to be pairs without an edge.
    flags = 0 in values and np.isin(values, (0, 1)).all() and not every_pair
    if flags and (origin != "position" or len(values) >= 8 or not str(cells[0])[:1].isdigit()):
        return "flags"
    if origin == "attribute":
        ids = len(values) > 1 and shape.distinct(values)
    else:
        # 1 and 2, or 2 and 3, are likelier to be weights.
        ids = origin == "title" and len(values) > 1 and {*steps} in ({1}, {-1})
        ids = ids and (len(values) > 2 or not 0 < values[0] < 10)
    return "ids" if ids or shape.like_ids(values) else None
