"""The recipe: what is measured of an entity's past, and what each measure is called.

A model file names the features that it needs, so a name must keep its meaning. Nothing here
may look back further than the longest window and the label delay: prediction keeps no more.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.durations import length_in_words
from adacost_bench.features.log import Log
from adacost_bench.features.trail import Trail
from adacost_bench.features.windows import Means, Sums, largest, last_marked

Named = Iterator[tuple[str, np.ndarray]]

_LARGEST_AMOUNT = 1e18  # `Means` takes no more.


def calendar(dates: np.ndarray) -> Named:
    days = dates.astype("datetime64[D]")
    yield "hour of day", (dates - days) // np.timedelta64(1, "h")
    yield "day of week", (days - np.datetime64("2001-01-01")).astype(int) % 7 + 1  # Monday is 1.


def activity(trail: Trail, windows: Sequence[int]) -> Named:
    for seconds in windows:
        yield f"rows {_over(seconds)}", trail.window(seconds).rows
    longest = trail.window(windows[-1])
    previous = np.where(longest.rows > 0, longest.stop - 1, -1)
    yield "days since last row", trail.days_since(previous, windows[-1])


def pairing(trail: Trail, windows: Sequence[int]) -> Named:
    """For a trail of two entities' ids together."""
    rows = trail.window(windows[-1]).rows
    yield f"first use together in {length_in_words(windows[-1])}", rows == 0


class Spending:
    """Refunds and missing amounts are no part of what an entity usually spends."""

    def __init__(self, trail: Trail, log: Log) -> None:
        amounts = np.clip(log.amounts[trail.rows], -_LARGEST_AMOUNT, _LARGEST_AMOUNT)
        self._trail, self._own = trail, amounts[trail.asking]
        self._purchases = np.where(amounts >= 0, amounts, np.nan)
        self._is_negative = log.labelled[trail.rows] & ~log.positive[trail.rows]

    def against_usual(self, windows: Sequence[int]) -> Named:
        averages, longest = Means(self._purchases), windows[-1]
        means = {seconds: averages.within(self._trail.window(seconds)) for seconds in windows}
        for seconds, mean in means.items():
            yield f"mean amount {_over(seconds)}", mean
            yield f"amount / mean {_over(seconds)}", _ratio(self._own, mean)
        usual, per_usual = means.pop(longest), f"/ mean {_over(longest)}"
        for seconds, mean in means.items():
            most = largest(self._purchases, self._trail.window(seconds))
            yield f"mean amount {_over(seconds)} {per_usual}", _ratio(mean, usual)
            yield f"largest amount {_over(seconds)} {per_usual}", _ratio(most, usual)

    def against_known_negatives(self, seconds: int, delay: int) -> Named:
        """Fraud inflates the plain mean, and so hides itself."""
        averages = Means(np.where(self._is_negative, self._purchases, np.nan))
        mean = averages.within(self._trail.window(seconds, delay))
        yield f"amount / mean of known negatives {_over(seconds)}", _ratio(self._own, mean)


def outcomes(trail: Trail, log: Log, windows: Sequence[int], delay: int) -> Named:
    """From the labels that have come in: these windows end a label delay before the row."""
    is_labelled, is_positive = log.labelled[trail.rows], log.positive[trail.rows]
    labelled, positives = Sums(is_labelled), Sums(is_positive)
    for seconds in windows:
        window = trail.window(seconds, delay)
        found = positives.within(window)
        yield f"known positives {_over(seconds)}", found
        yield f"positive rate {_over(seconds)}", _ratio(found, labelled.within(window))
    last_positive = last_marked(is_positive, window)
    last_negative = last_marked(is_labelled & ~is_positive, window)
    yield "days since last known positive", trail.days_since(last_positive, delay + seconds)
    yield "days since last known negative", trail.days_since(last_negative, delay + seconds)
    yield "known positives in a row", positives.within(trail.after(last_negative, window))


def _over(seconds: int) -> str:
    return f"over {length_in_words(seconds)}"


def _ratio(above: np.ndarray, below: np.ndarray) -> Floats:
    """Missing where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)
