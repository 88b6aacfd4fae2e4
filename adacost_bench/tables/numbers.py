"""Columns of numbers: learning each one's decimal mark and unit, and reading by them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import Hint, InputError
from adacost_bench.tables.chunk import Chunk, ChunkSource, StoredNumber, StoredPercent
from adacost_bench.tables.number_text import MARKS, has_code, is_number, mark_shown, parse, unit_of
from adacost_bench.tables.schema import SHOWN_AS_PERCENT, NumberColumn
from adacost_bench.tables.spellings import truth
from adacost_bench.tables.text import fold, missing_words, tidy


class NotANumber(InputError):
    """A word, or a code, in a column that was taken for numbers."""


class NumberReader:
    """Learns how a table writes numbers, and holds each column to one decimal mark and one unit."""

    def __init__(self, table: ChunkSource) -> None:
        self._table = table
        self._missing = missing_words(table.options.missing, among_numbers=True)
        self._missing_numbers = [
            float(w) for w in self._missing if re.fullmatch(r"-?\d+(\.\d+)?", w)
        ]
        self._gaps_met: set[str] = set()
        self._marks: dict[int, str] = {}
        self._units: dict[int, str] = {}

    @cached_property
    def decimal(self) -> str | None:
        """The mark that most columns show, in the first rows that show any."""
        if self._table.options.decimal:
            return self._table.options.decimal
        return next(filter(None, map(self._shown_in, self._table.chunks())), None)

    def learnt(self, index: int, name: str) -> NumberColumn:
        """How a column has been read, once all of it has."""
        decimal = self._table.options.decimal or self._marks.get(index)
        return NumberColumn(name, decimal, self._units.get(index, ""))

    def read(self, chunk: Chunk, index: int, *, refuse_codes: bool = False) -> Floats:
        numbers = chunk.plain_numbers(index, self._table.options.decimal or self._marks.get(index))
        if numbers is None:
            numbers = self._from_text(chunk, index, refuse_codes)
        if self._missing_numbers:
            numbers[np.isin(numbers, self._missing_numbers)] = np.nan
        return numbers

    def _from_text(self, chunk: Chunk, index: int, refuse_codes: bool) -> Floats:
        cells = chunk.column(index)
        if self._gaps_met and not self._gaps_met.isdisjoint(cells):
            cells = ["" if cell in self._gaps_met else cell for cell in cells]
        text = "\n".join(cells)
        has_fractions = index in self._marks or "." in text or "," in text
        if refuse_codes and not has_fractions and has_code([text]):
            raise NotANumber("The column holds codes.")
        mark = self._mark(chunk, index, cells, text)
        if StoredPercent in map(type, cells):
            cells = self._percentages(cells, index)
        if (numbers := _plain(cells, text, mark)) is not None:
            return numbers
        written = dict.fromkeys(cell for cell in cells if not isinstance(cell, StoredNumber))
        known = {cell: self._one(cell, mark, chunk, index) for cell in written}
        numbers = np.array(
            [float(c or "nan") if isinstance(c, StoredNumber) else known[c] for c in cells]
        )
        if np.isinf(numbers).any():
            cell = cells[np.isinf(numbers).argmax()]
            raise not_a_number(cell, self._at(cell, chunk, index), mark)
        return numbers

    def _percentages(self, cells: list[str], index: int) -> list[str]:
        """A workbook holds 12% as 0.12, and training takes it so."""
        self._units.setdefault(index, SHOWN_AS_PERCENT)
        return cells

    def _shown_in(self, chunk: Chunk) -> str | None:
        columns = (chunk.column(index) for index in range(chunk.width))
        votes = Counter(mark for cells in columns if (mark := self._vote(cells)))
        return max(MARKS, key=votes.__getitem__) if votes else None

    def _vote(self, cells: list[str]) -> str | None:
        text = "".join(cells)
        mark = mark_shown(cells) if "." in text or "," in text else None
        if mark and all(is_number(cell) or fold(cell) in self._missing for cell in set(cells)):
            return mark
        return None

    def _mark(self, chunk: Chunk, index: int, cells: list[str], text: str) -> str:
        """The column's own mark if it shows one, or else the file's. "1,234" shows neither."""
        if mark := self._table.options.decimal or self._marks.get(index):
            return mark
        if "." not in text and "," not in text:
            return "."
        if not (mark := mark_shown(cells)):
            written = (cell for cell in cells if not isinstance(cell, StoredNumber))
            doubtful = next(
                (cell for cell in written if parse(cell, ".") != parse(cell, ",")), None
            )
            if doubtful is None:
                return "."
            mark = self.decimal or self._usual_mark(doubtful, chunk, index)
        return self._marks.setdefault(index, mark)

    def _usual_mark(self, cell: str, chunk: Chunk, index: int) -> str:
        # No program that writes 1.234 for a thousand separates cells with commas or spaces.
        if "," not in cell and self._table.separator in ", " and "€" not in cell:
            return "."
        readings = (Hint('{:g} with {decimal:"{}"}', parse(cell, mark), mark) for mark in MARKS)
        raise InputError(
            f"'{tidy(cell)}' can be read in two ways, and no other number in the file settles it.",
            Hint("Set {decimal}: it is {} and {}.", *readings),
            self._at(cell, chunk, index),
        )

    def _one(self, cell: str, mark: str, chunk: Chunk, index: int) -> float:
        if fold(cell) in self._missing:
            self._gaps_met.add(cell)
            return math.nan
        if (number := parse(cell, mark)) is None:
            raise not_a_number(cell, self._at(cell, chunk, index), mark)
        unit = unit_of(cell)
        if unit and self._units.setdefault(index, unit) != unit:
            raise NotANumber(
                f"'{tidy(cell)}' is in {unit}, and numbers above it are in {self._units[index]}.",
                "Convert the column to one unit.",
                self._at(cell, chunk, index),
            )
        return number

    def _at(self, cell: str, chunk: Chunk, index: int) -> str:
        line = chunk.lines[chunk.column(index).index(cell)]
        return self._table.at(line, self._table.names[index])


def not_a_number(cell: str, where: str, mark: str) -> NotANumber:
    if is_number(cell):
        return NotANumber(
            f"'{tidy(cell)}' is not a number with this column's decimal {MARKS[mark]}.",
            Hint("Write the column in one way, or check {decimal}."),
            where,
        )
    return NotANumber(
        f"'{tidy(cell)[:60]}' is not a number.",
        Hint("Correct it, or list it {missing.under} if it stands for no value."),
        where,
    )


def _plain(cells: list[str], text: str, mark: str) -> Floats | None:
    """The fast path, for cells that float() reads just as `parse` would."""
    if text.encode().translate(None, f"0123456789+-eE \n{mark}".encode()):
        return None
    if mark == ",":
        if text.count("\n") >= len(cells):
            return None
        cells = text.replace(",", ".").split("\n")
    for attempt in (cells, (cell or "nan" for cell in cells)):
        try:
            numbers = np.fromiter(map(float, attempt), np.float64, len(cells))
        except ValueError:
            continue
        return None if np.isinf(numbers).any() else numbers
    return None


class TrainedNumberReader(NumberReader):
    """A cell's value depends on no other cell. Other cells can only get the table refused."""

    def __init__(self, table: ChunkSource, columns: Mapping[int, NumberColumn]) -> None:
        super().__init__(table)
        self.columns = columns
        shown = {column.decimal for column in columns.values() if column.decimal}
        common = shown.pop() if len(shown) == 1 else None
        self._trained_marks = {
            index: mark for index, column in columns.items() if (mark := column.decimal or common)
        }
        self._marks |= self._trained_marks
        self._with_other_mark: dict[int, str] = {}
        self._percent_signs: set[int] = set()
        self._past_one: set[int] = set()
        self._filled: set[int] = set()

    def read(self, chunk: Chunk, index: int, *, refuse_codes: bool = False) -> Floats:
        numbers = super().read(chunk, index)
        if self.columns[index].unit == "%" and not np.isnan(numbers).all():
            self._filled.add(index)
            if (np.abs(numbers) > 1).any():
                self._past_one.add(index)
        return numbers

    def refuse_two_readings(self, chunk: Chunk, indices: Iterable[int]) -> None:
        """Once the table has shown the other mark, training's is no guide to a cell like 1.234."""
        shown = {self._trained_marks[index]: cell for index, cell in self._with_other_mark.items()}
        for index in indices:
            mark = self._trained_marks.get(index)
            if mark in shown and (cell := self._two_readings(chunk, index)):
                raise InputError(
                    f"'{tidy(cell)}' can be read in two ways: training had a decimal"
                    f" {MARKS[mark]}, and this table's '{tidy(shown[mark])}' has a decimal"
                    f" {MARKS[_other(mark)]}.",
                    Hint("Set {decimal} to this table's mark."),
                    self._at(cell, chunk, index),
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
        for index in self._filled - self._past_one - self._percent_signs:
            found[self.columns[index].name] = (
                "had a % sign in training, and now has only plain numbers up to 1. They are read"
                " as per cent, so 0.12 means 0.12%. If it should mean 12%, multiply by 100."
            )
        for index in self._percent_signs:
            if (column := self.columns[index]).unit == "":
                found[column.name] = (
                    "had plain numbers in training, and now has percentages. 12% is read as"
                    f" {12 if _is_per_cent(column) else 0.12}, which fits training's range."
                )
        return found

    def _percentages(self, cells: list[str], index: int) -> list[str]:
        self._percent_signs.add(index)
        if (column := self.columns[index]).unit is None or not _is_per_cent(column):
            return cells
        return [StoredNumber(_shifted(c, 2)) if isinstance(c, StoredPercent) else c for c in cells]

    def _one(self, cell: str, mark: str, chunk: Chunk, index: int) -> float:
        column = self.columns[index]
        if fold(cell) in self._missing:
            return super()._one(cell, mark, chunk, index)
        if parse(cell, mark) is None:
            if (said := truth(cell)) is not None and (column.fractions or column.unit is None):
                return float(said)
            may_differ = index in self._trained_marks and not self._table.options.decimal
            if may_differ and parse(cell, _other(mark)) is not None:
                self._with_other_mark.setdefault(index, cell)
                mark = _other(mark)
        number, unit = super()._one(cell, mark, chunk, index), unit_of(cell)
        trained = "%" if column.unit == SHOWN_AS_PERCENT else column.unit
        if unit and trained and unit != trained:
            raise NotANumber(
                f"'{tidy(cell)}' is in {unit}, and in training this column was in {trained}.",
                f"Convert it to {trained}.",
                self._at(cell, chunk, index),
            )
        if unit != "%":
            return number
        self._percent_signs.add(index)
        return number if _is_per_cent(column) else _shifted(repr(number), -2)

    def _two_readings(self, chunk: Chunk, index: int) -> str | None:
        """A cell such as 1.234, unless the column's other cells bear out training's mark."""
        cells = [
            cell
            for cell in dict.fromkeys(chunk.column(index))
            if not isinstance(cell, StoredNumber)
        ]
        if index not in self._with_other_mark and mark_shown(cells):
            return None
        readings = ((cell, {parse(cell, mark) for mark in MARKS} - {None}) for cell in cells)
        return next((cell for cell, numbers in readings if len(numbers) == 2), None)


def _is_per_cent(column: NumberColumn) -> bool:
    """Whether training would have had 12% as 12, and not as 0.12."""
    return column.unit == "%" or not (column.unit == SHOWN_AS_PERCENT or column.fractions)


def _shifted(number: str, indices: int) -> float:
    """0.07 * 100 is not 7 in floating point, and a rule's limit may be just that."""
    return float(Decimal(number).scaleb(indices))


def _other(mark: str) -> str:
    return "," if mark == "." else "."
