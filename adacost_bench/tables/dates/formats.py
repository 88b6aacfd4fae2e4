"""Days under the formats that people use, or under the one that is given."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.tables.text import fold

_TIME_CODES = re.compile(
    r"[T:]?%[HI]:%M(:%S([.,]%f)?)?( ?%p)?( ?(%:?z|%Z|[A-Z]{1,5}\b|[-+]\d\d:?\d\d))*|%T"
)
_NOISE = re.compile(
    r"\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b|\bat\b|(?<=\d)(st|nd|rd|th)\b"
    r"|(?<=\bsep)t\b|(?<=\d)z$|(?<=-\d\d-\d\d)[-+]\d\d:?\d\d$"
)
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)?\s*(Z|UTC|GMT|[-+]\d\d:?\d\d)$")
_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y")
_NAMED = (
    "%d %b %Y",
    "%b %d %Y",
    "%Y %b %d",
    "%d %b %y",
    "%b %d %y",
    "%b %Y",
    "%b %y",
    "%d%b%Y",
    "%d%b%y",
)
_COMPACT = {8: "%Y%m%d", 6: "%Y%m", 14: "%Y%m%d%H%M%S", 15: "%Y%m%dt%H%M%S"}
_SHORT_YEAR_FIRST = "%y %m %d"
_FORMATS = (*_ORDERS, *_NAMED, *(name.replace("%b", "%B") for name in _NAMED))
# Microseconds in one unit, the day that is 0, and the values that need no `date_format`.
_COUNTS = {
    "unix": (1e6, "1970-01-01", (6e8, 1.99e9)),
    "unix-ms": (1e3, "1970-01-01", (6e11, 1.99e12)),
    "excel": (864e8, "1899-12-30", (0, 0)),
}
_UNIT = "datetime64[us]"
_NO_DATE = np.datetime64("NaT", "us")
_PRESENT = ("now", "today")  # pandas reads these as the present moment, under any format.
FIX = Hint(
    'Write all dates in one format. If they are, give it as {date_format}, such as "%d/%m/%Y", or'
    " as unix, unix-ms or excel for a count."
)


def parse_exactly(cells: Sequence[str], given: str) -> np.ndarray:
    """Whole cells under a given format, with NaT where one does not fit."""
    if given in _COUNTS:
        return _counted(cells, given)
    if "%z" in given or "%Z" in given:  # pandas refuses offsets that change with daylight saving.
        return _plausible(np.array([_local_time(cell, given) for cell in cells], _UNIT))
    if re.fullmatch(r"(%[YymdHMS])+", given):  # Saved as a number, 050705 loses its first zero.
        width = len(datetime(2000, 1, 1).strftime(given))
        cells = [cell.zfill(width) if cell.isdigit() else cell for cell in cells]
    if given in ("ISO8601", "mixed"):
        cells = [_ZONE.sub(r"\1", cell) for cell in cells]
    return _parsed(cells, given)


def _local_time(cell: str, given: str) -> datetime | None:
    # pandas is far slower on one cell, and only it knows zones such as US/Eastern.
    for parse in (datetime.strptime, lambda cell, given: pd.to_datetime(cell, format=given)):
        with suppress(ValueError, re.error):
            if not pd.isna(moment := parse(cell, given)) and cell not in _PRESENT:
                return datetime.combine(moment.date(), moment.time())
    return None


def readings_of(days: Sequence[str], given: str | None) -> dict[str, np.ndarray]:
    """The days under each format that could be theirs, with NaT where one does not fit."""
    words = [_words(day) for day in days]
    if given in _COUNTS:
        return {given: _counted(days, given), _ORDERS[0]: _parsed(words, _ORDERS[0])}
    if given:
        # A workbook's own dates come in ISO order, whichever way they are shown.
        codes = _words(_TIME_CODES.sub("", given).replace("%a", "").replace("%A", ""), str)
        return {name: _parsed(words, name) for name in (codes, _ORDERS[0])}
    names = [*_FORMATS, *([_COMPACT[len(words[0])]] if len(words[0]) in _COMPACT else [])]
    fitting = [name for name in names if not np.isnat(_parsed(words[:20], name)).all()]
    readings = {name: _parsed(words, name) for name in fitting}
    # Any 31/10/24 could be in 2031. That is a rival only if it brings the days closer together.
    rival = _parsed(words, _SHORT_YEAR_FIRST)
    if not readings or all(_span(rival) < _span(read) for read in readings.values()):
        readings[_SHORT_YEAR_FIRST] = rival
    for name, (_, _, (low, high)) in _COUNTS.items():
        if re.fullmatch(r"\d+(\.\d*)?", first := days[0].strip()) and low < float(first) < high:
            readings[name] = _counted(days, name)
    return readings


def _span(read: np.ndarray) -> float:
    return np.inf if np.isnat(read).any() else float(np.ptp(read.astype(np.int64)))


def _words(day: str, prepare: Callable[[str], str] = lambda day: _NOISE.sub("", fold(day))) -> str:
    """With one space for whatever stands between the parts."""
    return " ".join(re.findall(r"[^-/.,\s年月日]+", prepare(day)))


def _parsed(words: Sequence[str], name: str) -> np.ndarray:
    try:
        read = pd.to_datetime(words, format=name, errors="coerce").tz_localize(None).to_numpy(_UNIT)
    except (ValueError, re.error) as error:
        raise InputError(Hint("{date_format} cannot be used: {}.", error), FIX) from error
    return _plausible(np.where(np.isin(words, _PRESENT), _NO_DATE, read))


def _counted(days: Sequence[str], name: str) -> np.ndarray:
    unit, start, _ = _COUNTS[name]
    counts = np.asarray(pd.to_numeric([day.replace(",", ".") for day in days], errors="coerce"))
    millis = np.where(np.abs(counts) < 1e17 / unit, counts, np.nan) * (unit / 1e3)
    return _plausible(np.datetime64(start) + millis.round().astype("timedelta64[ms]"))


def _plausible(read: np.ndarray) -> np.ndarray:
    read = read.astype(_UNIT)
    read[(read < np.datetime64("1800")) | (read >= np.datetime64("2200"))] = _NO_DATE
    return read


def spelled(name: str, day: str) -> str:
    """A format with the separator that the file uses."""
    between = re.search(r"[-/.]", day)
    return name.replace(" ", between[0] if between else " ")
