"""The words that head the columns of an edge list."""

import re
from collections.abc import Sequence

from milp.io.weights import word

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
    for first, title in enumerate(titles[:2]):
        for second in range(first + 1, min(len(titles), _MAX_COLUMNS)):
            if paired_stem(title, titles[second]):
                return first, second
    return None


def paired_stem(first: str, second: str) -> str | None:
    """What titles such as `gene_a` and `gene_b`, or `V1` and `V2`, have in common."""
    for pattern, endings in ((r"(\D+?)([12])", "12"), (r"(.{2,}?)[ _.]?([abij])", "ab ij")):
        one, two = (re.fullmatch(pattern, title.lower()) for title in (first, second))
        if one and two and one[1] == two[1] and one[2] + two[2] in endings.split():
            return one[1]
    return None
