"""The calendar periods that a budget is counted in."""

from typing import Literal

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted

Period = Literal["day", "week", "month", "table"]

_DAYS_FROM_MONDAY = 3  # numpy counts days from a Thursday.


def period_numbers(per: Period, dates: np.ndarray | None, rows: int) -> Indices:
    """A number for each row's period. Weeks start on Monday."""
    if per == "table":
        return np.zeros(rows, np.intp)
    if dates is None:
        raise InputError(
            f"A budget for each {per} needs dates, and these rows have none.",
            "Name the date column with date: COLUMN, or set the budget's per to table.",
        )
    if undated := int(np.isnat(dates).sum()):
        raise InputError(
            f"A budget for each {per} needs every row's date, "
            f"and it is missing in {counted(undated, 'row')}.",
            "Fill in those dates, or remove those rows.",
        )
    if per == "month":
        return dates.astype("datetime64[M]").astype(np.intp)
    days = dates.astype("datetime64[D]").astype(np.intp)
    return days if per == "day" else (days + _DAYS_FROM_MONDAY) // 7


def days_left(per: Period, dates: np.ndarray) -> Indices:
    """The days of each date's period that come after its own."""
    days = dates.astype("datetime64[D]")
    if per == "month":
        return ((dates.astype("datetime64[M]") + np.timedelta64(1, "M")) - days).astype(np.intp) - 1
    if per == "week":
        return 6 - (days.astype(np.intp) + _DAYS_FROM_MONDAY) % 7
    return np.zeros(len(dates), np.intp)
