"""Where the table lies in a file: its separator, its header and its width."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence

from adacost_bench.tables.formats import Row
from adacost_bench.tables.text import name_key, tidy

_SEPARATORS = "\t;|,"  # A tie goes to the first, since commas also stand in numbers and prose.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


def find_separator(lines: Sequence[str], expected: Collection[str]) -> str:
    """The one that shows most of the expected names, and then most rows of one width."""
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return hint[1]

    keys = set(map(name_key, expected))

    def fit(separator: str) -> tuple[int, int]:
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return 0, 0
        named = max((_named(row, keys) for row in rows), default=0)
        return named, max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    best = max(_SEPARATORS, key=fit)
    return best if fit(best)[1] else ","


def find_header(rows: Sequence[Row], expected: Collection[str]) -> Row:
    """The first row with most of the expected names, or else the first that is nearly full."""
    usual = Counter(_filled(cells) for _, cells in rows).most_common(1)[0][0]

    keys = set(map(name_key, expected))

    def fit(row: Row) -> tuple[int, int]:
        named, filled = _named(row[1], keys), _filled(row[1])
        # A line such as "Target: fraud" above the header has the name too, but is narrower.
        return named, min(filled, usual if named else max(2, usual * 3 // 4))

    return max(rows, key=fit)


def table_width(header: list[str], rows: Sequence[Row]) -> int:
    """The header's cells, less the last ones that have neither a name nor values."""
    width = len(header)
    while not any(len(cells) >= width and cells[width - 1].strip() for _, cells in rows):
        width -= 1
    return width


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """A name of its own for each column: a repeated one is numbered, a blank one gets its place."""
    names = [tidy(cell) or f"column {place}" for place, cell in enumerate(header, 1)]
    total, seen = Counter(names), Counter[str]()
    for place, name in enumerate(names):
        while total[name] > 1 and names[place] in total:
            seen[name] += 1
            names[place] = f"{name} ({seen[name]})"
    return tuple(names)


def _named(cells: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(name_key, cells)))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
