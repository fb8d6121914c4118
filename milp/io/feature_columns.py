"""Which columns of a table are features, and which one names the rows."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.io import columns as shape
from milp.io.columns import called, places, spelled
from milp.io.features import similarity_listing
from milp.io.listing import Listing, place_of, repeated, shown
from milp.io.matrices import ends_in_totals
from milp.io.numbers import Numbers
from milp.io.questions import AmbiguousInput
from milp.io.reading import Reading

# A title can raise a question that the numbers alone would not.
_OUTCOME = re.compile(r"(target|class|label|cluster|group)(e?s)?")
_AMOUNT = re.compile(r"(\W{1,2}|[A-Z]{3} )[\d.,]+|-?\d[\d., ]*[^\d.,][^\d]{0,5}")


def feature_listing(
    titles: list[str],
    columns: Sequence[Any],
    lines: Ints | None,
    reading: Reading,
    names: list[str] | None = None,
    names_first: bool = False,
) -> Listing:
    """A column is a sequence of text or an array of numbers. `names` are a frame's index."""
    table = _Columns(titles, columns, lines, reading)
    naming = table.naming() if reading.name_column or not (names and names_first) else None
    if naming is not None:
        names = list(map(str, columns[naming]))
    chosen = table.features(naming, named=names is not None and not shape.counts_rows(names))
    listing = similarity_listing(table.numbers(chosen), names, reading)
    if naming is not None and titles[naming]:
        listing.notes.append(f"names from {shown(titles[naming])}")
    others = sorted(set(range(len(titles))) - {*chosen, naming})
    listing.left_out = [titles[at] or f"column {at + 1}" for at in others]
    return listing


