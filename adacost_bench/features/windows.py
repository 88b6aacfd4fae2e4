"""The one definition of the past, and the statistics of it.

A row sees an event if the event's instant lies in `[now - delay - window, now - delay)`. A
backtest, a daily file and a live decision all run these kernels, so they agree to the last bit.

Events come in order of key and then of time, as these arrays:

    times    (events,)                    microseconds
    values   (events, columns)            NaN where an event has none
    counts   (events + 1, columns)        how many earlier events have a value
    digits   (events + 1, summed, 4)      running totals of the columns that are summed
    peaks    (events + 1, peaked)         a Fenwick tree of the columns that need a maximum

The last three depend only on earlier events, so a new event costs one more row of each.
"""

from enum import IntEnum

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.compiled import kernel, scoring_kernel

# A running total of floats rounds differently as the log starts earlier or later, and a feature
# would then differ between training and prediction. Totals of whole numbers are exact, so each
# value is cut into digits of 32 bits.
DIGIT_UNITS = (2.0**32, 1.0, 2.0**-32, 2.0**-64)
MAX_VALUE = 1e18  # The digits hold no more.
NO_COLUMN = -1  # Stands for the events themselves, whatever their values.


class Statistic(IntEnum):
    COUNT = 0
    IS_EMPTY = 1
    SUM = 2
    MEAN = 3
    LARGEST = 4
    LAST = 5
    DAYS_SINCE_EVENT = 6
    DAYS_SINCE_VALUE = 7  # The last value is an instant. One that is still to come is missing.
    STREAK = 8  # The count since the last event that has a value in another column.
    DISTINCT = 9
    OWN_AMOUNT = 10  # The row's own, to compare with its past.


@scoring_kernel(
    lambda values, counts, digits, peaks, summed, peaked, start, stop: 20 * (stop - start)
)
def accumulate(
    values: Floats,
    counts: np.ndarray,
    digits: np.ndarray,
    peaks: Floats,
    summed: Indices,
    peaked: Indices,
    start: int,
    stop: int,
) -> None:
    """Bring the running arrays up to date for the events from `start` to `stop`."""
    for event in range(start, stop):
        row = event + 1
        for column in range(values.shape[1]):
            counts[row, column] = counts[event, column] + (not np.isnan(values[event, column]))
        for slot in range(len(summed)):
            value = values[event, summed[slot]]
            rest = 0.0 if np.isnan(value) else min(max(value, -MAX_VALUE), MAX_VALUE)
            for position in range(len(DIGIT_UNITS)):
                digit = int(rest / DIGIT_UNITS[position])
                rest -= digit * DIGIT_UNITS[position]
                digits[row, slot, position] = digits[event, slot, position] + digit
        for slot in range(len(peaked)):
            # A row of the tree covers as many events as its index's lowest set bit says.
            peak, step = values[event, peaked[slot]], 1
            while step < row & -row:
                peak, step = _larger(peak, peaks[row - step, slot]), 2 * step
            peaks[row, slot] = peak


@scoring_kernel(lambda times, spans, now, ages: len(now) * len(ages) * 10)
def window_edges(times: np.ndarray, spans: Indices, now: np.ndarray, ages: np.ndarray) -> Indices:
    """For each row and each age, the first event in the row's span that is no older than that."""
    edges = np.empty((len(now), len(ages)), np.int64)
    for row in range(len(now)):
        for index in range(len(ages)):
            oldest = now[row] - ages[index]
            edges[row, index] = _first_at_least(times, spans[row, 0], spans[row, 1], oldest)
    return edges


