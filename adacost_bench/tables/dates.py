"""A column of dates in any one format. The time is kept as written, and a zone is ignored.

Each cell is split into its day and its time of day. Even a huge table has few different days, so
the format is chosen at the end, on all of them.
"""

import re
from array import array
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.tables.text import Distinct, fold, tidy

_TIME = re.compile(
    r"(?:(?<=\d)T|(?<![\d:]))(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[AaPp]\.?[Mm]\b\.?)?)"
    r"(?:\s*(?!AM|PM)[A-Z]{1,5}\b)?(?:\s*[-+]\d\d?(?::?\d\d)?\b)?(?:\s*\[?[A-Za-z]+/[\w/]+\]?)?"
)
_TIME_CODES = re.compile(
    r"T?%[HI]:%M(:%S([.,]%f)?)?( ?%p)?( ?(%:?z|%Z|[A-Z]{1,5}\b|[-+]\d\d:?\d\d))*|%T"
)
_NOISE = re.compile(
    r"\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b|\bat\b|(?<=\d)(st|nd|rd|th)\b"
    r"|(?<=\bsep)t\b|(?<=\d)z$|(?<=-\d\d-\d\d)[-+]\d\d:?\d\d$"
)
_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y")
_NAMED = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%b %y", "%d%b%Y")
_COMPACT = {8: "%Y%m%d", 6: "%Y%m", 14: "%Y%m%d%H%M%S", 15: "%Y%m%dt%H%M%S"}
_SHORT_YEAR_FIRST = "%y %m %d"
_FORMATS = (*_ORDERS, *_NAMED, *(name.replace("%b", "%B") for name in _NAMED))
# Microseconds in one unit, the day that is 0, and the values that need no `date_format`.
_COUNTS = {
    "unix": (1e6, "1970-01-01", (6e8, 1.99e9)),
    "unix-ms": (1e3, "1970-01-01", (6e11, 1.99e12)),
    "excel": (864e8, "1899-12-30", (0, 0)),
}
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_UNIT = "datetime64[us]"
_FIX = (
    'Write all dates in one format. If they are, give it as `date_format`, such as "%d/%m/%Y", or'
    " as unix, unix-ms or excel for a count."
)


class Dates:
    """Collects a column chunk by chunk."""

    def __init__(self) -> None:
        self._days = Distinct()
        self._times = array("q")

    def add(self, cells: Sequence[str]) -> None:
        days, times = _split_alike(cells) or zip(*map(_split, cells), strict=True)
        self._days.add(days)
        self._times.frombytes(np.asarray(times, np.int64).tobytes())

    def resolve(
        self, given: str | None, missing: Collection[str], at: Callable[[int], str]
    ) -> np.ndarray:
        """Every row's date. `at` names a row's place, for a message."""
        days = self._days.texts

        def refuse(code: int, problem: str, fix: str) -> InputError:
            return InputError(problem, fix, at(self._days.first_row(code)))

        for code, day in enumerate(days):
            if fold(day) in missing:
                raise refuse(code, "The date is missing.", "Fill it in, or remove the row.")
        readings = _readings(days, given)
        whole = {name: read for name, read in readings.items() if not np.isnat(read).any()}
        if not whole:
            best = max(readings.values(), key=lambda read: self._days.counts[~np.isnat(read)].sum())
            code = int(np.isnat(best).argmax())
            fault = (
                f"does not fit `date_format` {given}" if given else "is not a date like the rest"
            )
            fault = fault if given or not np.isnat(best).all() else "is in no known date format"
            raise refuse(code, f"'{tidy(days[code])[:60]}' {fault}.", _FIX)
        (name, read), *others = whole.items()
        for other_name, other in others:
            if not given and (read != other).any():
                code = int((read != other).argmax())
                raise refuse(
                    code,
                    f"'{tidy(days[code])}' may be {str(read[code])[:10]} or"
                    f" {str(other[code])[:10]}, and no date says which part comes first.",
                    f'Set `date_format` to "{_spelled(name, days[code])}" or'
                    f' "{_spelled(other_name, days[code])}".',
                )
        return read[self._days.codes] + np.frombuffer(self._times, "timedelta64[us]")


