"""A column of dates or of times of day, collected chunk by chunk.

Each cell is split into its day and its time of day. Even a huge table has few different days, so
the format is chosen at the end, on all of them.
"""

import re
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.tables.chunk import Chunk, Distinct
from adacost_bench.tables.dates.cells import offsets_of, split_days
from adacost_bench.tables.dates.clock import Moments
from adacost_bench.tables.dates.formats import FIX, parse_exactly, readings_of, spelled
from adacost_bench.tables.dates.recognition import numeric_date_format
from adacost_bench.tables.text import fold, quoted, tidy

_ISO = "%Y-%m-%d"
_DAYS_TO_1904 = np.timedelta64(1462, "D")  # From the day 0 of other workbooks.
# A duration. pandas writes a time as "0 days 14:05".
_WHOLE_DAYS = re.compile(r"\s*-?[1-9]\d* day")

RowNamer = Callable[[int], str]  # From a row's index to its file and line.


class OtherFormat(InputError):
    """Not one of the dates fits the format that was given."""


class Dates:
    """`given` is the format, if it is known. Only an `optional` column may have gaps."""

    def __init__(
        self, given: str | None, *, optional: bool = False, from_1904: bool = False
    ) -> None:
        self._shift = _DAYS_TO_1904 if from_1904 and given == "excel" else np.timedelta64(0, "D")
        self._given, self._optional = given, optional
        self._days = Distinct()  # Of the rows whose day is still text,
        self._waiting = [np.empty(0, bool)]  # which are these.
        self._parts: list[Moments] = []  # A waiting row has only its time of day here.

    def add(self, chunk: Chunk, place: int) -> None:
        if (stored := chunk.stored_dates(place)) is not None:
            self._parts.append(Moments.of(stored))
            self._waiting.append(np.zeros(len(stored), bool))
            return
        cells = chunk.column(place)
        dates = np.full(len(cells), "NaT", "datetime64[us]")
        if self._given and not np.isnat(parse_exactly(cells[:1], self._given)[0]):
            dates = parse_exactly(cells, self._given) + self._shift
        if (waiting := np.isnat(dates)).any():
            rest = cells if waiting.all() else [cells[row] for row in np.flatnonzero(waiting)]
            days, dates.view(np.int64)[waiting] = split_days(rest)
            self._days.add(days)
        self._parts.append(Moments(dates, offsets_of(cells)))
        self._waiting.append(waiting)

    def resolve(self, missing: Collection[str], at: RowNamer) -> tuple[Moments, str]:
        """Every row's time, and the format as `date_format` takes it."""
        moments = Moments.joined(self._parts)
        rows = np.flatnonzero(np.concatenate(self._waiting))
        texts = self._days.texts
        is_gap = np.array([fold(text) in missing for text in texts], bool)
        if is_gap.any() and not self._optional:
            row = int(rows[self._days.first_row(int(is_gap.argmax()))])
            fix = "Fill it in, or remove the row."
            if row == len(moments.written) - 1:
                fix = Hint("{} If this last row holds totals, set {totals_row:true}.", fix)
            raise InputError("The date is missing.", fix, at(row))
        days, date_format = np.full(len(texts), "NaT", "datetime64[us]"), self._given or _ISO
        if len(codes := np.flatnonzero(~is_gap)):
            name, days[codes] = self._read_days(codes, lambda row: at(int(rows[row])))
            date_format = self._given or spelled(name, texts[codes[0]])
            if name == "excel":
                days += self._shift
        times = moments.written[rows].view("timedelta64[us]")
        moments.written[rows] = days[self._days.codes] + times
        return moments, date_format

    def _read_days(self, codes: np.ndarray, at: RowNamer) -> tuple[str, np.ndarray]:
        texts, given = self._days.texts, self._given
        days = [texts[code] for code in codes]

        def where(index: int) -> str:
            return at(self._days.first_row(codes[index]))

        readings = readings_of(days, given)
        whole = {name: read for name, read in readings.items() if not np.isnat(read).any()}
        if not whole:
            counts = self._days.counts[codes]
            best = max(readings.values(), key=lambda read: counts[~np.isnat(read)].sum())
            index, none_fits = int(np.isnat(best).argmax()), bool(np.isnat(best).all())
            nothing_read = none_fits and all(waiting.all() for waiting in self._waiting)
            error = OtherFormat if given and nothing_read else InputError
            raise error(*_misfit(days[index], days, given, none_fits), where(index))
        (name, read), *others = whole.items()
        for other_name, other in others:
            if not given and (read != other).any():
                index = int((read != other).argmax())
                raise InputError(
                    f"'{tidy(days[index])}' may be {str(read[index])[:10]} or"
                    f" {str(other[index])[:10]}, and no date says which part comes first.",
                    Hint(
                        'Set {date_format} to "{}" or "{}".',
                        spelled(name, days[index]),
                        spelled(other_name, days[index]),
                    ),
                    where(index),
                )
        return name, read


def _misfit(day: str, days: list[str], given: str | None, none_fits: bool) -> tuple[str, str]:
    """What is wrong with a day, and the fix."""
    day = tidy(day)[:60]
    if given:
        return f"'{day}' does not fit the date format {given}.", FIX
    if not none_fits:
        return f"'{day}' is not a date in the format of the others.", FIX
    found = numeric_date_format(pd.Series(days))
    fix = Hint('If these numbers are dates, set {date_format:"{}"}.', found) if found else FIX
    return f"'{day}' is in no known date format.", fix


def times_of(column: Distinct, at: RowNamer) -> Moments:
    """For a table that has the time of day apart from the date. `Moments.at` joins the two."""
    cells = column.texts
    rests, microseconds = split_days(cells)  # A rest, such as Excel's 1899-12-30, does not count.
    for code, (cell, rest) in enumerate(zip(cells, rests, strict=True)):
        if rest == cell or _WHOLE_DAYS.match(rest):
            raise InputError(
                f"{quoted([cell])} is not a time of day." if cell else "The time is missing.",
                "Give each row a time such as 14:05, 14:05:30 or 2:05 PM.",
                at(column.first_row(code)),
            )
    times, offsets = np.array(microseconds, np.int64).view("datetime64[us]"), offsets_of(cells)
    return Moments(times[column.codes], None if offsets is None else offsets[column.codes])
