"""Dated rows by day: what each day lost, and what more or fewer flags a day would have saved."""

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.metrics.decisions import Decisions

# Flags a day: every whole number with at most two significant digits. Stored curves follow it.
CAPACITIES = np.concatenate([np.arange(10), *(np.arange(10, 100) * 10**n for n in range(8))])


def by_day(
    decisions: Decisions, dates: np.ndarray, wanted: BoolArray, priority: Floats
) -> dict[str, np.ndarray]:
    """The dated fields of `Answers`. `wanted` rows queue for a day's flags, by `priority`."""
    dated = np.flatnonzero(~np.isnat(dates))
    days, day = np.unique(dates[dated].astype("datetime64[D]"), return_inverse=True)
    sums = {
        "daily_loss": decisions.losses,
        "daily_loss_flag_none": decisions.if_passed,
        "daily_flags": decisions.weights * decisions.flags,
    }
    queued = dated[wanted[dated]]
    saved = _saved_by_capacity(
        day[wanted[dated]],
        priority[queued],
        decisions.weights[queued],
        (decisions.if_passed - decisions.if_flagged)[queued],
    )
    daily = {name: np.bincount(day, values[dated]) for name, values in sums.items()}
    return {"days": days, "saved_by_capacity": saved, **daily}


def _saved_by_capacity(day: Indices, priority: Floats, weights: Floats, saved: Floats) -> Floats:
    order = np.lexsort((-priority, day))
    day, reviewed = day[order], weights[order].cumsum()
    before_the_day = np.append(0, reviewed)[np.searchsorted(day, day)]
    # Rounded, so that ten weights of 0.1 fit into one flag.
    needed = np.searchsorted(CAPACITIES, (reviewed - before_the_day).round(6))
    return np.bincount(needed, saved[order], minlength=1).cumsum(dtype=np.float64)
