"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.io.listing import shown
from milp.io.questions import AmbiguousInput

MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "none", "-", "–", "—", ".", "?"})
_BLANK = ("", "NA")
_MARKS = [(f"a decimal {mark}", {"decimal": mark}) for mark in ("comma", "point")]
_SAMPLE = 100
TRUTH = {"true": "1", "false": "0"}
_GROUPING = "[ '’\u00a0\u202f]"
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d\d0")
# Dates and versions, such as 31.12.2020, are text.
_NUMBER = re.compile(
    r"(?!\d++\.\d\d?\.\d)"
    rf"[-+−]?(?:(?:\d++(?:[.,]\d++|{_GROUPING}\d{{3}})*\.?|[.,]\d++)(?:e[-+]?\d++)? ?%?"
    r"|inf|infinity|nan)|true|false",
    re.IGNORECASE,
)
# What each decimal mark allows before it: plain digits, or groups of three.
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:(?:[{other}]|{_GROUPING})\d{{3}})+|\d*)"
        rf"(?:[{own}]\d*)?(?:e[-+]?\d+)?|[-+]?(?:inf|infinity|nan)"
    )
    for mark, own, other in (("point", ".", ","), ("comma", ",", "."))
}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_value(cell: str) -> bool:
    return is_number(cell) or is_missing(cell)


class Numbers:
    """Reads the numbers of one file, which has one decimal mark. Call `finish` at the end.

    1,234 alone could be either. It is read with a decimal comma, and refused at the end unless
    another number has settled the mark by then.
    """

    def __init__(self, decimal: str | None = None) -> None:
        self.mark = decimal
        self._doubt: str | None = None
        self._assumed_point = False
        self._grouped: str | None = None

    def read(self, cells: Sequence[Any], lines: Ints | int | None) -> Floats:
        """A missing cell becomes NaN."""
        if len(cells) and not isinstance(cells[0], str):
            with suppress(ValueError, TypeError, OverflowError):
                return np.array(cells, float).reshape(len(cells))
        texts = list(map(str, cells))
        self.mark = self.mark or _evident_mark(texts[:_SAMPLE])
        if not self.mark and any(text.isdecimal() and text > "1" for text in texts[:_SAMPLE]):
            # No program writes 5 beside 1.500 unless the point groups thousands.
            self._grouped = self._grouped or next(filter(_GROUPED.fullmatch, texts[:_SAMPLE]), None)
        with suppress(ValueError):
            return self._plain(texts)
        places = np.broadcast_to(0 if lines is None else lines, len(cells)).tolist()
        first_place = dict(zip(texts[::-1], places[::-1], strict=True))
        self.mark = self.mark or _evident_mark(dict.fromkeys(texts))
        values = {text: self._value(text, first_place[text]) for text in dict.fromkeys(texts)}
        return np.array([values[text] for text in texts], float)

    def finish(self) -> None:
        if self._doubt and self.mark != "comma":
            raise AmbiguousInput(self._doubt, _MARKS)
        if self._grouped and not self.mark:
            raise _point_question(self._grouped)
        if self._assumed_point and self.mark == "comma":
            raise AmbiguousInput("the numbers have both points and commas", _MARKS)

    def _plain(self, texts: list[str]) -> Floats:
        """The quick way, for cells with nothing but digits and the decimal mark."""
        joined = "\n".join(texts)
        if self.mark == "comma":
            if "." in joined:
                raise ValueError("points that group digits")
            texts = joined.replace(",", ".").split("\n")
        self._assumed_point |= not self.mark and "." in joined
        try:
            return np.fromiter(map(float, texts), float, len(texts))
        except ValueError:
            return np.array(["nan" if text in _BLANK else text for text in texts], float)

    def _value(self, cell: str, line: int) -> float:
        spelled = _normal(cell)
        if spelled in MISSING:
            return np.nan
        place = f"line {line}: " if line else ""
        digits = spelled.removesuffix("%").rstrip()
        mark = self.mark or ("comma" if "," in digits else "point")
        if not (is_number(spelled) and _SPELLINGS[mark].fullmatch(digits)):
            manner = f" with a decimal {mark}" if is_number(spelled) else ""
            raise InputError(f"{place}{shown(cell)} is not a number{manner}")
        if not self.mark and mark == "comma":
            self._doubt = (
                self._doubt or f"{place}the comma in {cell} may mark decimals or thousands"
            )
        digits = re.sub(f"{_GROUPING}|[{',' if mark == 'point' else '.'}]", "", digits)
        value = float(digits.replace(",", "."))
        return float(f"{value / 100:.15g}") if spelled.endswith("%") else value


def _normal(cell: str) -> str:
    spelled = cell.strip().lower().replace("−", "-")
    return TRUTH.get(spelled, spelled)


def _evident_mark(cells: Iterable[str]) -> str | None:
    for cell in cells:
        if "," in cell or "." in cell:
            digits = _normal(cell).removesuffix("%").rstrip()
            marks = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(digits)]
            if len(marks) == 1:
                return marks[0]
    return None


def refuse_grouping_points(lines: list[str]) -> None:
    """Semicolons part the cells where the comma is the decimal mark, and 1.250 is then 1250."""
    # Names with points, such as addresses, are spared the look at each cell.
    dotted = filter(re.compile(r'[.,]\d++(?:[eE][-+]?\d+)?[%" ]*+(?:;|$)').search, lines)
    suspect = None
    for cell in (cell.strip('" ') for line in dotted for cell in line.split(";")):
        if _evident_mark([cell]):
            return
        suspect = suspect or (cell if "." in cell and is_number(cell) else None)
    if suspect:
        raise _point_question(suspect)


def _point_question(cell: str) -> AmbiguousInput:
    return AmbiguousInput(f"the point in {cell} may mark decimals or thousands", _MARKS)


def read_numbers(cells: Sequence[Any], lines: Ints | None, decimal: str | None) -> Floats:
    numbers = Numbers(decimal)
    values = numbers.read(cells, lines)
    numbers.finish()
    return values


def read_integers(cells: Sequence[str], lines: Ints | int) -> Ints:
    try:
        return np.array(cells, np.int64)
    except (ValueError, OverflowError):
        at = next(at for at, cell in enumerate(cells) if not re.fullmatch(r"-?\d{1,18}", cell))
        line = np.broadcast_to(lines, len(cells))[at]
        raise InputError(
            f"line {line}: expected a whole number of up to 18 digits, found {shown(cells[at])}"
        ) from None
