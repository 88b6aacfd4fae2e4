"""Dates in any one format. The time is kept as written, and a zone is ignored."""

from adacost_bench.tables.dates.column import Dates, read_dates
from adacost_bench.tables.dates.recognition import look_like_dates, numeric_date_format

__all__ = ["Dates", "look_like_dates", "numeric_date_format", "read_dates"]
