"""A last row that holds totals, and so is no data."""

import re
from collections.abc import Sequence

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.tables.text import fold

_WORD = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|gesamtsumme)"
    r"( ?[:(].*| général| general| \d.*)?"
)


class TotalsRow(InputError):
    """The last row looks like totals, and `totals_row` does not say."""


def totals_error(sign: str, where: str) -> TotalsRow:
    return TotalsRow(
        f"The last row {sign}, like a totals row.",
        "Set `totals_row: true` to leave it out, or `totals_row: false` if it is data.",
        where,
    )


def word_in(row: Sequence[str]) -> int | None:
    """The place of a cell such as "Total" or "Summe:"."""
    return next((place for place, cell in enumerate(row) if _WORD.fullmatch(fold(cell))), None)


def has_odd_gaps(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Whether a row leaves blank its first cell, or several, that all rows above fill."""
    gaps = [at for at, cell in enumerate(row) if not cell.strip() and all(r[at] for r in above)]
    return len(above) > 1 and (len(gaps) > 1 or gaps == [0])


def ends_in_its_sum(numbers: np.ndarray) -> bool:
    above, last = numbers[:-1], numbers[-1]
    return bool(
        (above > 0).sum() >= 5 and last > np.nanmax(above) and np.isclose(np.nansum(above), last)
    )