class _Columns:
    def __init__(
        self, titles: list[str], columns: Sequence[Any], lines: Ints | None, reading: Reading
    ) -> None:
        self.titles, self.columns, self.lines, self.reading = titles, columns, lines, reading
        self.dropped = places(reading.drop_columns or (), titles)
        self.wanted = places(reading.columns or (), titles)
        self.kept = [at for at in range(len(titles)) if at not in self.dropped]
        self.values = {
            at: shape.plain_numbers(columns[at])
            for at in self.kept
            if shape.mostly_numbers(columns[at])
        }

    def naming(self) -> int | None:
        """The first column that is mostly distinct text, or else one that evidently holds ids."""
        if self.reading.name_column is not None:
            return self._checked(places([self.reading.name_column], self.titles)[0])
        free = [at for at in self.kept if at not in self.wanted]
        titled = [at for at in free if self.titles[at] and shape.titled_id(self.titles[at])]
        words = [at for at in free if at not in self.values and not (at and self._amounts(at))]
        ids = [at for at in free if self._holds_ids(at) or (self.wanted and not at)]
        for at in words + titled + ids:
            cells = shape.texts(self.columns[at])
            varied = 2 * len(set(cells)) > min(len(self.columns[at]), shape.SAMPLE)
            if varied and (at in words or at in titled or shape.distinct(self.values[at])):
                return self._checked(at)
        # Text in front that has too many values for classes holds names, if repeated ones.
        first = shape.texts(self.columns[0]) if 0 in words else []
        return self._checked(0) if len(set(first)) ** 2 > 4 * len(first) else None

    def features(self, naming: int | None, named: bool) -> list[int]:
        if self.wanted:
            return [at for at in self.wanted if at not in self.dropped]
        others = [at for at in self.kept if at != naming]
        for at in others:
            if at not in self.values and self._amounts(at):
                cell = shown(shape.texts(self.columns[at])[0])
                question = f"{called(at, self.titles)} holds {cell}: write the number alone"
                raise AmbiguousInput(question, [self._leave_out([at])])
        chosen = [at for at in others if at in self.values and not self._holds_ids(at)]
        doubts = {at: doubt for at in chosen if (doubt := self._doubt(at, chosen, named))}
        if doubts and len(chosen) > 1:
            # Some column must be left as a feature.
            raise self._question(dict(list(doubts.items())[: len(chosen) - 1]), chosen, named)
        return chosen

    def numbers(self, chosen: list[int]) -> Floats:
        numbers = Numbers(self.reading.decimal)
        table = np.empty((len(self.columns[0]) if chosen else 0, len(chosen)))
        for feature, at in enumerate(chosen):
            table[:, feature] = numbers.read(self.columns[at], self.lines)
            for row in np.flatnonzero(~np.isfinite(table[:, feature]))[:1].tolist():
                question = f"{place_of(self.lines, row)}{called(at, self.titles)} has no number"
                remedy = "fill it in or remove the row"
                raise AmbiguousInput(f"{question}: {remedy}", [self._leave_out([at])])
        numbers.finish()
        if ends_in_totals(table):
            raise InputError(f"{place_of(self.lines, len(table) - 1)}remove this row of totals")
        return table

    def _checked(self, at: int) -> int:
        names, column = list(map(str, self.columns[at])), called(at, self.titles)
        if "" in names:
            fault = f"{place_of(self.lines, names.index(''))}the row has no name in {column}"
        elif (name := repeated(names)) is not None:
            fault = f"two rows are called {shown(name)} in {column}"
        else:
            return at
        if self.reading.name_column is not None:
            raise InputError(fault)
        raise AmbiguousInput(f"{fault}: name that row anew or remove it", [self._leave_out([at])])

    def _amounts(self, at: int) -> bool:
        """Numbers with a unit."""
        cells = shape.texts(self.columns[at])
        return 2 * sum(_AMOUNT.fullmatch(cell) is not None for cell in cells) > len(cells)

    def _holds_ids(self, at: int) -> bool:
        """By its title, by a blank one among others, or because it counts the rows."""
        if at not in self.values:
            return False
        title, values = self.titles[at], self.values[at]
        if shape.titled_id(title) and (title or (at == 0 and any(self.titles))):
            return True
        return len(values) >= 5 and shape.consecutive(values) and at in (0, len(self.titles) - 1)

    def _doubt(self, at: int, chosen: list[int], named: bool) -> str | None:
        values = self.values[at]
        if _OUTCOME.fullmatch(shape.last_word(self.titles[at])):
            return "classes"
        if shape.like_times(values):
            return "times"
        if shape.like_ids(values) or (at == chosen[0] and self._leading_ids(chosen, named)):
            return "ids"
        if not _coded(values):
            return None
        kind = "flags" if np.ptp(values) == 1 and len(set(values)) == 2 else "classes"
        spans = [(v.min(), v.max()) for v in map(self.values.__getitem__, chosen[:99]) if _coded(v)]
        if 2 * len(spans) <= len(chosen[:99]):
            return kind
        # Where most columns hold a few small numbers, a class stands at one end, on its own scale.
        usual = max(spans, key=spans.count)
        odd = (values.min(), values.max()) != usual and 2 * spans.count(usual) > len(spans)
        balanced = 4 * np.unique(values, return_counts=True)[1].max() < 3 * len(values)
        return kind if odd and balanced and at in (chosen[0], chosen[-1]) else None

    def _leading_ids(self, chosen: list[int], named: bool) -> bool:
        """Distinct whole numbers in front. Behind names they must be many, and alone in that."""
        first, *rest = (self.values[at] for at in chosen[:2])
        if len(first) < 3 or not shape.distinct(first):
            return False
        alone = len(first) >= 20 and not any(map(shape.distinct, rest))
        return chosen[0] == 0 or not named or alone

    def _question(self, doubts: dict[int, str], chosen: list[int], named: bool) -> AmbiguousInput:
        told = [f"{called(at, self.titles)} may hold {kind}" for at, kind in doubts.items()]
        answers = [self._leave_out(list(doubts))]
        ids = [at for at, kind in doubts.items() if kind == "ids"]
        if ids and not named:
            # Without names of their own, the rows would silently be numbered.
            rest = [at for at in doubts if at != ids[0]]
            options = {"name_column": spelled(ids[:1], self.titles)[0]}
            options |= self._leave_out(rest)[1] if rest else {}
            answers = [(f"names from {called(ids[0], self.titles)}", options)]
        answers.append(("use all as features", {"columns": spelled(chosen, self.titles)}))
        more = ", and more" if len(told) > 4 else ""
        return AmbiguousInput(f"{', '.join(told[:4])}{more}, and not a feature", answers)

    def _leave_out(self, more: list[int]) -> tuple[str, dict[str, Any]]:
        label = f"leave out {called(more[0], self.titles) if len(more) == 1 else 'these columns'}"
        return label, {"drop_columns": spelled(sorted(self.dropped + more), self.titles)}


def _coded(values: Floats) -> bool:
    """A few small whole numbers, over and over."""
    kinds = len(np.unique(values))
    if not (shape.whole(values) and 2 <= kinds <= len(values) // 2):
        return False
    return kinds == 2 or (-1 <= values.min() <= 2 and values.max() <= 2 * kinds)
