"""Parquet, as one file or a folder of parts. Some of its rows can be read without the rest."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_array

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits
from adacost_bench.tables.formats.arrow import CHUNK_CELLS, PANDAS_INDEX, ArrowReader, plain_columns
from adacost_bench.tables.formats.arrow_chunk import ArrowChunk
from adacost_bench.tables.formats.base import reading_as
from adacost_bench.tables.formats.compression import is_hidden, is_side_file, open_bytes
from adacost_bench.tables.formats.detection import format_of
from adacost_bench.tables.text import quoted

MAX_CLOCK_GAP = np.timedelta64(2, "D")  # Two clocks differ by less, wherever they are.


@dataclass(frozen=True, eq=False)
class RowGroup:
    """The least that can be read of a Parquet file."""

    part: Path
    number: int
    lines: range
    footer: Any  # The part's, as pyarrow has it.


@dataclass(frozen=True)
class Period:
    """From `start` up to `end`, by the dates in one column."""

    column: int
    start: np.datetime64
    end: np.datetime64
    is_iso: bool = False  # Whether text such as 2024-03-01 has its month before its day.

    def before_and_after(self, values: Any) -> tuple[BoolArray, BoolArray]:
        """Which of these stored values are sure to lie on each side of the period."""
        kind, margin = values.type, MAX_CLOCK_GAP
        dates = np.full(len(values), "NaT", "datetime64[us]")
        if self.is_iso and (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
            values = pc.strptime(pc.utf8_slice_codeunits(values, 0, 10), "%Y-%m-%d", "s", True)
        if pa.types.is_timestamp(values.type) or pa.types.is_date(kind):
            dates = values.to_numpy(zero_copy_only=False).astype(dates.dtype)
        if pa.types.is_timestamp(kind) and kind.tz is None:
            margin = np.timedelta64(0, "D")
        return dates < self.start - margin, dates >= self.end + margin


@dataclass(frozen=True)
class Scan:
    groups: Sequence[RowGroup]
    period: Period | None = None  # Rows near it may come too.
    share: float = 1  # Of the rows, drawn at random and the same each time.


class ParquetReader(ArrowReader):
    def _inspect(self) -> None:
        self._parts = _parts(self.path) if self.path.is_dir() else [self.path]
        self.row_groups: list[RowGroup] = []
        line = 1
        for part in self._parts:
            with self._opened(part) as file:
                footer, own = file.metadata, file.schema_arrow.names
            for number in range(footer.num_row_groups):
                lines = range(line, line := line + footer.row_group(number).num_rows)
                self.row_groups.append(RowGroup(part, number, lines, footer))
            if self.path.is_dir():  # pandas leaves out the index of a part if it merely counts up.
                own = [name for name in own if not PANDAS_INDEX.fullmatch(name)]
            names = own + [key for key in self._partition(part) if key not in own]
            if part == self._parts[0]:
                self._declare(names)
            elif odd := sorted(set(names) ^ set(self._names)):
                problem = (
                    f"This part and {self._parts[0].name} differ in the columns {quoted(odd)}."
                )
                raise InputError(problem, "Keep only one table in the folder.", str(part))
        self.row_count = line - 1
        limits.check(self.row_count, limits.ROWS, "rows", "Use a sample.", self.path.name)

    def batches(self, size: int) -> Iterator[list[Any]]:
        for part in self._parts:
            with self._opened(part) as file:
                for batch in file.iter_batches(size, use_threads=False):
                    yield self._columns(batch, file.schema_arrow, part)

    def scan(self, scan: Scan, needed: Collection[int]) -> Iterator[ArrowChunk]:
        """The columns that are not needed are blank. So a row may be, and it is left out."""
        names = list(dict.fromkeys(self._names[index] for index in sorted(needed)))
        size = max(CHUNK_CELLS // len(names), 1000)
        for part, its_groups in groupby(scan.groups, key=lambda group: group.part):
            with self._opened(part) as file:
                schema = file.schema_arrow
                for group in its_groups:
                    line = group.lines.start
                    stored = [name for name in names if name in schema.names]
                    for batch in file.iter_batches(size, [group.number], stored, use_threads=False):
                        lines = range(line, line := line + len(batch))
                        chunk = ArrowChunk(self._columns(batch, schema, part), lines)
                        if len((chunk := chunk.where(_wanted(chunk, scan))).lines):
                            yield chunk

    def may_overlap(self, group: RowGroup, period: Period) -> bool:
        """Going by the least and the greatest date, if the part's footer or its folder has them."""
        name, footer = self._names[period.column], group.footer
        bounds = [self._partition(group.part).get(name)] * 2
        columns = map(footer.row_group(group.number).column, range(footer.num_columns))
        if column := next((column for column in columns if column.path_in_schema == name), None):
            known = column.statistics
            bounds = [known.min, known.max] if known and known.has_min_max else [None, None]
        before, after = period.before_and_after(pa.array(bounds))
        return not (before.all() or after.all())

    def _columns(self, batch: Any, schema: Any, part: Path) -> list[Any]:
        """One for each of the table's names."""
        columns = plain_columns(batch, schema)
        if batch.schema.names == self._names:
            return columns
        by_name = {key: pa.repeat(text, len(batch)) for key, text in self._partition(part).items()}
        by_name |= zip(batch.schema.names, columns, strict=True)
        blank = pa.nulls(len(batch))
        return [by_name.get(name, blank) for name in self._names]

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


def _wanted(chunk: ArrowChunk, scan: Scan) -> BoolArray:
    wanted = ~chunk.blank_rows()
    if scan.period:
        before, after = scan.period.before_and_after(chunk.arrays[scan.period.column])
        wanted &= ~(before | after)
    if scan.share < 1:
        wanted &= draws(chunk.line_array) < scan.share
    return wanted


def draws(lines: np.ndarray, seed: int = 0) -> np.ndarray:
    """For each line, a number from 0 to 1 that seems random and depends on no other line."""
    return np.asarray(hash_array(lines.astype(np.int64) + (seed + 1) % 2**31 * 2**32) / 2.0**64)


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