@scoring_kernel(lambda *arguments: len(arguments[-1]) * len(arguments[-2]) * 10)
def aggregate(
    times: np.ndarray,
    values: Floats,
    counts: np.ndarray,
    digits: np.ndarray,
    peaks: Floats,
    now: np.ndarray,
    own_amounts: Floats,
    edges: Indices,
    plan: Indices,
) -> Floats:
    """Each row's value of each line of the plan, but for DISTINCT, which `count_distinct` gives.

    A line is a statistic, a column, that column's slot in `digits` or `peaks` (for a streak, the
    column that ends it), and the indices of the window's two edges.
    """
    found = np.empty((len(edges), len(plan)))
    for row in range(len(edges)):
        for line in range(len(plan)):
            statistic, column, slot = plan[line, 0], plan[line, 1], plan[line, 2]
            start, stop = edges[row, plan[line, 3]], edges[row, plan[line, 4]]
            if statistic == Statistic.STREAK and counts[stop, slot] > counts[start, slot]:
                # Events at one instant have no order, so all of them are passed over together.
                ended = times[_last_with_value(counts, slot, start, stop)]
                start = _first_at_least(times, start, stop, ended + 1)
            count = stop - start
            if column != NO_COLUMN:
                count = counts[stop, column] - counts[start, column]

            if statistic == Statistic.COUNT or statistic == Statistic.STREAK:
                value = float(count)
            elif statistic == Statistic.IS_EMPTY:
                value = 1.0 if count == 0 else 0.0
            elif statistic == Statistic.OWN_AMOUNT:
                value = own_amounts[row]
            elif statistic == Statistic.SUM:
                value = _total(digits, slot, start, stop)
            elif count == 0 or statistic == Statistic.DISTINCT:
                value = np.nan
            elif statistic == Statistic.MEAN:
                value = _total(digits, slot, start, stop) / count
            elif statistic == Statistic.LARGEST:
                value = _largest(values, peaks, column, slot, start, stop)
            elif statistic == Statistic.DAYS_SINCE_EVENT:
                value = _days(now[row] - times[_last_with_value(counts, column, start, stop)])
            else:
                # Of several values at the last instant, the largest counts, in whatever order.
                last = _last_with_value(counts, column, start, stop)
                tied = _first_at_least(times, start, last, times[last])
                value = _largest(values, peaks, column, slot, tied, last + 1)
                if statistic == Statistic.DAYS_SINCE_VALUE:
                    value = _days(now[row] - value) if value <= now[row] else np.nan
            found[row, line] = value
    return found


@scoring_kernel(lambda values, column, starts, stops: len(values) * 2)
def count_distinct(values: Floats, column: int, starts: Indices, stops: Indices) -> Floats:
    """How many different values each window holds. The windows must move forward only."""
    found = np.empty(len(starts))
    inside = {0.0: 0}  # How often each value is in the window. The entry tells numba the types.
    inside.clear()
    start = stop = 0
    for row in range(len(starts)):
        for event in range(start, min(stop, starts[row])):
            value = values[event, column]
            if not np.isnan(value):
                inside[value] -= 1
                if inside[value] == 0:
                    del inside[value]
        for event in range(max(stop, starts[row]), stops[row]):
            value = values[event, column]
            if not np.isnan(value):
                inside[value] = inside.get(value, 0) + 1
        start, stop = starts[row], stops[row]
        found[row] = len(inside)
    return found


@scoring_kernel(lambda found, values, divisors, otherwise: found.size)
def quotients(found: Floats, values: Indices, divisors: Indices, otherwise: Floats) -> Floats:
    """Columns of `found`, each divided by another unless its divisor is -1, with gaps filled."""
    measures = np.empty((len(found), len(values)))
    for row in range(len(found)):
        for index in range(len(values)):
            value = found[row, values[index]]
            if divisors[index] >= 0:
                divisor = found[row, divisors[index]]
                value = value / divisor if divisor > 0 else np.nan
            measures[row, index] = otherwise[index] if np.isnan(value) else value
    return measures


@kernel
def _first_at_least(ascending: np.ndarray, start: int, stop: int, limit: int) -> int:
    while start < stop:
        middle = (start + stop) // 2
        if ascending[middle] < limit:
            start = middle + 1
        else:
            stop = middle
    return start


@kernel
def _last_with_value(counts: np.ndarray, column: int, start: int, stop: int) -> int:
    if column == NO_COLUMN:
        return stop - 1
    return _first_at_least(counts[:, column], start, stop, counts[stop, column]) - 1


@kernel
def _total(digits: np.ndarray, slot: int, start: int, stop: int) -> float:
    total = 0.0
    for position in range(len(DIGIT_UNITS)):
        digit = digits[stop, slot, position] - digits[start, slot, position]
        total += DIGIT_UNITS[position] * digit
    return total


@kernel
def _largest(values: Floats, peaks: Floats, column: int, slot: int, start: int, stop: int) -> float:
    peak = np.nan
    while stop > start:
        covered = stop & -stop
        if stop - covered >= start:
            peak, stop = _larger(peak, peaks[stop, slot]), stop - covered
        else:
            peak, stop = _larger(peak, values[stop - 1, column]), stop - 1
    return peak


@kernel
def _larger(first: float, second: float) -> float:
    return second if np.isnan(first) or second > first else first


@kernel
def _days(microseconds: float) -> float:
    return microseconds / 1e6 / 86_400
