"""A table's data rows, without blank rows, notes, repeated headers and totals."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted
from adacost_bench.tables import totals
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats import compression
from adacost_bench.tables.formats.base import LostValue, Row
from adacost_bench.tables.formats.csv_chunk import CsvChunk
from adacost_bench.tables.text import fold, quoted, tidy

if TYPE_CHECKING:
    from adacost_bench.tables.cells import TableFile

logger = logging.getLogger(__name__)

_MOST_NOTES = 20


class Body:
    def __init__(self, table: "TableFile") -> None:
        self._table, self._header, self._width = table, table.header, len(table.header)
        self._said: set[str] = set()

    def chunks(self, size: int) -> Iterator[Chunk]:
        width = self._width
        cells: list[str] = []
        lines: list[int] = []
        for item in self._data_rows():
            # The last rows stay together, since totals show only beside the rows above them.
            if lines and (isinstance(item, Chunk) or len(lines) == size + _MOST_NOTES):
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
                if self._is_note(item[1]) and len(notes) < _MOST_NOTES:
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
        if not chunk or totals.word_in(chunk.last_row()) is not None:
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
            not extra and (len(row) > width or totals.word_in(row) is not None)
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
            f"{fix} If the header was misjudged, set `header_line` or `separator`.",
            table.at(line),
        )

    def _checked(self, chunk: Chunk) -> Chunk:
        """A value that a workbook has lost stops the reading, if its column is needed."""
        for place in () if self._table.is_text else sorted(self._table.needed):
            for line, cell in zip(chunk.lines, chunk.column(place), strict=True):
                if isinstance(cell, LostValue):
                    where = self._table.at(line, self._table.names[place])
                    raise InputError(cell.problem, cell.fix, where)
        return chunk

    def _ends_in_totals(self, chunk: Chunk) -> bool:
        table = self._table
        *above, last = chunk.rows()
        line, place = chunk.lines[-1], totals.word_in(last)
        if place is not None and self._is_category(last, place, above):
            place = None  # "Total" is one of the column's categories.
        if table.options.totals_row is None and place is not None:
            where = table.at(line, table.names[place])
            raise totals.totals_error(f"says '{tidy(last[place])}'", where)
        if table.options.totals_row and (
            place is not None or line == table.totals_line or totals.has_odd_gaps(last, above)
        ):
            self._say(f"{table.at(line)}: the totals row is left out.")
            return True
        return False

    def _is_category(self, last: Sequence[str], place: int, above: Sequence[Sequence[str]]) -> bool:
        table, known = self._table, [row[place] for row in above]
        for name, categories in table.categories.items():
            known += categories if place in table.matches(name) else ()
        return fold(last[place]) in map(fold, known)

    def _say(self, note: str) -> None:
        """Once, however often the rows are read."""
        if note not in self._said and len(self._said) < _MOST_NOTES:
            self._said.add(note)
            logger.warning("%s", note)


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > 2 and any(map(str.isalpha, cell))
