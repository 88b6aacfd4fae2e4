"""Text with a separator: CSV, TSV, columns separated by spaces, and R's write.table."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits
from adacost_bench.tables.formats.base import FormatReader, Items, Shortcut
from adacost_bench.tables.formats.compression import lines_of, text_pieces
from adacost_bench.tables.formats.dialect import (
    find_separator,
    has_commented_header,
    has_row_names,
    with_csv_quotes,
)

# C4.5's files end a row with a full stop, and may add a comment: "negative.|3733".
_C45_ENDING = re.compile(r"\.\|[^,|\r\n]*(?=[\r\n]|$)")
_SPACES_AT_END = re.compile(r"(?<! ) ++(?=[\r\n]|$)")


class DelimitedReader(FormatReader):
    unit = "line"

    def _inspect(self) -> None:
        start = (self.options.header_line or 1) - 1
        with closing(text_pieces(self.path, self.options.encoding)) as texts:
            lines = chain.from_iterable(map(lines_of, texts))
            head = list(islice(lines, start, start + limits.HEAD_LINES))
        self._is_c45 = self.options.separator in (None, ",") and all(
            "," in line and _C45_ENDING.search(line) for line in head if line.strip()
        )
        given = "," if self._is_c45 else self.options.separator
        names = () if self.options.header is False else self.expected
        self.separator = given or find_separator(head, names)
        mark = re.escape(self.separator)
        padding = re.compile(f'(^|{mark}) +"[^"{mark}]')  # Spaces before an opening quotation mark.
        self._padded = self.separator == " " or any(map(padding.search, head))
        self._header_line = None if self.options.header is False else start + 1
        self._has_row_names = has_row_names(head, self.separator)
        self._has_commented_header = has_commented_header(head, self.separator)

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        shortcut = None if self._padded else shortcut
        with closing(text_pieces(self.path, self.options.encoding)) as pieces:
            texts = map(self._regular, pieces)
            for item in _csv_rows(texts, self.separator, self._padded, self.path.name, shortcut):
                if isinstance(item, tuple) and item[0] == self._header_line:
                    if self._has_row_names:
                        item[1].insert(0, "")
                    elif self._has_commented_header:
                        del item[1][0]
                yield item

    def _regular(self, text: str) -> str:
        if self._has_row_names or self.separator == " ":
            text = with_csv_quotes(text)
        if self.separator == " ":
            return _SPACES_AT_END.sub("", text.replace("\t", " "))
        return _C45_ENDING.sub("", text) if self._is_c45 else text


def _csv_rows(
    texts: Iterator[str], separator: str, padded: bool, name: str, shortcut: Shortcut | None
) -> Items:
    waiting: deque[str] = deque()

    def lines() -> Iterator[str]:
        for text in texts:
            waiting.extend(lines_of(text))
            while waiting:
                yield waiting.popleft()

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=padded)
    end = bypassed = 0
    try:
        for cells in reader:
            start, end = end + 1, bypassed + reader.line_num
            if end > start and any(_swallows_rows(cell, separator, len(cells)) for cell in cells):
                raise InputError(
                    "A quotation mark opens here and is not closed in its row.",
                    "Close it, or remove it.",
                    f"{name}, line {start}",
                )
            yield start, cells
            while shortcut and not waiting and (text := next(texts, "")):
                if chunk := shortcut(text, end + 1):
                    end, bypassed = end + len(chunk.lines), bypassed + len(chunk.lines)
                    yield chunk
                else:
                    waiting.extend(lines_of(text))
    except csv.Error as error:
        raise InputError(
            f"A cell is longer than the limit of {csv.field_size_limit():,} characters.",
            "Look for a quotation mark that is never closed.",
            f"{name}, line {end + 1}",
        ) from error


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    """Whether each further line of a cell has the separators of a row, as prose would not."""
    lines = [line for line in cell.splitlines()[1:] if line]
    return bool(lines) and all(line.count(separator) >= max(width - 1, 2) for line in lines)
