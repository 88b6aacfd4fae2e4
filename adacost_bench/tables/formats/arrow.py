"""Feather, and what it has in common with Parquet."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from adacost_bench.tables.chunk import Declared
from adacost_bench.tables.formats.arrow_chunk import ArrowChunk
from adacost_bench.tables.formats.base import (
    FormatReader,
    Items,
    Shortcut,
    reading_as,
)
from adacost_bench.tables.formats.compression import open_bytes

CHUNK_CELLS = 300_000
# pandas stores an index that has no name under one of these.
PANDAS_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_LAST_ROWS = 120  # These go out as text, since a totals row shows only beside the rows above it.


class ArrowReader(FormatReader):
    _names: list[str]

    @abstractmethod
    def batches(self, size: int) -> Iterator[list[Any]]:
        """Arrow arrays of about this many rows, one for each name."""

    def _declare(self, names: list[str]) -> None:
        self._names = names
        self.declared = Declared(
            tuple("" if PANDAS_INDEX.fullmatch(name) else name for name in names)
        )

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        line = 1
        with reading_as("a Parquet or Feather file", self.path):
            for columns, is_end in self._pieces():
                chunk = ArrowChunk(columns, range(line, line + len(columns[0])))
                line += len(chunk.lines)
                if is_end or chunk.blank_rows().any():
                    yield from zip(chunk.lines, chunk.rows(), strict=True)
                else:
                    yield chunk

    def _pieces(self) -> Iterator[tuple[list[Any], bool]]:
        size = max(CHUNK_CELLS // max(len(self._names), 1), 2 * _LAST_ROWS)
        filled = (columns for columns in self.batches(size) if len(columns[0]))
        columns = next(filled, None)
        while columns:
            following = next(filled, None)
            cut = len(columns[0]) if following else max(len(columns[0]) - _LAST_ROWS, 0)
            if cut:
                yield [column[:cut] for column in columns], False
            if not following:
                yield [column[cut:] for column in columns], True
            columns = following


class FeatherReader(ArrowReader):
    def _inspect(self) -> None:
        with self._opened() as file:
            self._declare(file.schema.names)

    def batches(self, size: int) -> Iterator[list[Any]]:
        with self._opened() as file:
            for batch in map(file.get_batch, range(file.num_record_batches)):
                for start in range(0, len(batch), size):
                    yield plain_columns(batch.slice(start, size), file.schema)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with reading_as("a Feather file", self.path), open_bytes(self.path) as file:
            yield pa.ipc.open_file(file)


def plain_columns(batch: Any, schema: Any) -> list[Any]:
    """Without dictionaries and views, and with each of pandas' periods as its first moment."""
    described = (schema.pandas_metadata or {}).get("columns", ())
    pandas_types = {column.get("field_name"): column["numpy_type"] for column in described}
    columns = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if (kind := str(pandas_types.get(name))).startswith("period["):
            ordinals = column.storage if isinstance(column, pa.ExtensionArray) else column
            numbers = ordinals.fill_null(pd.NaT.value).to_numpy()
            periods = pd.arrays.PeriodArray(numbers, dtype=pd.api.types.pandas_dtype(kind))
            column = pa.array(periods.to_timestamp())
        elif pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        columns.append(column.cast("large_string") if column.type == "string_view" else column)
    return columns
