"""Columns of numbers, read under the decimal mark and on the scale that training found."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk, ChunkSource
from adacost_bench.tables.formats import StoredNumber, StoredPercent
from adacost_bench.tables.number_text import MARKS, mark_shown, parse, unit_of
from adacost_bench.tables.numbers import NotANumber, NumberReader
from adacost_bench.tables.schema import SHOWN_AS_PERCENT, NumberColumn
from adacost_bench.tables.spellings import truth
from adacost_bench.tables.text import fold, tidy


class TrainedNumberReader(NumberReader):
    """A cell's value depends on no other cell. Other cells can only get the table refused."""

    def __init__(self, table: ChunkSource, columns: Mapping[int, NumberColumn]) -> None:
        super().__init__(table)
        self.columns = columns
        shown = {column.decimal for column in columns.values() if column.decimal}
        common = shown.pop() if len(shown) == 1 else None
        self._trained_marks = {
            place: mark for place, column in columns.items() if (mark := column.decimal or common)
        }
        self._marks |= self._trained_marks
        self._with_other_mark: dict[int, str] = {}
        self._percent_signs: set[int] = set()
        self._past_one: set[int] = set()
        self._filled: set[int] = set()

    def read(self, chunk: Chunk, place: int, *, refuse_codes: bool = False) -> Floats:
        numbers = super().read(chunk, place)
        if self.columns[place].unit == "%" and not np.isnan(numbers).all():
            self._filled.add(place)
            if (np.abs(numbers) > 1).any():
                self._past_one.add(place)
        return numbers

    def refuse_two_readings(self, chunk: Chunk, places: Iterable[int]) -> None:
        """Once the table has shown the other mark, training's is no guide to a cell like 1.234."""
        shown = {self._trained_marks[place]: it for place, it in self._with_other_mark.items()}
        for place in places:
            mark = self._trained_marks.get(place)
            if mark in shown and (cell := self._two_readings(chunk, place)):
                raise InputError(
                    f"'{tidy(cell)}' can be read in two ways: training had a decimal"
                    f" {MARKS[mark]}, and this table's '{tidy(shown[mark])}' has a decimal"
                    f" {MARKS[_other(mark)]}.",
                    "Set `decimal` to this table's mark.",
                    self._at(cell, chunk, place),
                )

    def output_mark(self) -> str:
        """The mark that the table's first rows show, or else training's if it needs no quotes."""
        first = next(self._table.chunks(), None)
        shown = self._table.options.decimal or (first and self._shown_in(first))
        usable = (mark for mark in self._trained_marks.values() if mark != self._table.separator)
        return shown or next(usable, ".")

    def warnings(self) -> dict[str, str]:
        """By column, where the scale of percentages had to be assumed."""
        found = {}
        for place in self._filled - self._past_one - self._percent_signs:
            found[self.columns[place].name] = (
                "had a % sign in training, and now has only plain numbers up to 1. They are read"
                " as per cent, so 0.12 means 0.12%. If it should mean 12%, multiply by 100."
            )
        for place in self._percent_signs:
            if (column := self.columns[place]).unit == "":
                found[column.name] = (
                    "had plain numbers in training, and now has percentages. 12% is read as"
                    f" {12 if _is_per_cent(column) else 0.12}, which fits training's range."
                )
        return found

    def _percentages(self, cells: list[str], place: int) -> list[str]:
        self._percent_signs.add(place)
        if (column := self.columns[place]).unit is None or not _is_per_cent(column):
            return cells
        return [StoredNumber(_shifted(c, 2)) if isinstance(c, StoredPercent) else c for c in cells]

    def _one(self, cell: str, mark: str, chunk: Chunk, place: int) -> float:
        column = self.columns[place]
        if fold(cell) in self._missing:
            return super()._one(cell, mark, chunk, place)
        if parse(cell, mark) is None:
            if (said := truth(cell)) is not None and (column.fractions or column.unit is None):
                return float(said)
            may_differ = place in self._trained_marks and not self._table.options.decimal
            if may_differ and parse(cell, _other(mark)) is not None:
                self._with_other_mark.setdefault(place, cell)
                mark = _other(mark)
        number, unit = super()._one(cell, mark, chunk, place), unit_of(cell)
        trained = "%" if column.unit == SHOWN_AS_PERCENT else column.unit
        if unit and trained and unit != trained:
            raise NotANumber(
                f"'{tidy(cell)}' is in {unit}, and in training this column was in {trained}.",
                f"Convert it to {trained}.",
                self._at(cell, chunk, place),
            )
        if unit != "%":
            return number
        self._percent_signs.add(place)
        return number if _is_per_cent(column) else _shifted(repr(number), -2)

    def _two_readings(self, chunk: Chunk, place: int) -> str | None:
        """A cell such as 1.234, unless the column's other cells bear out training's mark."""
        cells = [
            it for it in dict.fromkeys(chunk.column(place)) if not isinstance(it, StoredNumber)
        ]
        if place not in self._with_other_mark and mark_shown(cells):
            return None
        return next((it for it in cells if len({parse(it, m) for m in MARKS} - {None}) == 2), None)


def _is_per_cent(column: NumberColumn) -> bool:
    """Whether training would have had 12% as 12, and not as 0.12."""
    return column.unit == "%" or not (column.unit == SHOWN_AS_PERCENT or column.fractions)


def _shifted(number: str, places: int) -> float:
    """0.07 * 100 is not 7 in floating point, and a rule's limit may be just that."""
    return float(Decimal(number).scaleb(places))


def _other(mark: str) -> str:
    return "," if mark == "." else "."
