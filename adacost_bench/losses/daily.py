"""Dated rows by day: what each day lost, and what more or fewer flags a day would have saved."""

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.losses.decisions import Decisions

# Flags a day: every whole number with at most two significant digits. Stored curves follow it.
CAPACITIES = np.concatenate([np.arange(10), *(np.arange(10, 100) * 10**n for n in range(8))])


def by_day(decisions: Decisions, dates: np.ndarray) -> dict[str, np.ndarray]:
    """The dated fields of `Answers`. Only a choice between two actions has a curve of capacity."""
    dated = np.flatnonzero(~np.isnat(dates))
    days, day = np.unique(dates[dated].astype("datetime64[D]"), return_inverse=True)
    sums = {
        "daily_loss": decisions.losses,
        "daily_loss_flag_none": decisions.flag_none,
        "daily_flags": decisions.weights * (decisions.actions != 0),
    }
    daily = {"days": days} | {name: np.bincount(day, each[dated]) for name, each in sums.items()}
    scored, by_action = decisions.scored, decisions.by_action
    if len(scored.costs.actions) > 2:
        return daily
    priority = scored.expected_savings
    wanted = decisions.policy.without_budget.flags(scored) & (priority > 0)  # As a budget has it.
    queued = dated[wanted[dated]]
    saved = by_action[queued, 0] - by_action[queued, 1]
    curve = _saved_by_capacity(
        day[wanted[dated]], priority[queued], decisions.weights[queued], saved
    )
    return daily | {"saved_by_capacity": curve}


def _saved_by_capacity(day: Indices, priority: Floats, weights: Floats, saved: Floats) -> Floats:
    order = np.lexsort((-priority, day))
    day, reviewed = day[order], weights[order].cumsum()
    before_the_day = np.append(0, reviewed)[np.searchsorted(day, day)]
    # Rounded, so that ten weights of 0.1 fit into one flag.
    needed = np.searchsorted(CAPACITIES, (reviewed - before_the_day).round(6))
    return np.bincount(needed, saved[order], minlength=1).cumsum(dtype=np.float64)
