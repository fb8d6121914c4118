"""Inequalities that hold on any few vertices of a tree, and rows, which put vertices into them.

The variable x[ij|k] is 1 if i and j join before k does. The checker has the same list, in the
same order, and tries each inequality on every tree of its size.
"""

import re
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Integer, Ints
from milp.runtime.compiler import helper

# A term ij|k stands for x[ij|k]. The first gives the order rows, which with x ≥ 0 describe the
# trees on four vertices exactly. The next two are stars. The rest were found by projecting
# solutions on five or six vertices, and kept if they went on to carry multipliers.
WRITTEN = (
    "+01|2 -01|3 -03|2 <= 0",
    "+01|2 +03|2 +04|2 -13|2 -14|2 -34|2 <= 1",
    "+01|2 +03|2 +04|2 +05|2 -13|2 -14|2 -15|2 -34|2 -35|2 -45|2 <= 1",
    "+01|2 +03|2 +04|2 -13|2 -14|2 -34|1 <= 1",
    "-01|2 -04|1 -23|0 -02|4 -14|3 <= -1",
    "+01|2 -01|3 -01|4 -34|2 <= 0",
    "+01|2 +13|4 -03|4 -34|2 <= 1",
    "+01|2 +03|2 +13|2 -04|2 -04|2 -13|4 -13|4 <= 1",
    "+01|2 +23|0 +04|3 +24|1 +13|4 <= 3",
    "+01|2 +03|2 -13|2 <= 1",
    "+01|2 +13|2 -03|2 -01|4 -13|4 -14|2 <= 0",
    "+01|2 -02|3 -13|2 -01|4 -23|4 <= 0",
    "+01|2 +13|0 -13|2 -01|4 -04|2 -34|0 <= 0",
    "+01|2 +13|0 +13|2 +23|0 +04|3 +24|1 -13|4 <= 3",
    "+01|2 +01|2 +03|1 +03|2 +23|1 -13|2 +24|0 -01|4 -03|4 -23|4 -34|1 <= 2",
    "+01|2 +13|2 -03|2 +01|4 +13|4 -03|4 -24|1 +25|1 +45|1 -01|5 -13|5 <= 2",
    "+01|2 +23|1 -23|0 +14|2 -04|2 -23|4 <= 1",
    "+01|2 -01|3 -02|3 -12|3 +04|3 +14|3 -04|2 -13|4 -14|2 <= 0",
    "-01|2 -13|0 -02|4 -24|3 -34|1 <= -1",
    "+01|2 +13|0 -03|2 +14|0 -04|2 -34|0 +05|2 +35|0 +45|0 -15|0 <= 2",
    "+01|2 -02|1 -01|3 -03|2 -01|4 -04|2 -34|0 <= -1",
    "+01|2 +23|0 -23|1 -01|4 -04|2 -34|0 <= 0",
    "+01|2 -02|1 -03|2 -12|3 +04|3 +24|1 -14|3 -34|0 <= 1",
)
ORDER, MAX_SIZE = 0, 6
# Vertices are stored as bytes, and one value is kept for those that a subset lacks.
MAX_VERTICES = 255


class Inequalities(NamedTuple):
    """Inequality q has `size[q]` vertices, and its terms add up to at most `most[q]`.

    Its terms are the rows (coefficient, i, j, k) of `terms[first[q]:first[q + 1]]`.
    """

    size: Ints
    most: Ints
    first: Ints
    terms: Ints


class Rows(NamedTuple):
    """Row r is inequality `kind[r]`, on `vertices[r]`, whose spare places repeat the first.

    Rows are sorted by kind.
    """

    kind: Ints
    vertices: Ints


def parsed(written: tuple[str, ...]) -> Inequalities:
    terms = []
    for text in written:
        found = re.findall(r"([+-])(\d)(\d)\|(\d)", text)
        terms.append(
            [(int(f"{t[0]}{found.count(t)}"), *map(int, t[1:])) for t in dict.fromkeys(found)]
        )
    return Inequalities(
        size=np.array([np.array(own)[:, 1:].max() + 1 for own in terms]),
        most=np.array([int(text.split("<=")[1]) for text in written]),
        first=np.cumsum([0, *map(len, terms)]),
        terms=np.concatenate(terms),
    )


INEQUALITIES = parsed(WRITTEN)


def blank_rows(count: int = 0) -> Rows:
    return Rows(np.zeros(count, np.uint8), np.zeros((count, MAX_SIZE), np.uint8))


@helper
def pair(i: Integer, j: Integer) -> Integer:
    """Arrays of variables hold x[ij|k] at [k, pair(i, j)]."""
    high, low = np.int64(max(i, j)), np.int64(min(i, j))
    return (high * (high - 1) >> 1) + low


@helper
def column(table: Inequalities, term: int, vertices: Ints, r: int, pairs: int) -> Integer:
    """Where a term of row r lies in a flattened array of variables."""
    i, j, k = table.terms[term, 1], table.terms[term, 2], table.terms[term, 3]
    return np.int64(vertices[r, k]) * pairs + pair(vertices[r, i], vertices[r, j])
