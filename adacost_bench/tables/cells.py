"""A file's header, and its data rows in chunks of text."""

import logging
import re
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.tables import delimited, formats, layout, limits, totals
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats import Row
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import fold, name_key, quoted, tidy

logger = logging.getLogger(__name__)

CHUNK_CELLS = 30_000  # Few enough to stay in the processor's cache.
BLOCKS_FROM_CELL = 1_000_000  # A smaller file is read before the compiled fast path has loaded.

_MOST_NOTES = 20


class TableFile:
    """An opened table. The names that the caller expects help to find the header."""

    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str] = ()) -> None:
        self.path, self.options, self.format = path, options, formats.format_of(path)
        self._expected = expected
        self.is_text = self.format in ("text", "gzip")
        self.separator, self._padded = self._dialect(expected) if self.is_text else (",", False)
        self.totals_line: int | None = None  # Set by a reader that has seen the sums.
        self._said: set[str] = set()
        head = self._head()
        searched = self.format != "parquet" and options.header_line is None
        self.header_line, header = layout.find_header(head, expected) if searched else head[0]
        width = layout.table_width(header, [row for row in head if row[0] >= self.header_line])
        limits.check(width, limits.COLUMNS, "columns", "Export fewer.", path.name)
        self.header = tuple(header[:width])
        self.names = layout.column_names(self.header)
        self._place_of = {name: place for place, name in enumerate(self.names)}
        if self.header_line != head[0][0]:
            logger.info(
                "%s: this is the header; what is above is left out.", self.at(self.header_line)
            )

    def at(self, line: int, column: str | None = None) -> str:
        place = f"{self.path.name}, {'line' if self.is_text else 'row'} {line}"
        return place if column is None else f"{place}, column '{column}'"

    def matches(self, name: str) -> list[int]:
        """The places of the columns that a name can mean. An exact match rules out loose ones."""
        if name in self._place_of:
            return [self._place_of[name]]
        spellings = enumerate(zip(self.names, self.header, strict=True))
        return [place for place, both in spellings if name_key(name) in map(name_key, both)]

    def find(self, name: str, key: str) -> int:
        """The place of the column that a config key names."""
        places = self.matches(name)
        if len(places) == 1:
            return places[0]
        where = self.at(self.header_line)
        if places:
            fix = f"Name one of {quoted([self.names[place] for place in places])}."
            raise InputError(
                f"`{key}` names '{name}', and several columns have that name.", fix, where
            )
        fix = f"{suggest(name, self.names)}{self.layout_hint()}"
        raise InputError(f"`{key}` names '{name}', and there is no such column.", fix, where)

    def find_all(self, names: Sequence[str], needed_by: str) -> list[int]:
        if absent := [name for name in names if not self.matches(name)]:
            raise InputError(
                f"The table lacks columns that {needed_by} needs: {quoted(absent, 50)}.",
                f"It has {quoted(self.names, 25)}.{self.layout_hint()}",
                self.at(self.header_line),
            )
        return [self.find(name, needed_by) for name in names]

    def layout_hint(self) -> str:
        if len(self.names) == 1 and self.is_text:
            return " Only one column was found: set `separator` if there are more."
        if any(re.fullmatch(r"[-\d.,]+", name) for name in self.names):
            return " If this line is not the header, set `header_line`, or add a line of names."
        return ""

    def chunks(self) -> Iterator[Chunk]:
        """The data rows, from the top at each call."""
        count = 0
        for chunk in self._gathered():
            count += len(chunk.lines)
            limits.check(count, limits.ROWS, "rows", "Use a sample.", self.path.name)
            limits.check(
                count * chunk.width, limits.CELLS, "cells", "Use a sample.", self.path.name
            )
            yield chunk

    def _gathered(self) -> Iterator[Chunk]:
        width = len(self.header)
        size = max(CHUNK_CELLS // width, 100)
        cells: list[str] = []
        lines: list[int] = []
        for item in self._data_rows():
            # The last rows stay together, since totals show only beside the rows above them.
            if lines and (isinstance(item, Chunk) or len(lines) == size + _MOST_NOTES):
                done = len(lines) if isinstance(item, Chunk) else size
                yield Chunk(cells[: done * width], lines[:done], width)
                del cells[: done * width], lines[:done]
            if isinstance(item, Chunk):
                yield item
            else:
                lines.append(item[0])
                cells += item[1]
        if lines and self._ends_in_totals(Chunk(cells, lines, width)):
            del cells[-width:], lines[-1]
        if lines:
            yield Chunk(cells, lines, width)

    def _dialect(self, expected: Collection[str]) -> tuple[str, bool]:
        """The separator, and whether spaces stand between it and an opening quotation mark."""
        start = (self.options.header_line or 1) - 1
        with closing(delimited.pieces(self.path, self.options.encoding)) as texts:
            lines = chain.from_iterable(map(delimited.lines_of, texts))
            head = list(islice(lines, start, start + limits.HEAD_LINES))
        separator = self.options.separator or layout.find_separator(head, expected)
        padding = re.compile(f'(^|{re.escape(separator)}) +"[^"{re.escape(separator)}]')
        return separator, separator == " " or any(map(padding.search, head))

    def _rows(
        self, shortcut: delimited.Shortcut | None = None
    ) -> Generator[Row | Chunk, None, None]:
        if self.format == "parquet":
            yield from formats.parquet_rows(self.path)
        elif self.format == "xlsx":
            yield from formats.sheet_rows(self.path, self.options.sheet, self._expected)
        else:
            with closing(delimited.pieces(self.path, self.options.encoding)) as texts:
                name = self.path.name
                yield from delimited.csv_rows(texts, self.separator, self._padded, name, shortcut)

    def _block(self, text: str, line: int) -> Chunk | None:
        """A piece of text as one chunk, if none of its rows needs a closer look."""
        width, name = len(self.header), self.header[-1]
        is_last = len(text) < delimited.PIECE
        if self._padded or is_last or (line - self.header_line) * width < BLOCKS_FROM_CELL:
            return None
        from adacost_bench.tables.block import Block

        block = Block.of(text, self.separator, width, line)
        if not block or totals.word_in(block.last_row()) is not None:
            return None
        return None if name in text and name in block.column(width - 1) else block

    def _head(self) -> list[Row]:
        first = 0 if self.format == "parquet" else self.options.header_line or 0
        with closing(self._rows()) as items:
            rows = (row for row in items if isinstance(row, tuple) and row[0] >= first)
            head = list(islice((row for row in rows if "".join(row[1]).strip()), limits.HEAD_LINES))
        if not head:
            fix = "Check `header_line`." if first else "Give a table with a header and rows."
            raise InputError("The file has no rows.", fix, self.path.name)
        return head

    def _data_rows(self) -> Iterator[Row | Chunk]:
        notes: list[Row] = []  # Lines of one cell: a footer, unless a row follows them.
        for item in self._rows(self._block):
            if isinstance(item, tuple):
                if item[0] <= self.header_line or not any(map(str.strip, item[1])):
                    continue
                if self._is_note(item[1]) and len(notes) < _MOST_NOTES:
                    notes.append(item)
                    continue
            while notes:
                yield self._fitted(*notes.pop(0))
            if isinstance(item, Chunk):
                yield item
            elif self._is_header((row := self._fitted(*item))[1]):
                self._say(f"{self.at(row[0])}: the header stands here again, and is left out.")
            else:
                yield row
        for line, cells in notes:
            self._say(f"{self.at(line)}: {quoted(cells[:1])} is a note below the table; left out.")

    def _is_header(self, row: list[str]) -> bool:
        return row[-1] == self.header[-1] and list(map(tidy, row)) == list(map(tidy, self.header))

    def _is_note(self, row: list[str]) -> bool:
        if self.format == "parquet" or len(self.header) < 2 or any(map(str.strip, row[1:])):
            return False
        # In a row of full width, one word or number may be the only value that is known.
        return (self.is_text and len(row) == 1) or len(row[0].split()) > 2

    def _fitted(self, line: int, row: list[str]) -> Row:
        width = len(self.header)
        if len(row) == width:
            return line, row
        may_be_short = not self.is_text or totals.word_in(row) is not None
        if "".join(row[width:]).strip() or (len(row) < width and not may_be_short):
            raise InputError(
                f"The row has {len(row)} cells, and the header on line {self.header_line} has"
                f" {width}.",
                f"Mend the row: a cell that holds {self.separator!r} needs quotation marks. If the"
                " header was misjudged, set `header_line` or `separator`.",
                self.at(line),
            )
        return line, row[:width] + [""] * (width - len(row))

    def _ends_in_totals(self, chunk: Chunk) -> bool:
        *above, last = chunk.rows()
        line, place = chunk.lines[-1], totals.word_in(last)
        if place is not None and any(fold(row[place]) == fold(last[place]) for row in above):
            place = None  # "Total" is one of the column's categories.
        if self.options.totals_row is None and place is not None:
            raise totals.totals_error(
                f"says '{tidy(last[place])}'", self.at(line, self.names[place])
            )
        if self.options.totals_row and (
            place is not None or line == self.totals_line or totals.has_odd_gaps(last, above)
        ):
            self._say(f"{self.at(line)}: the totals row is left out.")
            return True
        return False

    def _say(self, note: str) -> None:
        """Once, however often the rows are read."""
        if note not in self._said and len(self._said) < _MOST_NOTES:
            self._said.add(note)
            logger.warning("%s", note)
