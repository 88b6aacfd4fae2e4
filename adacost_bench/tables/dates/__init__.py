"""Dates in any one format. The time is kept as written, and a zone is ignored."""

from adacost_bench.tables.dates.column import Dates, read_dates
from adacost_bench.tables.dates.recognition import (
    look_like_dates,
    look_like_durations,
    look_like_times,
    numeric_date_format,
)
from adacost_bench.tables.dates.times import at_times, read_times, times_of

__all__ = [
    "Dates",
    "at_times",
    "look_like_dates",
    "look_like_durations",
    "look_like_times",
    "numeric_date_format",
    "read_dates",
    "read_times",
    "times_of",
]
