"""Each id's rows in order of date, and which of them lie in a row's window."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.features.windows import Window

_MICROSECONDS_A_SECOND = 10**6
_SECONDS_A_DAY = 86_400
_ROWS_IN_CACHE = 16_000  # A trail of about this size is measured within the processor's cache.


class Trail:
    """Some ids' rows, in order of id and then of date. A place is an index into them."""

    def __init__(self, rows: Indices, ids: Indices, dates: np.ndarray, wanted: BoolArray) -> None:
        """Takes row numbers in order of date, and each one's id, date and wish for features."""
        # One sorted number for id and date together lets one search find every row's window.
        self._keys = np.sort(pd.factorize(ids)[0] * len(rows) + np.arange(len(rows)))
        self._ranks = self._keys % len(rows)  # Where each place comes in order of date alone.
        self._clock = dates.view(np.int64)
        self._times = self._clock[self._ranks]
        self._edges: dict[int, Indices] = {}
        self.rows = rows[self._ranks]
        self.asking = np.flatnonzero(wanted[self._ranks])  # The places of the wanted rows.
        self.wanted = self.rows[self.asking]

    def window(self, seconds: int, delay: int = 0) -> Window:
        """The same id's rows from `delay + seconds` ago, up to but not at `delay` ago."""
        return Window(self._edge(delay + seconds), self._edge(delay))

    def days_since(self, places: Indices, most_seconds: int) -> Floats:
        """How long ago the rows at these places were. A place of -1 gets `most_seconds`."""
        seconds = (self._times[self.asking] - self._times[places]) / _MICROSECONDS_A_SECOND
        return np.where(places >= 0, seconds, most_seconds) / _SECONDS_A_DAY

    def after(self, places: Indices, window: Window) -> Window:
        """The part of each window that is later than the row at a place; all of it for -1."""
        # Rows with one date have no order, so all of them are passed over together.
        new_id = np.diff(self._keys - self._ranks, prepend=-1) != 0
        starts_tie = new_id | (np.diff(self._times, prepend=0) != 0)
        tie_starts = np.append(np.flatnonzero(starts_tie), len(self.rows))
        later = tie_starts[np.cumsum(starts_tie)[places]]
        return Window(np.where(places >= 0, later, window.start), window.stop)

    def _edge(self, seconds: int) -> Indices:
        if seconds not in self._edges:
            older = _count_below(self._clock, self._clock - seconds * _MICROSECONDS_A_SECOND)
            keys = self._keys - self._ranks + older[self._ranks]
            self._edges[seconds] = _count_below(self._keys, keys[self.asking])
        return self._edges[seconds]


def trails(ids: Indices, dates: np.ndarray, wanted: BoolArray) -> Iterator[Trail]:
    """Rows in order of date, shared out by id. A row whose id is -1 is in no trail."""
    rows = np.flatnonzero(ids >= 0)
    count = 1 + len(rows) // _ROWS_IN_CACHE
    trail_of_row = (ids[rows] % count).astype(np.uint16)  # numpy sorts this type in linear time.
    ends = np.cumsum(np.bincount(trail_of_row))
    for own in np.split(rows[np.argsort(trail_of_row, kind="stable")], ends[:-1]):
        yield Trail(own, ids[own], dates[own], wanted[own])


def _count_below(values: np.ndarray, limits: np.ndarray) -> Indices:
    """`np.searchsorted` for limits that are sorted too: a merge, which takes linear time."""
    merged = np.argsort(np.concatenate([limits, values]), kind="stable")
    return np.flatnonzero(merged < len(limits)) - np.arange(len(limits))
