"""Numbers as people write them: 1234.5, $1,234.50, 1 234,50 €, (12.50), 12 %."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats import StoredNumber
from adacost_bench.tables.schema import NumberColumn
from adacost_bench.tables.text import fold, missing_words, tidy

MARKS = {".": "point", ",": "comma"}

_CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[£¥\u20a0-\u20bf]|kr\.?|zł|Kč|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD"
)
_DRESSED = re.compile(
    rf"(?P<before>[-+(]? ?(?P<prefix>{_CURRENCY})? ?[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<after>\)? ?(?P<suffix>%|{_CURRENCY})? ?[-)]?)"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_LOOKALIKES = str.maketrans("\u2212\u2013\u2019", "--'")
# Thousands come in threes, or in India in twos before the last three.
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other}' ])"
        r"(?:(?:[0-9]{3}\1)*|(?:[0-9]{2}\1)+)[0-9]{3})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
# A leading zero means something, and a float cannot hold a card number's last digits.
_CODE = re.compile(r"\n(?:0[0-9]++|[0-9]{16,}+)(?=\n)")


class NotANumber(InputError):
    """A word, or a code, in a column that was taken for numbers."""


def parse(cell: str, mark: str) -> float | None:
    """The number that a cell holds under a decimal mark, if it holds one."""
    parts = _parts(cell)
    if not parts or not _DIGITS[mark].fullmatch(parts["digits"]):
        return None
    sign = _SIGNS.get(re.sub(r"[^-+()]", "", parts["before"] + parts["after"]))
    if sign is None:
        return None
    digits = re.sub(f"[^0-9{mark}]", "", parts["digits"]).replace(mark, ".")
    number = float(f"{sign}{digits}{parts['power'] or ''}")
    return number if math.isfinite(number) else None


def is_number(cell: str) -> bool:
    return any(parse(cell, mark) is not None for mark in MARKS)


def has_code(cells: Sequence[str]) -> bool:
    """Whether some cell is a run of digits that a number would not do justice to."""
    return bool(_CODE.search("\n" + "\n".join(cells).replace(" ", "") + "\n"))


def _parts(cell: str) -> re.Match[str] | None:
    return _DRESSED.fullmatch(tidy(cell).translate(_LOOKALIKES)) if len(cell) < 400 else None


def _mark_shown(cells: Sequence[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    for cell in cells:
        if ("." in cell or "," in cell) and not isinstance(cell, StoredNumber):
            fitting = [mark for mark in MARKS if parse(cell, mark) is not None]
            if len(fitting) == 1:
                return fitting[0]
            if fitting and cell.lstrip(" -(").startswith(("$", "£")):
                return "."
    return None


class NumberReader:
    """Reads a table's columns as numbers, and holds each to one decimal mark from top to bottom."""

    def __init__(self, table: TableFile) -> None:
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
        for chunk in self._table.chunks():
            columns = (chunk.column(place) for place in range(chunk.width))
            votes = Counter(mark for cells in columns if (mark := self._vote(cells)))
            if votes:
                return max(MARKS, key=votes.__getitem__)
        return None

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

    def _vote(self, cells: list[str]) -> str | None:
        text = "".join(cells)
        mark = _mark_shown(cells) if "." in text or "," in text else None
        if mark and all(is_number(cell) or fold(cell) in self._missing for cell in set(cells)):
            return mark
        return None

    def _mark(self, chunk: Chunk, place: int, cells: list[str], text: str) -> str:
        """The column's own mark if it shows one, or else the file's. "1,234" shows neither."""
        if mark := self._table.options.decimal or self._marks.get(place):
            return mark
        if "." not in text and "," not in text:
            return "."
        if not (mark := _mark_shown(cells)):
            written = (cell for cell in cells if not isinstance(cell, StoredNumber))
            doubtful = next(
                (cell for cell in written if parse(cell, ".") != parse(cell, ",")), None
            )
            if doubtful is None:
                return "."
            mark = self.decimal or self._usual_mark(doubtful, chunk, place)
        return self._marks.setdefault(place, mark)

    def _usual_mark(self, cell: str, chunk: Chunk, place: int) -> str:
        if "," not in cell and self._table.separator == "," and "€" not in cell:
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
        number, parts = parse(cell, mark), _parts(cell)
        if number is None or parts is None:
            raise not_a_number(cell, self._at(cell, chunk, place), mark)
        unit = parts["prefix"] or parts["suffix"]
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
            f"'{tidy(cell)}' is no number under the decimal {MARKS[mark]} that this column has.",
            "Write the column in one way, or check `decimal`. If it holds codes, list it under"
            " `categorical`.",
            where,
        )
    return NotANumber(
        f"'{tidy(cell)[:60]}' stands in a column of numbers.",
        "Mend it, or list it under `missing` if it stands for no value.",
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
