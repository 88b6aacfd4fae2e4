"""Counts and sums over each entity's earlier rows, from sorted rows and running totals."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.history.log import Log

_DIGIT = 2.0**32


class Clock:
    """A log in order of date, and the rows of it that want features."""

    def __init__(self, log: Log, wanted: BoolArray) -> None:
        self.log, self.wanted = log, wanted
        self._rows_before: dict[int, Indices] = {}

    def rows_before(self, seconds: int) -> Indices:
        """For each row, how many rows are more than so many seconds older."""
        if seconds not in self._rows_before:
            times = self.log.dates.view(np.int64)
            self._rows_before[seconds] = np.searchsorted(times, times - seconds * 10**6)
        return self._rows_before[seconds]


@dataclass(frozen=True, eq=False)
class Window:
    """For each wanted row, a range of a `Trail`'s rows."""

    start: Indices
    stop: Indices

    @property
    def rows(self) -> Indices:
        return self.stop - self.start


class Trail:
    """The rows that have an id, in order of id and then of date."""

    def __init__(self, clock: Clock, ids: Indices) -> None:
        """`ids` has a code for each row of the clock's log, and -1 for a missing id."""
        self._clock = clock
        present = np.flatnonzero(ids >= 0)
        self._keys = np.sort(ids[present] * len(ids) + present)
        self.rows = self._keys % len(ids)
        asking = clock.wanted[self.rows]
        self.wanted = self.rows[asking]
        self._id_keys = self._keys[asking] - self.wanted
        self._edges: dict[int, Indices] = {}
        self._dates = clock.log.dates[self.rows]
        self._now = self._dates[asking]

    def window(self, seconds: int, delay: int = 0) -> Window:
        """The same id's rows from `delay + seconds` ago, up to but not at `delay` ago."""
        return Window(self._edge(delay + seconds), self._edge(delay))

    def last(self, marked: BoolArray, window: Window) -> Indices:
        """The place of each window's last marked row, or -1."""
        places = np.concatenate([[-1], np.where(marked, np.arange(len(marked)), -1)])
        last = np.maximum.accumulate(places)[window.stop]
        return np.where(last >= window.start, last, -1)

    def days_since(self, places: Indices, most_seconds: int) -> Floats:
        """How long ago the rows at these places were. A place of -1 gets `most_seconds`."""
        days = (self._now - self._dates[places]) / np.timedelta64(1, "D")
        return np.where(places >= 0, days, most_seconds / 86_400)

    def after(self, places: Indices, window: Window) -> Window:
        """The part of each window that is later than the row at a place; all of it for -1."""
        # Rows with one date have no order, so all of them are passed over together.
        date_ends = np.searchsorted(self._clock.log.dates, self._clock.log.dates, side="right")
        later = np.searchsorted(self._keys, self._keys - self.rows + date_ends[self.rows])
        return Window(np.where(places >= 0, later[places], window.start), window.stop)

    def _edge(self, seconds: int) -> Indices:
        if seconds not in self._edges:
            keys = self._id_keys + self._clock.rows_before(seconds)[self.wanted]
            self._edges[seconds] = np.searchsorted(self._keys, keys)
        return self._edges[seconds]


class Counts:
    """How many rows of any window are marked."""

    def __init__(self, marked: np.ndarray) -> None:
        self._running = np.concatenate([[0], np.cumsum(marked, dtype=np.int64)])

    def within(self, window: Window) -> Indices:
        return self._running[window.stop] - self._running[window.start]


class Sums:
    """The sum of any window's values, which are from 0 to 2**96.

    A running total of floats rounds differently as the log starts earlier or later, and a
    feature would then differ between training and prediction. Totals of whole numbers are
    exact, so each value is cut into digits of 32 bits.
    """

    def __init__(self, values: Floats) -> None:
        self._digits = []
        for unit in _DIGIT ** np.arange(2, -3, -1):
            if values.max(initial=0) >= unit:
                digit = np.floor(values / unit)
                values = values - digit * unit
                self._digits.append((unit, Counts(digit.astype(np.int64))))

    def within(self, window: Window) -> Floats:
        total = np.zeros(len(window.start))
        for unit, digits in self._digits:
            total += unit * digits.within(window)
        return total
