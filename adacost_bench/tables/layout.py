"""Where the table lies among a file's rows: its header, its width, and any totals row."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.tables.formats import Row
from adacost_bench.tables.text import fold, missing_words, name_key, tidy

_GAPS = missing_words(None, among_numbers=True)
_NUMBER = re.compile(r"[-+($€£ ]*[.,]?\d[\d.,' ]*(e[-+]?\d+)?[%)€ ]*")
_DATE = re.compile(r"\d{1,4}[-/.](\d\d?|[a-z]{3})[-/.]\d{1,4}\b.*")
_TOTALS_WORD = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|gesamtsumme)"
    r"( ?[:(].*| général| general| \d.*)?"
)


def find_header(rows: Sequence[Row], expected: Collection[str]) -> Row:
    """The first row with most of the expected names, or else the first that is nearly full."""
    usual = Counter(_filled(cells) for _, cells in rows).most_common(1)[0][0]
    keys = set(map(name_key, expected))

    def fit(row: Row) -> tuple[int, int]:
        named, filled = len(keys.intersection(map(name_key, row[1]))), _filled(row[1])
        # A line such as "Target: fraud" above the header has the name too, but is narrower.
        return named, min(filled, usual if named else max(2, usual * 3 // 4))

    best = max(rows, key=fit)
    if not keys:
        return best
    # An expected name, such as 16 or "fraud", may also be a value in some row.
    first = find_header(rows, ())
    has_values = not _counts_up(best[1]) and any(_is_value(fold(cell)) for cell in best[1])
    is_later_row = has_values and _filled(first[1]) >= _filled(best[1])
    return first if is_later_row or looks_like_data(best, rows) else best


def first_data_row(rows: Sequence[Row]) -> Row:
    """Of a table with no header. Titles above it have one cell."""
    return next((row for row in rows if _filled(row[1]) > 1), rows[0])


def looks_like_data(header: Row, rows: Sequence[Row]) -> bool:
    """Whether a supposed header's cells are of a kind with the cells around them."""
    names = [fold(cell) for cell in header[1]]
    if _counts_up(names):
        return False
    others = [cells for _, cells in rows if cells != header[1] and _filled(cells) > 1]
    like = unlike = 0
    for index, name in enumerate(names):
        values = [fold(cells[index]) for cells in others if index < len(cells)]
        values = [value for value in values if value not in _GAPS]
        if name in _GAPS or not values:
            continue
        if sum(map(_is_value, values)) > 0.9 * len(values):
            if not _is_value(name) and name not in values:
                return False  # A word above a column of numbers or dates is its name.
            like += 2
        elif name in values:
            like += 1  # Weaker, since a column called "spam" may hold spam and ham.
        elif all(len(text.split()) > 3 for text in (name, max(values, key=len))):
            like += 1  # A sentence above sentences.
        elif len(set(values)) <= len(values) / 4:
            unlike += 1
    return like > max(1, 3 * unlike, len(names) / 2)


def table_width(header: list[str], rows: Sequence[Row]) -> int:
    """The header's cells, less the last ones that have neither a name nor values."""
    width = len(header)
    while not any(len(cells) >= width and cells[width - 1].strip() for _, cells in rows):
        width -= 1
    return width


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """A name of its own for each column: a repeated one is numbered, a blank one its number."""
    names = [tidy(cell) or f"column {number}" for number, cell in enumerate(header, 1)]
    total, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        while total[name] > 1 and names[index] in total:
            seen[name] += 1
            names[index] = f"{name} ({seen[name]})"
    return tuple(names)


def numbered_names(width: int) -> tuple[str, ...]:
    """For a table with no header."""
    return tuple(f"column_{number}" for number in range(1, width + 1))


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _DATE.fullmatch(cell))


def _counts_up(names: list[str]) -> bool:
    """pandas calls unnamed columns 0, 1, 2, and a wide table may have a column for each year."""
    numbers = [int(name) for name in names if re.fullmatch(r"[0-9]{1,4}", name)]
    if len(numbers) < 2 or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    is_all = len(numbers) == len([name for name in names if name])
    return numbers[0] > 1900 or len(numbers) > 3 or (is_all and len(numbers) == 3)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


class TotalsRow(InputError):
    """The last row looks like totals, and `totals_row` does not say."""


def totals_error(sign: str, where: str) -> TotalsRow:
    return TotalsRow(
        f"The last row {sign}, like a totals row.",
        Hint("Set {totals_row:true} to leave it out, or {totals_row:false} if it is data."),
        where,
    )


def totals_word(row: Sequence[str]) -> int | None:
    """The index of a cell such as "Total" or "Summe:"."""
    return next(
        (index for index, cell in enumerate(row) if _TOTALS_WORD.fullmatch(fold(cell))), None
    )


def has_odd_gaps(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Whether a row leaves blank its first cell, or several, that all rows above fill."""
    gaps = [at for at, cell in enumerate(row) if not cell.strip() and all(r[at] for r in above)]
    return len(above) > 1 and (len(gaps) > 1 or gaps == [0])


def ends_in_its_sum(numbers: np.ndarray) -> bool:
    above, last = numbers[:-1], numbers[-1]
    return bool(
        (above > 0).sum() >= 5 and last > np.nanmax(above) and np.isclose(np.nansum(above), last)
    )
