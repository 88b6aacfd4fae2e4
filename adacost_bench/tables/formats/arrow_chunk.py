"""Rows that stay in Arrow's columns, with no Python string for each cell."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.tables.chunk import Chunk, StoredNumber, cell_text

_MAX_NUMBER = 1e15  # Whole numbers from here on are codes, which their text decides.
_CODED_TYPES = (pa.string(), pa.large_string(), pa.bool_(), pa.float32(), pa.float64())
_MAX_DIGITS = 15  # A longer whole number is a code.
_VISIBLE_ASCII = bytes(range(0x21, 0x7F))
# A cell that starts as a spreadsheet's formula might, and is no plain number.
_MAYBE_FORMULA = r"^([\x00-\x1f]|[^!-~]*([=@]|[-+][0-9.,]*[^0-9.,]))"


class ArrowChunk(Chunk):
    """Rows of a Parquet or Feather file, in their stored types."""

    def __init__(self, columns: Sequence[Any], lines: Any) -> None:
        super().__init__([], lines, len(columns))
        self.arrays = columns

    def where(self, wanted: BoolArray) -> "ArrowChunk":
        if wanted.all():
            return self
        return ArrowChunk([array.filter(wanted) for array in self.arrays], self.line_array[wanted])

    def cells(self) -> list[str]:
        columns = map(self.column, range(self.width))
        return list(chain.from_iterable(zip(*columns, strict=True)))

    def column(self, index: int) -> list[str]:
        return _texts(self.arrays[index])

    def rows_at(self, indices: np.ndarray) -> list[list[str]]:
        return ArrowChunk([array.take(indices) for array in self.arrays], indices).rows()

    def coded(self, index: int) -> tuple[list[str], np.ndarray] | None:
        column = self.arrays[index]
        if not (pa.types.is_integer(column.type) or column.type in _CODED_TYPES):
            return None
        coded = column.dictionary_encode(null_encoding="encode")
        return _texts(coded.dictionary), coded.indices.to_numpy()

    def plain_numbers(self, index: int, mark: str | None) -> Floats | None:
        column = self.arrays[index]
        if not _is_number(column.type):
            return None
        if not (pa.types.is_integer(column.type) or pa.types.is_float64(column.type)):
            column = column.cast("string")  # So that a float32's 0.1 is the 0.1 of a CSV file.
        numbers = column.cast("float64", safe=False).to_numpy(zero_copy_only=False, writable=True)
        return None if (np.abs(numbers) >= _MAX_NUMBER).any() else numbers

    def stored_dates(self, index: int) -> pd.DatetimeIndex | None:
        column = self.arrays[index]
        if column.null_count or not (_is_moment(column.type) or pa.types.is_date(column.type)):
            return None
        return pd.DatetimeIndex(column.to_pandas(date_as_object=False))

    def plain_ids(self, index: int) -> Any:
        column = self.arrays[index]
        if pa.types.is_integer(column.type):
            return column.cast("large_string")
        if not _is_text(column.type) or pc.any(pc.ends_with(column, ".0")).as_py():
            return None
        if _characters(column.drop_null().cast("string")).translate(None, _VISIBLE_ASCII):
            return None
        return column.cast("large_string")

    def blank_rows(self) -> BoolArray:
        blank = np.ones(len(self.lines), bool)
        for column in self.arrays:
            if _is_text(column.type):
                column = pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True)
            else:
                column = column.is_null()
            blank &= column.to_numpy(zero_copy_only=False)
            if not blank.any():
                break
        return blank


def _texts(column: Any) -> list[str]:
    if _is_number(column.type):
        return list(map(StoredNumber, column.cast("string").fill_null("").to_pylist()))
    if _is_text(column.type):
        return list(column.fill_null("").to_pylist())
    return [cell_text(value) for value in column.to_pylist()]


def _is_moment(kind: Any) -> bool:
    return bool(pa.types.is_timestamp(kind))


def _is_number(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


class CsvChunk(ArrowChunk):
    """Regular lines of a CSV file, as pyarrow parses them. Every column is text."""

    def __init__(self, columns: list[Any], first_line: int, text: str) -> None:
        super().__init__(columns, range(first_line, first_line + len(columns[0])))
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

    def plain_numbers(self, index: int, mark: str | None) -> Floats | None:
        column = self.arrays[index]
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
        self._plain.add(index)
        return numbers

    def last_row(self) -> list[str]:
        return [column[-1].as_py() for column in self.arrays]

    def source_lines(self) -> tuple[list[str], list[int]]:
        doubtful = np.zeros(len(self.lines), bool)
        for index in set(range(self.width)) - self._plain:
            found = pc.match_substring_regex(self.arrays[index], _MAYBE_FORMULA)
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
