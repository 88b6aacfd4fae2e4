"""What a live budget expects of the rows that it has not seen yet."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import require, stored
from adacost_bench.policies.periods import Period, days_left

_MAX_POINTS = 200
_TIMES_OF_DAY = np.linspace(0, 1, 97)  # Each quarter of an hour, as a share of the day.


@stored("policy.forecast")
@dataclass(frozen=True, eq=False)
class Forecast:
    """How many rows a day gain how much from an action, and at what time of day they come."""

    gains: Floats  # Rising.
    rows_a_day: Floats  # Those that gain at least that much.
    share_to_come: Floats  # Of a day's rows, at each of `_TIMES_OF_DAY`.

    def __post_init__(self) -> None:
        require(self.gains.ndim == 1 and len(self.gains), "a forecast is empty")
        require(self.gains.shape == self.rows_a_day.shape, "a forecast's lengths differ")
        require(self.share_to_come.shape == _TIMES_OF_DAY.shape, "a forecast lacks a time of day")

    @classmethod
    def of(cls, gains: Floats, weights: Floats, dates: np.ndarray, rows_a_day: float) -> Self:
        """From held-out rows. `rows_a_day` counts all of a day's rows, whatever they gain."""
        queue = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
        if not len(queue):
            return cls(np.zeros(1), np.zeros(1), 1 - _TIMES_OF_DAY)
        counts = weights[queue].cumsum() * rows_a_day / weights.sum()
        # The best rows decide the price, so they get the most points.
        points = np.unique(np.geomspace(1, len(queue), _MAX_POINTS).round().astype(np.intp)) - 1
        arrivals = np.histogram(_time_of_day(dates[queue]), _TIMES_OF_DAY, weights=weights[queue])
        share_to_come = np.append(arrivals[0][::-1].cumsum()[::-1], 0) / weights[queue].sum()
        # np.unique keeps the first of equal gains, which is the one with the fewest rows ahead.
        levels, first = np.unique(gains[queue[points]], return_index=True)
        return cls(levels, counts[points[first]], share_to_come)

    def better_rows_to_come(self, gains: Floats, dates: np.ndarray, per: Period) -> Floats:
        """For each row, how many that gain more are expected in the rest of its period."""
        today = np.interp(_time_of_day(dates), _TIMES_OF_DAY, self.share_to_come)
        a_day = np.interp(gains, self.gains, self.rows_a_day, right=0)
        return a_day * (today + days_left(per, dates))


def _time_of_day(dates: np.ndarray) -> Floats:
    return (dates - dates.astype("datetime64[D]")) / np.timedelta64(1, "D")