def look_like_dates(cells: Sequence[str], *, or_times: bool = False) -> bool:
    """Whether nearly all of some cells, none of them missing, are dates in one format."""
    days = [_split(cell)[0] for cell in cells]
    if not cells or not all(re.search(r"\d", cell) for cell in cells[:5]):
        return False
    if not any(day.strip() for day in days):
        return or_times
    return any(np.isnat(read).mean() <= 0.1 for read in _readings(days, None).values())


def _split(cell: str) -> tuple[str, int]:
    """The day as text, and the microseconds since its start."""
    found = _TIME.search(cell)
    if not found or (time := _microseconds(found[1])) is None:
        return cell, 0
    return cell[: found.start()] + cell[found.end() :], time


def _split_alike(cells: Sequence[str]) -> tuple[list[str], Any] | None:
    """The fast path of `_split`, for cells that differ only in their digits and have hh:mm:ss."""
    found, text = _TIME.search(cells[0]), "".join(cells).encode()
    shape = cells[0].encode().translate(_ZEROS)
    if not (found and text.isascii() and set(map(len, cells)) == {len(shape)}):
        return None
    clock = shape[found.start(1) : found.end(1)]
    if not re.fullmatch(rb"00:00:00(\.0{1,6})?", clock) or text.translate(_ZEROS) != shape * len(
        cells
    ):
        return None
    digits = np.frombuffer(text, np.uint8).reshape(len(cells), -1)[:, slice(*found.span(1))] - 48
    hour, minute, second = (digits[:, at] * 10 + digits[:, at + 1] for at in (0, 3, 6))
    if hour.max() > 23 or minute.max() > 59 or second.max() > 59:
        return None
    whole = (hour.astype(np.int64) * 60 + minute) * 60 + second
    fraction = digits[:, 9:] @ 10 ** np.arange(5, -1, -1)[: max(len(clock) - 9, 0)]
    start, end = found.span()
    return [cell[:start] + cell[end:] for cell in cells], whole * 10**6 + fraction


@lru_cache(maxsize=100_000)
def _microseconds(time: str) -> int | None:
    half = time.lower().rstrip("m.")[-1]
    parts = time.lower().rstrip("apm.").replace(",", ".").split(":")
    hour, minute, second = map(float, [*parts, "0"][:3])
    if half in "ap" and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    if hour > 23 or minute > 59 or second >= 61:
        return None
    return round((hour * 3600 + minute * 60 + second) * 1e6)


def _readings(days: Sequence[str], given: str | None) -> dict[str, np.ndarray]:
    """The days under each format that could be theirs, with NaT where one does not fit."""
    if given in _COUNTS:
        return {given: _counted(days, given)}
    words = [_words(day) for day in days]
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
        raise InputError(f"`date_format` cannot be used: {error}.", _FIX) from error
    # pandas reads these two words as the present moment, under any format.
    return _plausible(np.where(np.isin(words, ("now", "today")), np.datetime64("NaT"), read))


def _counted(days: Sequence[str], name: str) -> np.ndarray:
    unit, start, _ = _COUNTS[name]
    counts = np.asarray(pd.to_numeric([day.replace(",", ".") for day in days], errors="coerce"))
    millis = np.where(np.abs(counts) < 1e17 / unit, counts, np.nan) * (unit / 1e3)
    return _plausible(np.datetime64(start) + millis.round().astype("timedelta64[ms]"))


def _plausible(read: np.ndarray) -> np.ndarray:
    read = read.astype(_UNIT)
    read[(read < np.datetime64("1800")) | (read >= np.datetime64("2200"))] = np.datetime64("NaT")
    return read


def _spelled(name: str, day: str) -> str:
    """A format with the separator that the file uses."""
    between = re.search(r"[-/.]", day)
    return name.replace(" ", between[0] if between else " ")
