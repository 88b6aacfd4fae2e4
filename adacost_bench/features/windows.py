"""Sums, means and maxima over many ranges of one array at once."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices

_DIGIT = 2.0**32


@dataclass(frozen=True, eq=False)
class Window:
    """For each row that wants features, a range of places."""

    start: Indices
    stop: Indices

    @property
    def rows(self) -> Indices:
        return self.stop - self.start


class Sums:
    """The sum of any window's booleans or whole numbers."""

    def __init__(self, values: np.ndarray) -> None:
        self._running = np.zeros(len(values) + 1, np.int64)
        np.cumsum(values, dtype=np.int64, out=self._running[1:])

    def within(self, window: Window) -> Indices:
        return self._running[window.stop] - self._running[window.start]


class Means:
    """The mean of any window's values, which are missing or from 0 to 2**64.

    A running total of floats rounds differently as the log starts earlier or later, and a
    feature would then differ between training and prediction. Totals of whole numbers are
    exact, so each value is cut into digits of 32 bits.
    """

    def __init__(self, values: Floats) -> None:
        self._counts = Sums(~np.isnan(values))
        self._digits = []
        rest = np.fmax(values, 0)
        for unit in _DIGIT ** np.arange(1, -3, -1):
            if rest.max(initial=0) >= unit:
                digits = (rest / unit).astype(np.int64)
                rest -= digits * unit
                self._digits.append((unit, Sums(digits)))

    def within(self, window: Window) -> Floats:
        total = np.zeros(len(window.start))
        for unit, digits in self._digits:
            total += unit * digits.within(window)
        with np.errstate(invalid="ignore"):  # An empty window has no mean.
            return total / self._counts.within(window)


def largest(values: Floats, window: Window) -> Floats:
    """Each window's largest value. Two spans of the same power of two cover any window."""
    most = np.full(len(window.start), np.nan)
    rows, span = window.rows, 1
    while span <= rows.max(initial=0):
        covered = np.flatnonzero((rows >= span) & (rows < 2 * span))
        most[covered] = np.fmax(values[window.start[covered]], values[window.stop[covered] - span])
        values, span = np.fmax(values[:-span], values[span:]), 2 * span
    return most


def last_marked(marked: BoolArray, window: Window) -> Indices:
    """The place of each window's last marked row, or -1."""
    places = np.concatenate([[-1], np.where(marked, np.arange(len(marked)), -1)])
    latest = np.maximum.accumulate(places)[window.stop]
    return np.where(latest >= window.start, latest, -1)
