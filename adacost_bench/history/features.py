"""The recipe: what is measured of an entity's past, and what each measure is called.

A model file names the features that it needs, so a name must keep its meaning. Nothing here
may look back further than the longest window and the label delay: prediction keeps no more.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.durations import length_in_words
from adacost_bench.history.log import Log
from adacost_bench.history.windows import Counts, Sums, Trail

Named = Iterator[tuple[str, np.ndarray]]

_LARGEST_AMOUNT = 1e14  # Its square still fits in `Sums`.
_LEAST_SPREAD = 0.01  # As a share of the mean. Equal amounts would otherwise divide by 0.


def calendar(dates: np.ndarray) -> Named:
    days = dates.astype("datetime64[D]")
    yield "hour of day", (dates - days) // np.timedelta64(1, "h")
    yield "day of week", (days - np.datetime64("2001-01-01")).astype(int) % 7 + 1  # Monday is 1.


def activity(trail: Trail, windows: Sequence[int]) -> Named:
    for seconds in windows:
        yield f"rows {_over(seconds)}", trail.window(seconds).rows
    longest = trail.window(windows[-1])
    last = np.where(longest.rows > 0, longest.stop - 1, -1)
    yield "days since last row", trail.days_since(last, windows[-1])


def pairing(trail: Trail, windows: Sequence[int]) -> Named:
    """For a trail of two entities' ids together."""
    rows = trail.window(windows[-1]).rows
    yield f"first use together in {length_in_words(windows[-1])}", rows == 0


def spending(trail: Trail, log: Log, windows: Sequence[int]) -> Named:
    """Refunds and missing amounts are no part of what an entity usually spends."""
    amounts = np.clip(log.amounts, -_LARGEST_AMOUNT, _LARGEST_AMOUNT)
    own, earlier = amounts[trail.wanted], amounts[trail.rows]
    spent = np.where(earlier >= 0, earlier, 0)
    purchases, sums, squares = Counts(earlier >= 0), Sums(spent), Sums(spent**2)
    for seconds in windows:
        window = trail.window(seconds)
        count = purchases.within(window)
        mean = _ratio(sums.within(window), count)
        yield f"mean amount {_over(seconds)}", mean
        yield f"amount / mean {_over(seconds)}", _ratio(own, mean)
    variance = _ratio(squares.within(window) - count * mean**2, count - 1)
    spread = np.sqrt(np.maximum(variance, (_LEAST_SPREAD * mean) ** 2))
    yield f"z-score of amount {_over(seconds)}", _ratio(own - mean, spread)


def outcomes(trail: Trail, log: Log, windows: Sequence[int], delay: int) -> Named:
    """From the labels that have come in: these windows end a label delay before the row."""
    is_labelled, is_positive = log.labelled[trail.rows], log.positive[trail.rows]
    labelled, positives = Counts(is_labelled), Counts(is_positive)
    for seconds in windows:
        window = trail.window(seconds, delay)
        found = positives.within(window)
        yield f"known positives {_over(seconds)}", found
        yield f"positive rate {_over(seconds)}", _ratio(found, labelled.within(window))
    last_positive = trail.last(is_positive, window)
    last_negative = trail.last(is_labelled & ~is_positive, window)
    yield "days since last known positive", trail.days_since(last_positive, delay + seconds)
    yield "days since last known negative", trail.days_since(last_negative, delay + seconds)
    yield "known positives in a row", positives.within(trail.after(last_negative, window))


def _over(seconds: int) -> str:
    return f"over {length_in_words(seconds)}"


def _ratio(above: np.ndarray, below: np.ndarray) -> Floats:
    """Missing where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)
