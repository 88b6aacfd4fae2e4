"""Whether a column that nobody has named as dates holds some, and which dates look wrong."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.tables.dates.cells import split_days
from adacost_bench.tables.dates.formats import parse_exactly, readings_of
from adacost_bench.tables.names import says_date, words_of

_CODE_WORDS = {"code", "sortcode", "sort", "version", "ver", "build", "release", "firmware", "bsb"}
_CODE_WORDS |= {"branch", "routing", "os", "sdk", "browser", "appversion", "appver"}
_SHORT_PARTS = re.compile(r"\d\d?[-. ]\d\d?[-. ]\d\d?")
_DURATION = re.compile(r"(-?\d+ days?,? )?[-+]?\d+:\d\d:\d\d(\.\d+)?")
_MAX_SPAN = np.timedelta64(10 * 366, "D")
_EXCEL_SERIALS = (10_000, 60_000)  # From 1927 to 2064.
# By the number of digits.
_NUMERIC_FORMATS = {
    6: ("%Y%m", "%y%m%d", "%d%m%y", "%m%d%y"),
    8: ("%Y%m%d", "%d%m%Y", "%m%d%Y"),
    9: ("unix",),
    10: ("unix",),
    13: ("unix-ms",),
    14: ("%Y%m%d%H%M%S",),
}
_MIN_ROWS_FOR_STRAYS = 20
_MAX_STRAY_SHARE = 0.01  # Of the rows, at each end.
_MIN_STRAY_DISTANCE = np.timedelta64(90, "D")


def look_like_times(cells: Sequence[str]) -> bool:
    """Whether some cells, none of them missing, are all times of day with no date."""
    return bool(cells) and not any(day.strip() for day in split_days(cells)[0])


def look_like_durations(cells: Sequence[str]) -> bool:
    """Whether some cells, none of them missing, are all lengths of time such as 3 days 04:00:00."""
    return bool(cells) and all(_DURATION.fullmatch(cell.strip()) for cell in cells)


def look_like_dates(name: str, cells: Sequence[str]) -> bool:
    """Whether nearly all of some cells, none of them missing, are dates in one format."""
    if not cells or not all(re.search(r"\d", cell) for cell in cells[:5]):
        return False
    days, _ = split_days(cells)
    fitting = [read for read in readings_of(days, None).values() if np.isnat(read).mean() <= 0.1]
    if not fitting or says_date(name):
        return bool(fitting)
    if _CODE_WORDS.intersection(words_of(name)):
        return False
    if not all(_SHORT_PARTS.fullmatch(cell.strip()) for cell in cells):
        return True
    # The sort code 20-11-45 and the version 1.2.10 fit a format too, but real dates are written
    # with two digits in each part and lie close together.
    is_padded = all(len(cell.strip()) == len("20-11-45") for cell in cells)
    return is_padded and any(np.ptp(read[~np.isnat(read)]) < _MAX_SPAN for read in fitting)


def numeric_date_format(column: pd.Series) -> str | None:
    """The `date_format` under which numbers, or codes such as 050701, would be dates, if any."""
    values = column.dropna().iloc[:2_000].astype(object)
    numbers = pd.to_numeric(values, errors="coerce")
    known = numbers != 0  # 0 often stands for no date.
    if numbers.hasnans or not known.any():
        return None
    cells = [cell.strip() if isinstance(cell, str) else f"{cell:.0f}" for cell in values[known]]
    if numbers[known].between(*_EXCEL_SERIALS).all() and not cells[0].startswith("0"):
        return "excel"
    formats = _NUMERIC_FORMATS.get(max(map(len, cells)), ())
    return next((name for name in formats if not np.isnat(parse_exactly(cells, name)).any()), None)


def stray_dates(dates: np.ndarray) -> Indices:
    """The rows with a likely typo or placeholder, such as 2052 for 2025, or 1900-01-01.

    They lie farther from nearly all the others than those lie apart.
    """
    if len(dates) < _MIN_ROWS_FOR_STRAYS:
        return np.empty(0, np.intp)
    few = max(1, int(_MAX_STRAY_SHARE * len(dates)))
    first, last = np.sort(dates)[[few, -1 - few]]
    distance = max(last - first, _MIN_STRAY_DISTANCE)
    return np.flatnonzero((dates < first - distance) | (dates > last + distance))
