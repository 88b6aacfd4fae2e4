"""A column of dates, collected chunk by chunk.

Each cell is split into its day and its time of day. Even a huge table has few different days, so
the format is chosen at the end, on all of them.
"""

from array import array
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk, ChunkSource
from adacost_bench.tables.dates.clock import split_days
from adacost_bench.tables.dates.formats import FIX, parse_exactly, readings_of, spelled
from adacost_bench.tables.dates.recognition import numeric_date_format
from adacost_bench.tables.distinct import Distinct
from adacost_bench.tables.text import fold, missing_words, tidy

_ISO = "%Y-%m-%d"


class Dates:
    def __init__(self, given: str | None) -> None:
        self._given = given
        self._days = Distinct()  # Of the rows whose day is still text,
        self._waiting = array("b")  # which are these.
        self._times = array("q")  # Microseconds since the day's start, or else since 1970.

    def add(self, chunk: Chunk, place: int) -> None:
        dates, cells = chunk.stored_dates(place), []
        if dates is None:
            cells = chunk.column(place)
            dates = np.full(len(cells), "NaT", "datetime64[us]")
            if self._given and not np.isnat(parse_exactly(cells[:1], self._given)[0]):
                dates = parse_exactly(cells, self._given)
        waiting, times = np.isnat(dates), dates.astype(np.int64)
        if waiting.any():
            rest = cells if waiting.all() else [cells[row] for row in np.flatnonzero(waiting)]
            days, times[waiting] = split_days(rest)
            self._days.add(days)
        self._waiting.frombytes(waiting.tobytes())
        self._times.frombytes(times.tobytes())

    def resolve(self, missing: Collection[str], at: Callable[[int], str]) -> tuple[np.ndarray, str]:
        """Every row's date, and the format as `date_format` takes it. `at` names a row's place."""
        dates = np.frombuffer(self._times, "datetime64[us]").copy()
        rows = np.flatnonzero(np.frombuffer(self._waiting, bool))
        if not len(rows):
            return dates, self._given or _ISO
        name, days = self._read_days(missing, lambda row: at(int(rows[row])))
        dates[rows] += days.astype(np.int64)[self._days.codes]
        return dates, self._given or spelled(name, self._days.texts[0])

    def _read_days(
        self, missing: Collection[str], at: Callable[[int], str]
    ) -> tuple[str, np.ndarray]:
        days, given = self._days.texts, self._given

        def refuse(code: int, problem: str, fix: str) -> InputError:
            return InputError(problem, fix, at(self._days.first_row(code)))

        for code, day in enumerate(days):
            if fold(day) in missing:
                is_last = self._days.first_row(code) == len(self._times) - 1
                totals = " If this last row holds totals, set `totals_row: true`." * is_last
                raise refuse(
                    code, "The date is missing.", f"Fill it in, or remove the row.{totals}"
                )
        readings = readings_of(days, given)
        whole = {name: read for name, read in readings.items() if not np.isnat(read).any()}
        if not whole:
            best = max(readings.values(), key=lambda read: self._days.counts[~np.isnat(read)].sum())
            code = int(np.isnat(best).argmax())
            raise refuse(code, *_misfit(days, code, given, np.isnat(best).all()))
        (name, read), *others = whole.items()
        for other_name, other in others:
            if not given and (read != other).any():
                code = int((read != other).argmax())
                raise refuse(
                    code,
                    f"'{tidy(days[code])}' may be {str(read[code])[:10]} or"
                    f" {str(other[code])[:10]}, and no date says which part comes first.",
                    f'Set `date_format` to "{spelled(name, days[code])}" or'
                    f' "{spelled(other_name, days[code])}".',
                )
        return name, read


def _misfit(days: list[str], code: int, given: str | None, none_fits: bool) -> tuple[str, str]:
    """What is wrong with a day, and the fix."""
    day = tidy(days[code])[:60]
    if given:
        return f"'{day}' does not fit the date format {given}.", FIX
    if not none_fits:
        return f"'{day}' is not a date in the format of the others.", FIX
    found = numeric_date_format(pd.Series(days))
    fix = f'If these numbers are dates, set `date_format: "{found}"`.' if found else FIX
    return f"'{day}' is in no known date format.", fix


def read_dates(chunk: Chunk, place: int, date_format: str | None, table: ChunkSource) -> np.ndarray:
    """One chunk's dates under the format that training found, whatever the other chunks hold."""
    dates = Dates(date_format)
    dates.add(chunk, place)
    missing = missing_words(table.options.missing, among_numbers=True)
    return dates.resolve(missing, lambda row: table.at(chunk.lines[row], table.names[place]))[0]
