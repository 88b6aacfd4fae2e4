"""How a text file separates its cells, judged by its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from adacost_bench.tables.text import name_key

_SEPARATORS = "\t;|,"  # A tie goes to the first, since commas also stand in numbers and prose.
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+\.?([eE][-+]?\d+)?")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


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


def find_separator(lines: Sequence[str], expected: Collection[str]) -> str:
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


def has_commented_header(lines: Sequence[str], separator: str) -> bool:
    """Whether a # stands before the names, as NumPy writes them."""
    header, *rows = _split(lines, separator) or [[]]
    return header[:1] == ["#"] and {len(row) for row in rows if row} == {len(header) - 1}


def has_row_names(lines: Sequence[str], separator: str) -> bool:
    """Whether each row starts with a name that has no place in the header, as R writes them."""
    header, *rows = _split(list(map(with_csv_quotes, lines)), separator) or [[]]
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


def with_csv_quotes(text: str) -> str:
    """R's write.table puts a backslash before a quotation mark inside a cell."""
    return text.replace('\\"', '""')


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [with_csv_quotes(line).strip().replace("\t", " ") for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
