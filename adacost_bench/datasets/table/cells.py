"""A file's header, and its data rows in chunks of text."""

import logging
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from adacost_bench.datasets.table import formats, layout, limits
from adacost_bench.datasets.table.formats import Row, Rows
from adacost_bench.datasets.table.options import ReadOptions
from adacost_bench.datasets.table.text import fold, quoted, tidy
from adacost_bench.errors import InputError, suggest

log = logging.getLogger(__name__)

CHUNK_CELLS = 30_000  # Few enough to stay in the processor's cache.
TOTALS_FIX = "Set `totals_row: true` to leave it out, or `totals_row: false` if it is data."

_MOST_NOTES = 20
_TOTALS = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|gesamtsumme)"
    r"( ?[:(].*| général| general| \d.*)?"
)


@dataclass(frozen=True)
class Chunk:
    """Some rows. Their cells lie in one list, which costs far less than a list for each."""

    cells: list[str]
    lines: list[int]
    width: int

    def column(self, place: int) -> list[str]:
        return self.cells[place :: self.width]

    def rows(self) -> list[list[str]]:
        return [self.cells[at : at + self.width] for at in range(0, len(self.cells), self.width)]


class Table:
    """An opened table. The names that the caller expects help to find the header."""

    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str] = ()) -> None:
        self.path, self.options, self.format = path, options, formats.format_of(path)
        self.is_text = self.format in ("text", "gzip")
        self.separator, self._padded = self._dialect(expected) if self.is_text else (",", False)
        self._said: set[str] = set()
        head = self._head()
        searched = self.format != "parquet" and options.header_line is None
        self.header_line, header = layout.find_header(head, expected) if searched else head[0]
        width = layout.table_width(header, [row for row in head if row[0] >= self.header_line])
        limits.check(width, limits.COLUMNS, "columns", "Export fewer.", path.name)
        self.header = tuple(header[:width])
        self.names = layout.column_names(self.header)
        if self.header_line != head[0][0]:
            log.info(
                "%s: this is the header; what is above is left out.", self.at(self.header_line)
            )

    def at(self, line: int, column: str | None = None) -> str:
        place = f"{self.path.name}, {'line' if self.is_text else 'row'} {line}"
        return place if column is None else f"{place}, column '{column}'"

    def matches(self, name: str) -> list[int]:
        """The places of the columns that a name can mean. An exact match comes before a loose one."""
        if name in self.names:
            return [self.names.index(name)]
        spellings = enumerate(zip(self.names, self.header, strict=True))
        return [place for place, both in spellings if fold(name) in map(fold, both)]

    def find(self, name: str, key: str) -> int:
        """The place of the column that a config key names."""
        places = self.matches(name)
        if len(places) == 1:
            return places[0]
        where = self.at(self.header_line)
        if places:
            fix = f"Name one of {quoted([self.names[place] for place in places])}."
            raise InputError(
                f"`{key}` names '{name}', and so are several columns named.", fix, where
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
        width = len(self.header)
        size = max(CHUNK_CELLS // width, 100)
        cells: list[str] = []
        lines: list[int] = []
        count = 0
        for line, row in self._data_rows():
            # A chunk leaves only once a row follows it, since the last row may hold totals.
            if len(lines) == size:
                count += size
                limits.check(count, limits.ROWS, "rows", "Use a sample.", self.path.name)
                limits.check(count * width, limits.CELLS, "cells", "Use a sample.", self.path.name)
                yield Chunk(cells, lines, width)
                cells, lines = [], []
            cells += row
            lines.append(line)
        if lines and self._ends_in_totals(Chunk(cells, lines, width)):
            del cells[-width:], lines[-1]
        if lines:
            yield Chunk(cells, lines, width)

    def _dialect(self, expected: Collection[str]) -> tuple[str, bool]:
        """The separator, and whether spaces stand between it and an opening quotation mark."""
        with closing(formats.text_lines(self.path, self.options.encoding)) as lines:
            start = (self.options.header_line or 1) - 1
            head = list(islice(lines, start, start + layout.HEAD))
        separator = self.options.separator or layout.find_separator(head, expected)
        padding = re.compile(f'(^|{re.escape(separator)}) +"[^"{re.escape(separator)}]')
        return separator, separator == " " or any(map(padding.search, head))

    def _rows(self) -> Rows:
        if self.format == "parquet":
            yield from formats.parquet_rows(self.path)
        elif self.format == "xlsx":
            yield from formats.sheet_rows(self.path, self.options.sheet)
        else:
            with closing(formats.text_lines(self.path, self.options.encoding)) as lines:
                yield from formats.csv_rows(lines, self.separator, self._padded, self.path.name)

    def _head(self) -> list[Row]:
        first = 0 if self.format == "parquet" else self.options.header_line or 0
        with closing(self._rows()) as rows:
            filled = (row for row in rows if row[0] >= first and "".join(row[1]).strip())
            head = list(islice(filled, layout.HEAD))
        if not head:
            fix = "Check `header_line`." if first else "Give a table with a header and rows."
            raise InputError("The file has no rows.", fix, self.path.name)
        return head

    def _data_rows(self) -> Iterator[Row]:
        width, header = len(self.header), list(self.header)
        notes: deque[Row] = deque()  # Lines of one cell: a footer if no row follows them.
        with closing(self._rows()) as rows:
            for line, row in rows:
                if line <= self.header_line or not (
                    row and (row[0].strip() or "".join(row).strip())
                ):
                    continue
                if self._is_note(row) if len(row) != width or not row[-1] else False:
                    notes.append((line, row))
                    if len(notes) <= _MOST_NOTES:
                        continue
                    line, row = notes.pop()
                while notes:
                    yield self._fitted(*notes.popleft())
                if len(row) != width:
                    line, row = self._fitted(line, row)
                if row[-1] == header[-1] and list(map(tidy, row)) == list(map(tidy, header)):
                    self._say(f"{self.at(line)}: the header stands here again, and is left out.")
                else:
                    yield line, row
        for line, row in notes:
            self._say(f"{self.at(line)}: {quoted(row[:1])} is a note below the table; left out.")

    def _is_note(self, row: list[str]) -> bool:
        if self.format == "parquet" or len(self.header) < 2 or "".join(row[1:]).strip():
            return False
        # In a row of full width, one word or number may be the only value that is known.
        return (self.is_text and len(row) == 1) or len(row[0].split()) > 2

    def _fitted(self, line: int, row: list[str]) -> Row:
        width = len(self.header)
        may_be_short = not self.is_text or _has_totals_word(row)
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
        if self.options.totals_row is False or any(map(_has_totals_word, above[:-1])):
            return False
        where = self.at(chunk.lines[-1])
        if self.options.totals_row:
            gaps = (place for place, cell in enumerate(last) if not cell.strip())
            if not (_has_totals_word(last) or any(all(r[at] for r in above) for at in gaps)):
                return False
            self._say(f"{where}: the totals row is left out.")
            return True
        for name, cell in zip(self.names, last, strict=True):
            if _has_totals_word([cell]):
                problem = f"The last row says '{tidy(cell)}', like a totals row."
                raise InputError(problem, TOTALS_FIX, self.at(chunk.lines[-1], name))
        return False

    def _say(self, note: str) -> None:
        """Once, however often the rows are read."""
        if note not in self._said and len(self._said) < _MOST_NOTES:
            self._said.add(note)
            log.warning("%s", note)


def _has_totals_word(row: list[str]) -> bool:
    return any(_TOTALS.fullmatch(fold(cell)) for cell in row)
