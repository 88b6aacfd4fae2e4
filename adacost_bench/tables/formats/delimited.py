"""Text with a separator: CSV, TSV, columns separated by spaces, and R's write.table."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits
from adacost_bench.tables.formats.base import FormatReader, Items, Shortcut
from adacost_bench.tables.formats.compression import lines_of, text_pieces
from adacost_bench.tables.text import name_key

# C4.5's files end a row with a full stop, and may add a comment: "negative.|3733".
_C45_ENDING = re.compile(r"\.\|[^,|\r\n]*(?=[\r\n]|$)")
_SPACES_AT_END = re.compile(r"(?<! ) ++(?=[\r\n]|$)")
_SEPARATORS = "\t;|,"  # A tie goes to the first, since commas also stand in numbers and prose.
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+\.?([eE][-+]?\d+)?")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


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
        self.separator = given or _find_separator(head, names)
        mark = re.escape(self.separator)
        padding = re.compile(f'(^|{mark}) +"[^"{mark}]')  # Spaces before an opening quotation mark.
        self._padded = self.separator == " " or any(map(padding.search, head))
        self._header_line = None if self.options.header is False else start + 1
        self._has_row_names = _has_row_names(head, self.separator)
        self._has_commented_header = _has_commented_header(head, self.separator)
        if len(head) == limits.HEAD_LINES:  # A compressed file has more rows than this.
            self.row_count = self.path.stat().st_size * len(head) // sum(map(len, head))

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
            text = _with_csv_quotes(text)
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


@dataclass(frozen=True)
class _Fit:
    """How well a separator makes a table of some lines."""

    separator: str
    names: int  # The most expected names in one row.
    rows: int  # How many rows have the commonest width,
    width: int  # which is this.
    is_clean: bool  # Whether the row with those names holds no other separator.

    @classmethod
    def of(cls, separator: str, lines: Sequence[str], keys: set[str]) -> "_Fit":
        rows = _split(lines, separator)
        named = [len(keys.intersection(map(name_key, row))) for row in rows]
        header = "".join(rows[named.index(max(named))]) if rows else ""
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        is_clean = set(header).isdisjoint(_SEPARATORS)
        return cls(separator, max(named, default=0), count, width, is_clean)


def _find_separator(lines: Sequence[str], expected: Collection[str]) -> str:
    """The one that shows most of the expected names, and then most rows of one width."""
    if not lines:
        return ","
    if hint := _EXCEL_HINT.fullmatch(lines[0]):
        return hint[1]
    keys, half = set(map(name_key, expected)), sum(bool(line.strip()) for line in lines) / 2
    *fits, spaces = (_Fit.of(separator, lines, keys) for separator in f"{_SEPARATORS} ")
    best = max(fits, key=lambda fit: (fit.names, fit.rows))
    # Spaces stand in names, dates and prose, so they separate only where nothing else does.
    if _is_grid_of_numbers(lines) and spaces.names >= best.names:
        is_finer = spaces.width > best.width and not best.names
        if is_finer or spaces.rows > best.rows:  # Tabs that align, or decimal commas, misled.
            return " "
    nothing_else = not best.names and best.rows < half and len(lines[0].split()) != 1
    if spaces.rows > half and (nothing_else or (spaces.names > best.names and spaces.is_clean)):
        return " "
    return best.separator if best.rows else ","


def _is_grid_of_numbers(lines: Sequence[str]) -> bool:
    """Whether white space cuts every line into equally many cells, most of them numbers."""
    rows = [row for row in _split(lines, " ") if row]
    numbers = [bool(_NUMBER.fullmatch(cell)) for row in rows for cell in row]
    return len(set(map(len, rows))) == 1 and len(rows) > 5 and sum(numbers) > 0.7 * len(numbers)


def _has_commented_header(lines: Sequence[str], separator: str) -> bool:
    """Whether a # stands before the names, as NumPy writes them."""
    header, *rows = _split(lines, separator) or [[]]
    return header[:1] == ["#"] and {len(row) for row in rows if row} == {len(header) - 1}


def _has_row_names(lines: Sequence[str], separator: str) -> bool:
    """Whether each row starts with a name that has no place in the header, as R writes them."""
    header, *rows = _split(list(map(_with_csv_quotes, lines)), separator) or [[]]
    rows = [row for row in rows if row]
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    names = [row[0] for row in rows]
    ends_in_empty_text = lines[1].rstrip().endswith('""')
    ends_in_separator = not (ends_in_empty_text or any(row[-1].strip() for row in rows))
    if len(set(names)) < len(names) or ends_in_separator:
        return False
    # An unquoted comma or space inside a value also makes every row one cell too long.
    is_quoted = lines[0].startswith('"') and lines[1].startswith('"')
    return is_quoted or separator == "\t" or (separator != "," and all(map(str.isdigit, names)))


def _with_csv_quotes(text: str) -> str:
    """R's write.table puts a backslash before a quotation mark inside a cell."""
    return text.replace('\\"', '""')


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [_with_csv_quotes(line).strip().replace("\t", " ") for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
