"""A table's columns of numbers, each under one decimal mark and one unit."""

import math
import re
from collections import Counter
from functools import cached_property

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk, ChunkSource
from adacost_bench.tables.formats import StoredNumber, StoredPercent
from adacost_bench.tables.number_text import MARKS, has_code, is_number, mark_shown, parse, unit_of
from adacost_bench.tables.schema import SHOWN_AS_PERCENT, NumberColumn
from adacost_bench.tables.text import fold, missing_words, tidy


class NotANumber(InputError):
    """A word, or a code, in a column that was taken for numbers."""


class NumberReader:
    """Reads a table's columns as numbers, and holds each to one decimal mark from top to bottom."""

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

    def learnt(self, place: int, name: str) -> NumberColumn:
        """How a column has been read, once all of it has."""
        decimal = self._table.options.decimal or self._marks.get(place)
        return NumberColumn(name, decimal, self._units.get(place, ""))

    def read(self, chunk: Chunk, place: int, *, refuse_codes: bool = False) -> Floats:
        numbers = chunk.plain_numbers(place, self._table.options.decimal or self._marks.get(place))
        if numbers is None:
            numbers = self._from_text(chunk, place, refuse_codes)
        if self._missing_numbers:
            numbers[np.isin(numbers, self._missing_numbers)] = np.nan
        return numbers

    def _from_text(self, chunk: Chunk, place: int, refuse_codes: bool) -> Floats:
        cells = chunk.column(place)
        if self._gaps_met and not self._gaps_met.isdisjoint(cells):
            cells = ["" if cell in self._gaps_met else cell for cell in cells]
        text = "\n".join(cells)
        has_fractions = place in self._marks or "." in text or "," in text
        if refuse_codes and not has_fractions and has_code([text]):
            raise NotANumber("The column holds codes.")
        mark = self._mark(chunk, place, cells, text)
        if StoredPercent in map(type, cells):
            cells = self._percentages(cells, place)
        if (numbers := _plain(cells, text, mark)) is not None:
            return numbers
        written = dict.fromkeys(cell for cell in cells if not isinstance(cell, StoredNumber))
        known = {cell: self._one(cell, mark, chunk, place) for cell in written}
        numbers = np.array(
            [float(c or "nan") if isinstance(c, StoredNumber) else known[c] for c in cells]
        )
        if np.isinf(numbers).any():
            cell = cells[np.isinf(numbers).argmax()]
            raise not_a_number(cell, self._at(cell, chunk, place), mark)
        return numbers

    def _percentages(self, cells: list[str], place: int) -> list[str]:
        """A workbook holds 12% as 0.12, and training takes it so."""
        self._units.setdefault(place, SHOWN_AS_PERCENT)
        return cells

    def _shown_in(self, chunk: Chunk) -> str | None:
        columns = (chunk.column(place) for place in range(chunk.width))
        votes = Counter(mark for cells in columns if (mark := self._vote(cells)))
        return max(MARKS, key=votes.__getitem__) if votes else None

    def _vote(self, cells: list[str]) -> str | None:
        text = "".join(cells)
        mark = mark_shown(cells) if "." in text or "," in text else None
        if mark and all(is_number(cell) or fold(cell) in self._missing for cell in set(cells)):
            return mark
        return None

    def _mark(self, chunk: Chunk, place: int, cells: list[str], text: str) -> str:
        """The column's own mark if it shows one, or else the file's. "1,234" shows neither."""
        if mark := self._table.options.decimal or self._marks.get(place):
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
            mark = self.decimal or self._usual_mark(doubtful, chunk, place)
        return self._marks.setdefault(place, mark)

    def _usual_mark(self, cell: str, chunk: Chunk, place: int) -> str:
        # No program that writes 1.234 for a thousand separates cells with commas or spaces.
        if "," not in cell and self._table.separator in ", " and "€" not in cell:
            return "."
        readings = (f'{parse(cell, mark):g} with `decimal: "{mark}"`' for mark in MARKS)
        raise InputError(
            f"'{tidy(cell)}' can be read in two ways, and no other number in the file settles it.",
            f"Set `decimal`: it is {' and '.join(readings)}.",
            self._at(cell, chunk, place),
        )

    def _one(self, cell: str, mark: str, chunk: Chunk, place: int) -> float:
        if fold(cell) in self._missing:
            self._gaps_met.add(cell)
            return math.nan
        if (number := parse(cell, mark)) is None:
            raise not_a_number(cell, self._at(cell, chunk, place), mark)
        unit = unit_of(cell)
        if unit and self._units.setdefault(place, unit) != unit:
            raise NotANumber(
                f"'{tidy(cell)}' is in {unit}, and numbers above it are in {self._units[place]}.",
                "Convert the column to one unit, or list it under `categorical` or `drop`.",
                self._at(cell, chunk, place),
            )
        return number

    def _at(self, cell: str, chunk: Chunk, place: int) -> str:
        line = chunk.lines[chunk.column(place).index(cell)]
        return self._table.at(line, self._table.names[place])


def not_a_number(cell: str, where: str, mark: str) -> NotANumber:
    if is_number(cell):
        return NotANumber(
            f"'{tidy(cell)}' is not a number with this column's decimal {MARKS[mark]}.",
            "Write the column in one way, or check `decimal`. If it holds codes, list it under"
            " `categorical`.",
            where,
        )
    return NotANumber(
        f"'{tidy(cell)[:60]}' is not a number.",
        "Correct it, or list it under `missing` if it stands for no value.",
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
