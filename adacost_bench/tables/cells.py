"""An opened file: its header, its columns, and its data rows in chunks."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from copy import copy
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from adacost_bench.base.errors import Hint, InputError, suggest
from adacost_bench.formatting.text import counted
from adacost_bench.tables import layout, limits
from adacost_bench.tables.chunk import Chunk, ChunkSource, LostValue
from adacost_bench.tables.formats import Row, compression, open_reader
from adacost_bench.tables.formats.arrow_chunk import CsvChunk
from adacost_bench.tables.formats.delimited import DelimitedReader
from adacost_bench.tables.formats.parquet import ParquetReader, Period, RowGroup, Scan
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import DateColumn
from adacost_bench.tables.text import fold, quoted, tidy

logger = logging.getLogger(__name__)

CHUNK_CELLS = 30_000  # Few enough to stay in the processor's cache.
_MAX_NOTES = 20


class TableFile(ChunkSource):
    """The names that the caller expects help to find the header."""

    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str] = ()) -> None:
        self.path, self.options = path, options
        self.reader = open_reader(path, options, expected)
        self.separator, self.declared = self.reader.separator, self.reader.declared
        self.is_text = isinstance(self.reader, DelimitedReader)
        self.has_header = self.declared.names is not None or options.header is not False
        self.header_line = 0  # Data starts after this line.
        self.header = (
            self._find_header(expected) if self.declared.names is None else self.declared.names
        )
        if not self.header:
            raise InputError("The file has no columns.", "Give a table with rows.", path.name)
        limits.check(len(self.header), limits.COLUMNS, "columns", "Export fewer.", path.name)
        self.names = layout.column_names(self.header)
        self.needed: set[int] = set()  # The indices that `find_all` has given out.
        self.totals_line: int | None = None  # Set by a reader that has seen the sums.
        self.categories: dict[str, Collection[str]] = {}  # By column, those that a model knows.
        self._body = _Body(self)
        self._scan: Scan | None = None
        self._sampled: Sequence[Chunk] = ()
        self._sampled_columns: set[int] = set()

    def at(self, line: int, column: str | None = None) -> str:
        where = f"{self.path.name}, {self.reader.unit} {line}" if line else self.path.name
        return where if column is None else f"{where}, column '{column}'"

    def matches(self, name: str) -> list[int]:
        return super().matches(f"column_{name}" if not self.has_header and name.isdigit() else name)

    def find(self, name: str, key: str) -> int:
        """The index of the column that a config key names."""
        indices = self.matches(name)
        if len(indices) == 1:
            return indices[0]
        if indices:
            cause = "several columns have that name"
            fix = f"Name one of {quoted([self.names[index] for index in indices])}."
        else:
            cause, fix = (
                "there is no such column",
                self._with_layout_hint(suggest(name, self.names)),
            )
        problem = Hint("{} names '{}', and {}.", Hint.key(key), name, cause)
        raise InputError(problem, fix, self.at(self.header_line))

    def find_all(self, names: Sequence[str], needed_by: str) -> list[int]:
        """A lost value stops the reading only in a column that has been asked for here."""
        if absent := [name for name in names if not self.matches(name)]:
            raise InputError(
                f"The table lacks columns that {needed_by} needs: {quoted(absent, 50)}.",
                self._with_layout_hint(f"It has {quoted(self.names, 25)}."),
                self.at(self.header_line),
            )
        indices = [self.find(name, needed_by) for name in names]
        self.needed.update(indices)
        return indices

    def _with_layout_hint(self, fix: str) -> str:
        if len(self.names) == 1 and self.is_text:
            return Hint("{} Only one column was found: set {separator} if there are more.", fix)
        if not self.has_header:
            return f"{fix} With no header, the columns are column_1 to {self.names[-1]}."
        if self.header_line and any(re.fullmatch(r"[-\d.,]+", name) for name in self.names):
            advice = "{} If this line is not the header, set {header_line} or {header:false}."
            return Hint(advice, fix)
        return fix

    def chunks(self) -> Iterator[Chunk]:
        return self._scanned(self._scan) if self._scan else self._all_chunks()

    def _scanned(self, scan: Scan) -> Iterator[Chunk]:
        assert isinstance(self.reader, ParquetReader)
        if scan.share == 1:
            return self.reader.scan(scan, self.needed)
        if not self.needed <= self._sampled_columns:  # Drawing a sample reads the whole table.
            self._sampled = list(self.reader.scan(scan, self.needed))
            self._sampled_columns = set(self.needed)
        return iter(self._sampled)

    def _all_chunks(self) -> Iterator[Chunk]:
        count = 0
        for chunk in self._body.chunks(max(CHUNK_CELLS // len(self.header), 100)):
            count += len(chunk.lines)
            limits.check(count, limits.ROWS, "rows", "Use a sample.", self.path.name)
            yield chunk

    @property
    def row_count(self) -> int | None:
        """Exact for Parquet, rough for text, and None if only reading the rows would tell."""
        if self._scan:
            return round(self._scan.share * sum(len(group.lines) for group in self._scan.groups))
        return self.reader.row_count

    @property
    def row_groups(self) -> Sequence[RowGroup]:
        """Only Parquet has any."""
        return self.reader.row_groups if isinstance(self.reader, ParquetReader) else ()

    def sample(self, max_rows: int) -> Self:
        """About so many rows at random. Only Parquet leaves any out."""
        if not self.row_groups or (self.row_count or 0) <= max_rows:
            return self
        return self.only(self.row_groups, share=max_rows / (self.row_count or 1))

    def between(self, date: DateColumn, start: np.datetime64, end: np.datetime64) -> Self:
        """At least the rows of this period. Only Parquet leaves any out."""
        reader, found = self.reader, self.matches(date.name)
        if not isinstance(reader, ParquetReader) or len(found) != 1 or self.options.totals_row:
            return self
        if self.options.time_of_day or date.timed_share == 0:  # The column's own times don't count.
            start, end = start.astype("datetime64[D]"), end + np.timedelta64(1, "D")
        is_iso = (self.options.date_format or date.format or "").startswith("%Y-%m-%d")
        period = Period(found[0], start, end, is_iso)
        groups = self._scan.groups if self._scan else self.row_groups
        return self.only([group for group in groups if reader.may_overlap(group, period)], period)

    def only(
        self, groups: Sequence[RowGroup], period: Period | None = None, share: float = 1
    ) -> Self:
        """These rows of a Parquet table, of which it reads only the columns that are asked for."""
        part = copy(self)
        part.needed, part._sampled_columns, part._scan = set(), set(), Scan(groups, period, share)
        return part

    def _find_header(self, expected: Collection[str]) -> tuple[str, ...]:
        head, options = self._head(), self.options
        if options.header_line:
            row = head[0]
        else:
            row = (
                layout.find_header(head, expected)
                if self.has_header
                else layout.first_data_row(head)
            )
            if options.header is None and layout.looks_like_data(row, head):
                raise InputError(
                    f"This looks like data, not like a header: {quoted(row[1], 5)}.",
                    Hint(
                        "If the file has no header, set {header:false}; its columns are then"
                        " called column_1 to column_{}. If these are the columns' names, set"
                        " {header:true}.",
                        layout.table_width(row[1], head),
                    ),
                    self.at(row[0]),
                )
        line, cells = row
        if line != head[0][0]:
            logger.info("%s: the table starts here; what is above is left out.", self.at(line))
        table = [row for row in head if row[0] >= line]
        if self.has_header:
            self.header_line = line
            return tuple(cells[: layout.table_width(cells, table)])
        self.header_line = line - 1
        # A workbook's row ends at its last value, so the first may be short.
        widest = cells if self.is_text else max((cells for _, cells in table), key=len)
        return layout.numbered_names(layout.table_width(widest, table))

    def _head(self) -> list[Row]:
        first = self.options.header_line or 0
        with closing(self.reader.rows()) as items:
            rows = (row for row in items if isinstance(row, tuple) and row[0] >= first)
            head = list(islice((row for row in rows if "".join(row[1]).strip()), limits.HEAD_LINES))
        if not head:
            fix = Hint("Check {header_line}.") if first else "Give a table with a header and rows."
            raise InputError("The file has no rows.", fix, self.path.name)
        return head


class _Body:
    """The data rows, without blank rows, notes, repeated headers and totals."""

    def __init__(self, table: TableFile) -> None:
        self._table, self._header, self._width = table, table.header, len(table.header)
        self._said: set[str] = set()

    def chunks(self, size: int) -> Iterator[Chunk]:
        width = self._width
        cells: list[str] = []
        lines: list[int] = []
        for item in self._data_rows():
            # The last rows stay together, since totals show only beside the rows above them.
            if lines and (isinstance(item, Chunk) or len(lines) == size + _MAX_NOTES):
                done = len(lines) if isinstance(item, Chunk) else size
                yield self._checked(Chunk(cells[: done * width], lines[:done], width))
                del cells[: done * width], lines[:done]
            if isinstance(item, Chunk):
                yield item
            else:
                lines.append(item[0])
                cells += item[1]
        if lines and self._ends_in_totals(Chunk(cells, lines, width)):
            del cells[-width:], lines[-1]
        if lines:
            yield self._checked(Chunk(cells, lines, width))

    def _data_rows(self) -> Iterator[Row | Chunk]:
        table = self._table
        notes: list[Row] = []  # Lines of one cell: a footer, unless a row follows them.
        above = ""  # The first cell of the last row.
        for item in table.reader.rows(self._regular_chunk):
            if isinstance(item, tuple):
                if item[0] <= table.header_line or self._is_blank(item[1]):
                    continue
                if self._is_note(item[1]) and len(notes) < _MAX_NOTES:
                    notes.append(item)
                    continue
            while notes:
                yield from self._unless_heading(*notes.pop(0), above)
            if isinstance(item, Chunk):
                yield item
            elif self._is_header((row := self._fitted(*item))[1]):
                self._say(f"{table.at(row[0])}: this repeats the header, and is left out.")
            else:
                above = row[1][0]
                yield row
        for line, cells in notes:
            self._say(f"{table.at(line)}: {quoted(cells[:1])} is a note below the table; left out.")

    def _regular_chunk(self, text: str, line: int) -> Chunk | None:
        """A piece of text as one chunk, if none of its rows needs a closer look."""
        width, name = self._width, self._header[-1]
        is_last = len(text) < compression.PIECE
        if is_last or line <= self._table.header_line:
            return None
        chunk = CsvChunk.of(text, self._table.separator, width, line)
        if not chunk or layout.totals_word(chunk.last_row()) is not None:
            return None
        return None if name in text and name in chunk.column(width - 1) else chunk

    def _is_blank(self, row: list[str]) -> bool:
        return not any(map(str.strip, row)) and not any(isinstance(c, LostValue) for c in row)

    def _is_header(self, row: list[str]) -> bool:
        header = self._header
        return row[-1] == header[-1] and list(map(tidy, row)) == list(map(tidy, header))

    def _is_note(self, row: list[str]) -> bool:
        if self._table.declared.names or self._width < 2 or any(map(str.strip, row[1:])):
            return False
        # In a row of full width, one word or number may be the only value that is known.
        is_merged = len(row) > 1 and bool(row[0]) and all(isinstance(c, LostValue) for c in row[1:])
        return (self._table.is_text and len(row) == 1) or _is_prose(row[0]) or is_merged

    def _unless_heading(self, line: int, row: list[str], above: str) -> Iterator[Row]:
        """Prose in a column that holds none is the heading of a section, not a value."""
        if _is_prose(row[0]) and (len(above.split()) < 2 or not any(map(str.isalpha, above))):
            self._say(
                f"{self._table.at(line)}: {quoted(row[:1])} is a heading between rows, and is left"
                " out. The rows below it are read like those above."
            )
        else:
            yield self._fitted(line, row)

    def _fitted(self, line: int, row: list[str]) -> Row:
        table, width = self._table, self._width
        if len(row) == width:
            return line, row
        extra = [cell for cell in row[width:] if cell.strip()]
        if extra and not table.is_text:
            self._say(f"{table.at(line)}: {quoted(extra[:1])} is beside the table; left out.")
        if not table.is_text or (
            not extra and (len(row) > width or layout.totals_word(row) is not None)
        ):
            return line, row[:width] + [""] * (width - len(row))
        first = f"the header on line {table.header_line}" if table.has_header else "the first row"
        if len(row) == 1:
            fix = f"If {quoted(row)} is a heading or a note, remove the line."
        elif len(row) < width:
            fix = "Add the missing cells, or remove the row. The file may have been cut off."
        else:
            fix = f"Remove the extra {table.separator!r}, or quote the cell that holds it."
            if (line, len(row)) == (table.header_line + 1, width + 1):
                fix += " If every row starts with a row name, add a name for those to the header."
        raise InputError(
            f"The row has {counted(len(row), 'cell')}, and {first} has {width}.",
            Hint("{} If the header was misjudged, set {header_line} or {separator}.", fix),
            table.at(line),
        )

    def _checked(self, chunk: Chunk) -> Chunk:
        """A value that a workbook has lost stops the reading, if its column is needed."""
        for index in () if self._table.is_text else sorted(self._table.needed):
            for line, cell in zip(chunk.lines, chunk.column(index), strict=True):
                if isinstance(cell, LostValue):
                    where = self._table.at(line, self._table.names[index])
                    raise InputError(cell.problem, cell.fix, where)
        return chunk

    def _ends_in_totals(self, chunk: Chunk) -> bool:
        table = self._table
        *above, last = chunk.rows()
        line, index = chunk.lines[-1], layout.totals_word(last)
        if index is not None and self._is_category(last, index, above):
            index = None  # "Total" is one of the column's categories.
        if table.options.totals_row is None and index is not None:
            where = table.at(line, table.names[index])
            raise layout.totals_error(f"says '{tidy(last[index])}'", where)
        if table.options.totals_row and (
            index is not None or line == table.totals_line or layout.has_odd_gaps(last, above)
        ):
            self._say(f"{table.at(line)}: the totals row is left out.")
            return True
        return False

    def _is_category(self, last: Sequence[str], index: int, above: Sequence[Sequence[str]]) -> bool:
        table, known = self._table, [row[index] for row in above]
        for name, categories in table.categories.items():
            known += categories if index in table.matches(name) else ()
        return fold(last[index]) in map(fold, known)

    def _say(self, note: str) -> None:
        """Once, however often the rows are read."""
        if note not in self._said and len(self._said) < _MAX_NOTES:
            self._said.add(note)
            logger.warning("%s", note)


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > 2 and any(map(str.isalpha, cell))
