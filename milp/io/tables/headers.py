"""The words that head the columns of an edge list."""

import re
from collections.abc import Sequence

from milp.io.columns import word

_END_WORDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("tail", "head"),
)
_DECORATION = re.compile(r"(node|vertex)?(id|name)?$|^(node|vertex)")
_MAX_COLUMNS = 200


def end_columns(titles: Sequence[str]) -> tuple[int, int] | None:
    """The columns whose titles name the two ends of an edge."""
    full = [word(title) for title in titles[:_MAX_COLUMNS]]
    words = [_DECORATION.sub("", title) for title in full]
    for first, second in _END_WORDS:
        if first in words and second in words:
            source = words.index(first)
            # source_name goes with target_name, even if target_id stands before it.
            alike = full[source].replace(first, second)
            return source, full.index(alike) if alike in full else words.index(second)
    return None


def paired_columns(titles: Sequence[str]) -> tuple[int, int] | None:
    """The first or second column and its partner, as in `score, gene1, gene2`."""
    lowered = [title.lower() for title in titles[:_MAX_COLUMNS]]
    for first, title in enumerate(lowered[:2]):
        if re.fullmatch(r"\D+1|.{2,}[ai]", title):
            partner = title[:-1] + chr(ord(title[-1]) + 1)
            if partner in lowered[first:]:
                return first, lowered.index(partner, first)
    return None
