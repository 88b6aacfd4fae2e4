"""Dates in any one format, as instants and as dates on training's clock."""

from adacost_bench.tables.dates.clock import Moments
from adacost_bench.tables.dates.column import Dates, times_of
from adacost_bench.tables.dates.reader import DateReader, learn_date_column
from adacost_bench.tables.dates.recognition import (
    look_like_dates,
    look_like_durations,
    look_like_times,
    numeric_date_format,
    stray_dates,
)

__all__ = [
    "DateReader",
    "Dates",
    "Moments",
    "learn_date_column",
    "look_like_dates",
    "look_like_durations",
    "look_like_times",
    "numeric_date_format",
    "stray_dates",
    "times_of",
]
