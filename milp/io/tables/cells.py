"""Splitting text into rows of cells: the separator, quotes, comments and blank rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, islice, repeat

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.io.numbers import is_number, is_value
from milp.io.tables.headers import end_columns
from milp.io.tables.packed import packed_columns

# How many rows may stand above the data, and how many are looked at to tell a table's kind.
MAX_TITLES = 20
_SAMPLE = 60
_SAMPLE_CHARACTERS = 2**19
_SEPARATORS = "\t;,|"
_BLANKS = " "
_FILLER = ' \t,;|"\u00a0\x0c\x1a'
_OPEN_QUOTE = re.compile(r'(?:^|[,;|\t ])"(?>(?:[^"]|"")*)$')


class Table:
    """The lines that hold cells, with their `numbers` in the file.

    `head` is the first rows, and `width` their usual length. Empty columns at either side are cut.
    `comments` are those below the first row, where a name such as #tag would pass for one.
    """

    def __init__(
        self, text: str, separator: str | None = None, header: bool | None = False
    ) -> None:
        self._quoted = '"' in text
        self.lines, self.numbers, self.comments = _content_lines(text)
        declared = self.lines and re.fullmatch(r'"?sep=([\t;,|])"?', self.lines[0], re.I)
        if declared:
            self.lines, self.numbers = self.lines[1:], self.numbers[1:]
        if not self.lines:
            raise InputError("the file has no rows of data")
        sample = self.lines[: max(4, min(_SAMPLE, _SAMPLE_CHARACTERS // len(self.lines[-1])))]
        self.separator = separator or (declared[1] if declared else _separator(sample))
        if self.separator == _BLANKS and "#" in text and re.search(r"[ \t]#[ \t]", text):
            self.lines = [re.sub(r'[ \t]#[ \t][^"]*$', "", line) for line in self.lines]
        self._margin = 0
        if header is not False and self.numbers[0] > 1 and not declared:
            self._uncomment(text.split("\n", self.numbers[0] - 1)[-2], header)
        head = [self.row(index) for index in range(min(len(self), len(sample) + 1))]
        lower = head[len(head) // 2 :]
        filled = [[at for at, cell in enumerate(row) if cell] or [0] for row in head]
        self._margin = min(places[0] for places in filled)
        usual = Counter(map(len, lower + head)).most_common(1)[0][0]
        last_filled = max(places[-1] for places in filled)
        self.width = max(1, min(usual, last_filled + 1) - self._margin)
        self.head = [trimmed(row[self._margin :]) for row in head]
        self._refuse_totals()

    def _uncomment(self, comment: str, header: bool | None) -> None:
        """A comment just above the data is their header if it has a title for each column."""
        line = comment[1:].lstrip(" ")
        titles, first = next(_split([line], self.separator)), self.row(0)
        attached, numbers = line == comment[1:], any(map(is_number, first))
        # Between blanks, any remark of as many words would pass.
        evident = attached or self.separator != _BLANKS
        fits = comment[:1] in ("#", "%") and len(titles) == len(first) and first[0]
        if fits and not any(map(is_number, titles)) and evident + numbers + bool(header) >= 2:
            self.lines = [line, *self.lines]
            self.numbers = np.insert(self.numbers, 0, self.numbers[0] - 1)

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        cells = next(_split([self.lines[index]], self.separator, self._quoted))
        return list(map(str.strip, cells[self._margin :]))

    def columns(self, start: int, width: int) -> list[Sequence[str]]:
        """The cells from row `start` on. Short rows are filled up, and long ones refused."""
        full = self._margin + width
        delimiter = None if self.separator == _BLANKS else self.separator
        columns = packed_columns(self.lines[start:], delimiter, full) or self._listed(start, full)
        if any(map(any, columns[: self._margin])):
            raise InputError("the first column is empty at the top of the table, but not below")
        return list(columns[self._margin :])

    def _listed(self, start: int, full: int) -> list[list[str]]:
        cells: list[str] = []
        for row in _split(self.lines[start:], self.separator, self._quoted):
            if len(row) != full:
                if self.separator == "\t" and all(map(is_number, " ".join(row).split())):
                    # Among numbers, a space may have slipped in for a tab.
                    row = [word for cell in row for word in cell.split() or [""]]
                if len(trimmed(row)) > full:
                    raise self.ragged(start + len(cells) // full, full - self._margin)
                row = (row + [""] * full)[:full]
            cells += row
        if len(cells) != full * (len(self) - start):
            raise InputError("a quote is never closed")
        return [list(map(str.strip, cells[at::full])) for at in range(full)]

    def _refuse_totals(self) -> None:
        label, *cells = self.row(len(self) - 1) or [""]
        summed = label.lower().rstrip(":") in ("total", "totals", "grand total", "sum")
        if (
            summed
            and all(map(is_value, cells))
            and not any(label in row for row in self.lines[:-1])
        ):
            raise InputError(f"line {self.numbers[-1]}: remove this row of totals")

    def ragged(self, index: int, width: int) -> InputError:
        found = len(trimmed(self.row(index)))
        return InputError(f"line {self.numbers[index]}: expected {width} cells, found {found}")


def trimmed(row: list[str]) -> list[str]:
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _content_lines(text: str) -> tuple[list[str], Ints, list[str]]:
    lines = text.split("\n")
    if '"' in text:
        _join_quoted(lines)
    marks = "".join(mark for mark in "#%" if not _starts_names(mark, text))
    comment = re.compile(r"\s*(?:[#%](?:[#%\s]|$)|//|```" + (f"|[{marks}])" if marks else ")"))
    kept = [
        bool(content := line.lstrip(_FILLER)) and not (content[0] in "#%/`" and comment.match(line))
        for line in lines
    ]
    flags = np.array(kept)
    inner = np.flatnonzero(~flags & np.logical_or.accumulate(flags)).tolist()
    comments = [lines[index] for index in inner if lines[index].strip(_FILLER + "`")]
    return list(compress(lines, kept)), np.flatnonzero(flags) + 1, comments


def _starts_names(mark: str, text: str) -> bool:
    """Whether it starts a cell in mid-line, outside a comment, as in a list of hashtags."""
    found = re.finditer(rf'{mark}(?<=[,;|\t "]{mark})\w', text)
    starts = (text.rfind("\n", 0, hit.start()) + 1 for hit in islice(found, _SAMPLE))
    return any(not text.startswith(f"{mark} ", start) for start in starts)


def _join_quoted(lines: list[str]) -> None:
    """Put a cell that spans lines on its first one. The others stay, blank, to keep the count."""
    opened = None
    quotes = np.fromiter(map(str.count, lines, repeat('"')), np.int64, len(lines))
    for index in np.flatnonzero(quotes % 2).tolist():
        line = lines[index]
        if opened is not None:
            lines[opened] = " ".join(lines[opened : index + 1])
            lines[opened + 1 : index + 1] = [""] * (index - opened)
            opened = None
        elif line[0] not in "#%" and _OPEN_QUOTE.search(line):
            opened = index
    if opened is not None:
        raise InputError(f"line {opened + 1}: a quote is never closed")


def _split(lines: Sequence[str], separator: str, quoted: bool = True) -> Iterator[list[str]]:
    if not quoted:
        split_at = None if separator == _BLANKS else separator
        yield from map(str.split, lines, repeat(split_at))
        return
    if separator == _BLANKS:
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"the cells cannot be told apart: {error}") from None


def _separator(sample: list[str]) -> str:
    """The one that shows a known header, or else the first that splits the rows below any title."""
    rows = {
        separator: [next(_split([line], separator, '"' in line)) for line in sample]
        for separator in _SEPARATORS + _BLANKS
    }
    for separator, split in rows.items():
        if any(map(end_columns, split[:MAX_TITLES])) and len(split[-1]) > 1:
            return separator
    lower = {separator: split[len(sample) // 2 :] for separator, split in rows.items()}
    if _blank_separated_numbers(lower[_BLANKS], lower["\t"]):
        return _BLANKS
    fitting = (s for s in _SEPARATORS if _mostly_split(lower[s]) or _mostly_split(rows[s]))
    separator = next(fitting, _BLANKS)
    if separator == ",":
        return next((other for other in "| " if _decimal_commas(lower[other])), ",")
    return separator


def _mostly_split(rows: list[list[str]]) -> bool:
    return 2 * sum(len(row) > 1 for row in rows) > len(rows)


def _blank_separated_numbers(by_blanks: list[list[str]], by_tabs: list[list[str]]) -> bool:
    """Numbers are parted by any blanks, unless tabs alone make even rows (with empty cells)."""
    numbers = all(len(row) > 1 and all(map(is_number, row[:200])) for row in by_blanks)
    spaced = any(" " in cell.strip() for row in by_tabs for cell in row)
    return numbers and (spaced or not _even(by_tabs))


def _even(rows: list[list[str]]) -> bool:
    return len(set(map(len, rows))) == 1


def _decimal_commas(rows: list[list[str]]) -> bool:
    """The rows have three columns or more, and every comma is inside a number."""
    return (
        _even(rows)
        and len(rows[0]) > 2
        and all(is_number(cell) for row in rows for cell in row if "," in cell)
    )
