"""Regular lines of a CSV file, parsed by pyarrow with no Python string for each cell."""

from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from adacost_bench.base.arrays import Floats
from adacost_bench.tables.formats.arrow_chunk import ArrowChunk

_MAX_DIGITS = 15  # A longer whole number is a code.
# A cell that starts as a spreadsheet's formula might, and is no plain number.
_MAYBE_FORMULA = r"^([\x00-\x1f]|[^!-~]*([=@]|[-+][0-9.,]*[^0-9.,]))"


class CsvChunk(ArrowChunk):
    """Every column is text. A cell that needs a closer look is left to the readers of text."""

    def __init__(self, columns: list[Any], first_line: int, text: str) -> None:
        super().__init__(columns, first_line)
        self._text = text
        self._plain: set[int] = set()  # The columns that have been found to hold plain numbers.

    @classmethod
    def of(cls, text: str, separator: str, width: int, first_line: int) -> Self | None:
        """None unless each line is one row of this width, with values in two of its cells."""
        if not (text.endswith("\n") and separator.isascii()) or text.startswith("\ufeff"):
            return None
        data, names = text.encode(), list(map(str, range(width)))
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(
                    delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                csv.ConvertOptions(column_types=dict.fromkeys(names, "string"), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        columns = [column.combine_chunks() for column in table.columns]
        has_lone_return = b"\r" in data and data.count(b"\r") > data.count(b"\r\n")
        ends_in_open_quote = "\n" in columns[-1][-1].as_py()
        if len(table) != data.count(b"\n") or has_lone_return or ends_in_open_quote:
            return None
        return cls(columns, first_line, text) if _are_full_rows(columns) else None

    def plain_numbers(self, place: int, mark: str | None) -> Floats | None:
        column = self._columns[place]
        characters = _characters(column)
        marks = characters.translate(None, b"0123456789-")
        if marks.translate(None, f"{mark}eE+".encode() if mark else b""):
            return None
        lengths = pc.binary_length(column).to_numpy()
        if not marks and _has_code(column, lengths):
            return None
        if mark == ",":
            column = pc.replace_substring(column, ",", ".")
        if not lengths.all():
            column = pc.if_else(lengths > 0, column, None)
        try:
            numbers: Floats = column.cast("float64").to_numpy(zero_copy_only=False, writable=True)
        except pa.ArrowInvalid:
            return None
        if np.isinf(numbers).any():
            return None
        self._plain.add(place)
        return numbers

    def last_row(self) -> list[str]:
        return [column[-1].as_py() for column in self._columns]

    def source_lines(self) -> tuple[list[str], list[int]]:
        doubtful = np.zeros(len(self.lines), bool)
        for place in set(range(self.width)) - self._plain:
            found = pc.match_substring_regex(self._columns[place], _MAYBE_FORMULA)
            doubtful |= found.to_numpy(zero_copy_only=False)
        return self._text.replace("\r", "").split("\n")[:-1], np.flatnonzero(doubtful).tolist()


def _are_full_rows(columns: list[Any]) -> bool:
    """A row with fewer than two values may be blank, or a note."""
    filled = np.zeros(len(columns[0]), int)
    for column in columns:
        filled += pc.binary_length(pc.utf8_trim_whitespace(column)).to_numpy() > 0
        if filled.min() >= 2:
            return True
    return False


def _characters(column: Any) -> bytes:
    """All the cells, end to end."""
    cells = pa.ListArray.from_arrays([0, len(column)], column)
    return bytes(pc.binary_join(cells, "")[0].as_buffer())


def _has_code(column: Any, lengths: np.ndarray) -> bool:
    starts_with_zero = pc.starts_with(column, "0").to_numpy(zero_copy_only=False)
    return bool(lengths.max() > _MAX_DIGITS or (lengths[starts_with_zero] > 1).any())
