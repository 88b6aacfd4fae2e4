"""Rows of a Parquet or Feather file that stay typed columns, with no string for each cell."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from adacost_bench.base.arrays import Floats
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats.base import StoredNumber, cell_text

_LONGEST_NUMBER = 1e15  # Whole numbers from here on are codes, which their text decides.
_CODED_TYPES = (pa.string(), pa.large_string(), pa.bool_(), pa.float32(), pa.float64())


class ArrowChunk(Chunk):
    def __init__(self, columns: Sequence[Any], first_line: int) -> None:
        super().__init__([], range(first_line, first_line + len(columns[0])), len(columns))
        self._columns = columns

    def cells(self) -> list[str]:
        columns = map(self.column, range(self.width))
        return list(chain.from_iterable(zip(*columns, strict=True)))

    def column(self, place: int) -> list[str]:
        return _texts(self._columns[place])

    def coded(self, place: int) -> tuple[list[str], np.ndarray] | None:
        column = self._columns[place]
        if not (pa.types.is_integer(column.type) or column.type in _CODED_TYPES):
            return None
        coded = column.dictionary_encode(null_encoding="encode")
        return _texts(coded.dictionary), coded.indices.to_numpy()

    def plain_numbers(self, place: int, mark: str | None) -> Floats | None:
        column = self._columns[place]
        if not _is_number(column.type):
            return None
        if not (pa.types.is_integer(column.type) or pa.types.is_float64(column.type)):
            column = column.cast("string")  # So that a float32's 0.1 is the 0.1 of a CSV file.
        numbers = column.cast("float64", safe=False).to_numpy(zero_copy_only=False, writable=True)
        return None if (np.abs(numbers) >= _LONGEST_NUMBER).any() else numbers

    def stored_dates(self, place: int) -> pd.DatetimeIndex | None:
        column = self._columns[place]
        if column.null_count or not (_is_moment(column.type) or pa.types.is_date(column.type)):
            return None
        return pd.DatetimeIndex(column.to_pandas(date_as_object=False))

    def has_blank_row(self) -> bool:
        blank = np.ones(len(self.lines), bool)
        for column in self._columns:
            if _is_text(column.type):
                column = pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True)
            else:
                column = column.is_null()
            blank &= column.to_numpy(zero_copy_only=False)
            if not blank.any():
                return False
        return True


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
