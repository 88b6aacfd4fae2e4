"""Parquet, as one file or a folder of parts, and Feather."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits
from adacost_bench.tables.chunk import Declared
from adacost_bench.tables.formats.arrow_chunk import ArrowChunk
from adacost_bench.tables.formats.base import (
    FormatReader,
    Items,
    Shortcut,
    reading_as,
)
from adacost_bench.tables.formats.compression import is_hidden, is_side_file, open_bytes
from adacost_bench.tables.formats.detection import format_of
from adacost_bench.tables.text import quoted

_CHUNK_CELLS = 300_000
# pandas stores an index that has no name under one of these.
_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_LAST_ROWS = 120  # These go out as text, since a totals row shows only beside the rows above it.


class ArrowReader(FormatReader):
    _names: list[str]

    @abstractmethod
    def batches(self, size: int) -> Iterator[list[Any]]:
        """Arrow arrays of about this many rows, one for each name."""

    def _declare(self, names: list[str]) -> None:
        self._names = names
        self.declared = Declared(tuple("" if _INDEX.fullmatch(name) else name for name in names))

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        line = 1
        with reading_as("a Parquet or Feather file", self.path):
            for columns, is_end in self._pieces():
                chunk = ArrowChunk(columns, line)
                line += len(chunk.lines)
                if is_end or chunk.has_blank_row():
                    yield from zip(chunk.lines, chunk.rows(), strict=True)
                else:
                    yield chunk

    def _pieces(self) -> Iterator[tuple[list[Any], bool]]:
        size = max(_CHUNK_CELLS // max(len(self._names), 1), 2 * _LAST_ROWS)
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


class ParquetReader(ArrowReader):
    def _inspect(self) -> None:
        self._parts = _parts(self.path) if self.path.is_dir() else [self.path]
        rows = 0
        for part in self._parts:
            with self._opened(part) as file:
                rows += file.metadata.num_rows
                own = file.schema_arrow.names
            if self.path.is_dir():  # pandas leaves out the index of a part if it merely counts up.
                own = [name for name in own if not _INDEX.fullmatch(name)]
            names = own + [key for key in self._partition(part) if key not in own]
            if part == self._parts[0]:
                self._declare(names)
            elif odd := sorted(set(names) ^ set(self._names)):
                problem = (
                    f"This part and {self._parts[0].name} differ in the columns {quoted(odd)}."
                )
                raise InputError(problem, "Keep only one table in the folder.", str(part))
        limits.check(rows, limits.ROWS, "rows", "Use a sample.", self.path.name)

    def batches(self, size: int) -> Iterator[list[Any]]:
        for part in self._parts:
            with self._opened(part) as file:
                for batch in file.iter_batches(size, use_threads=False):
                    columns = _plain_columns(batch, file.schema_arrow)
                    if self.path.is_dir():
                        by_name = {
                            key: pa.repeat(value, len(batch))
                            for key, value in self._partition(part).items()
                        } | dict(zip(batch.schema.names, columns, strict=True))
                        columns = [by_name[name] for name in self._names]
                    yield columns

    @contextmanager
    def _opened(self, part: Path) -> Iterator[Any]:
        from pyarrow import parquet  # Slow to import.

        with reading_as("a Parquet file", part), open_bytes(part) as file:
            yield parquet.ParquetFile(file)

    def _partition(self, part: Path) -> dict[str, str]:
        """The columns that Hive and Spark keep in the names of folders, such as month=2024-03."""
        pairs = (folder.partition("=") for folder in part.relative_to(self.path).parts[:-1])
        return {
            unquote(key): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, has_value, value in pairs
            if has_value
        }


class FeatherReader(ArrowReader):
    def _inspect(self) -> None:
        with self._opened() as file:
            self._declare(file.schema.names)

    def batches(self, size: int) -> Iterator[list[Any]]:
        with self._opened() as file:
            for batch in map(file.get_batch, range(file.num_record_batches)):
                for start in range(0, len(batch), size):
                    yield _plain_columns(batch.slice(start, size), file.schema)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with reading_as("a Feather file", self.path), open_bytes(self.path) as file:
            yield pa.ipc.open_file(file)


def _parts(folder: Path) -> list[Path]:
    """In the order of their numbers, without side files such as _SUCCESS."""
    if (folder / "_delta_log").exists():
        problem = "This folder is a Delta Lake table, whose parts may include deleted rows."
        raise InputError(problem, "Export the table as Parquet.", str(folder))
    parts = []
    for path in folder.rglob("*"):
        if path.is_file() and not _is_left_out(path.relative_to(folder)):
            parts.append(path)
            if path.suffix != ".parquet" and format_of(path) != "parquet":
                problem = f"A folder is read as Parquet parts, and {path.name} is not Parquet."
                fix = f"Name one file, or give a pattern such as {folder.name}/*{path.suffix}."
                raise InputError(problem, fix, str(folder))
    if not parts:
        raise InputError("This folder has no Parquet parts.", "Name a file.", str(folder))
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _is_left_out(path: Path) -> bool:
    """A part may have any name, such as description.parquet, unless it is hidden."""
    return is_hidden(path) if path.suffix == ".parquet" else is_side_file(path)


def _plain_columns(batch: Any, schema: Any) -> list[Any]:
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
