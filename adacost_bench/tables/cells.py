"""An opened table: its header, the places of its columns, and its rows in chunks."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.tables import layout, limits
from adacost_bench.tables.body import Body
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats import Row, open_reader
from adacost_bench.tables.formats.delimited import DelimitedReader
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import name_key, quoted

logger = logging.getLogger(__name__)

CHUNK_CELLS = 30_000  # Few enough to stay in the processor's cache.


class TableFile:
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
        self.needed: set[int] = set()  # The places that `find_all` has given out.
        self.totals_line: int | None = None  # Set by a reader that has seen the sums.
        self.categories: dict[str, Collection[str]] = {}  # By column, those that a model knows.
        self._place_of = {name: place for place, name in enumerate(self.names)}
        self._body = Body(self)

    def at(self, line: int, column: str | None = None) -> str:
        place = f"{self.path.name}, {self.reader.unit} {line}" if line else self.path.name
        return place if column is None else f"{place}, column '{column}'"

    def matches(self, name: str) -> list[int]:
        """The places of the columns that a name can mean. An exact match rules out loose ones."""
        if not self.has_header and name.isdigit():
            name = f"column_{name}"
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
        """The places of the columns that will be read. A lost value in another stops nothing."""
        if absent := [name for name in names if not self.matches(name)]:
            raise InputError(
                f"The table lacks columns that {needed_by} needs: {quoted(absent, 50)}.",
                f"It has {quoted(self.names, 25)}.{self.layout_hint()}",
                self.at(self.header_line),
            )
        places = [self.find(name, needed_by) for name in names]
        self.needed.update(places)
        return places

    def layout_hint(self) -> str:
        if len(self.names) == 1 and self.is_text:
            return " Only one column was found: set `separator` if there are more."
        if not self.has_header:
            return f" With no header, the columns are column_1 to {self.names[-1]}."
        if self.header_line and any(re.fullmatch(r"[-\d.,]+", name) for name in self.names):
            return " If this line is not the header, set `header_line` or `header: false`."
        return ""

    def chunks(self) -> Iterator[Chunk]:
        """The data rows, from the top at each call."""
        count = 0
        for chunk in self._body.chunks(max(CHUNK_CELLS // len(self.header), 100)):
            count += len(chunk.lines)
            limits.check(count, limits.ROWS, "rows", "Use a sample.", self.path.name)
            limits.check(
                count * chunk.width, limits.CELLS, "cells", "Use a sample.", self.path.name
            )
            yield chunk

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
                    "If the file has no header, set `header: false`; its columns are then called"
                    f" column_1 to column_{layout.table_width(row[1], head)}. If these are the"
                    " columns' names, set `header: true`.",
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
            fix = "Check `header_line`." if first else "Give a table with a header and rows."
            raise InputError("The file has no rows.", fix, self.path.name)
        return head
