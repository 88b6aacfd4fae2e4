"""Dates as microseconds since 1970, which a double holds exactly.

The engines share no function of dates, so a date is taken apart from its text.
"""

import calendar
import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.steps import Steps
from adacost_bench.tables.schema import DateColumn

SECOND, MINUTE, HOUR, DAY = "1e6", "60e6", "3600e6", "86400e6"
CLOCK_YEARS = "1970", "2060"  # The query lists a zone's changes of offset between these.

_DIGITS = "0123456789"
_BETWEEN_PARTS = "-/., t年月日"
_MARCH_OF_YEAR_0 = 719_468  # Days before 1970.
_COUNTS = {"unix": (SECOND, 0), "unix-ms": ("1e3", 0), "excel": (DAY, 25_569)}  # A unit, and 1970.


@dataclass(frozen=True)
class Moment:
    shown: str  # On training's clock.
    instant: str | None = None  # In UTC, where training had a clock.


def read(column: DateColumn, text: str, time_text: str | None, steps: Steps) -> Moment:
    """From ISO text, as any date type gives, or from training's format. Otherwise NULL."""
    name, form = column.name, column.format or ""
    day, time = _day(name, _in_digits(name, f"LOWER({text})", form, steps), form, steps)
    if time_text:
        time = steps.named(f"{name} time of day", f"LOWER({time_text})")
    written = f"{day} * {DAY} + {_time_of_day(time)}"
    offset = _offset(name, time, steps)
    if form in _COUNTS:
        unit, epoch = _COUNTS[form]
        count = syntax.case([(f"LTRIM({text}, '{_DIGITS}.') = ''", _number(text))])
        milliseconds = f"FLOOR(({count} - {epoch}) * {unit} / 1e3 + 0.5)"
        written = f"COALESCE({milliseconds} * 1e3, {written})"
        if form != "excel":
            offset = f"COALESCE(0 * {count}, {offset})"
    written = steps.named(f"{name} as written", written)
    if column.clock is None:
        return Moment(written if column.timed_share != 0 else f"({day_number(written)} * {DAY})")
    offset = f"COALESCE({offset}, {_clock_offset(column.clock, written, is_instant=False)})"
    instant = steps.named(f"{name} in UTC", f"{written} - {offset}")
    shown = f"{instant} + {_clock_offset(column.clock, instant, is_instant=True)}"
    shown = steps.named(name, shown)
    if column.timed_share != 0:
        return Moment(shown, instant)
    midnight = f"({day_number(shown)} * {DAY})"  # Training had no times of day.
    return Moment(midnight, f"({instant} - {shown} + {midnight})")


def literal(text: str) -> str:
    return syntax.double(str(np.datetime64(text, "us").astype(np.int64)))


def day_number(date: str) -> str:
    return f"FLOOR({date} / {DAY})"


def week_number(date: str) -> str:
    return f"FLOOR(({day_number(date)} + 3) / 7)"  # 1970 began on a Thursday.


def month_number(date: str, steps: Steps) -> str:
    """Centuries, then years, then months are taken off the days since March of the year 0."""
    days = f"({day_number(date)} + {_MARCH_OF_YEAR_0})"
    century = steps.named("century", f"FLOOR((4 * {days} + 3) / 146097)")
    days = steps.named("day of century", f"{days} - FLOOR(146097 * {century} / 4)")
    year = f"FLOOR((4 * {days} + 3) / 1461)"
    month = f"FLOOR((5 * ({days} - FLOOR(1461 * {year} / 4)) + 2) / 153)"
    return f"(100 * {century} + {year}) * 12 + {month}"


def _in_digits(name: str, text: str, form: str, steps: Steps) -> str:
    """With the month as a number, and something between each two parts."""
    if "%b" in form or "%B" in form:
        for names in calendar.month_name, calendar.month_abbr:
            months = [(names[month].lower(), f" {month} ") for month in range(1, 13)]
            text = steps.named(f"{name} with its month", syntax.replaced(text, months))
    elif re.fullmatch(r"(%[YymdHMS]|t|T)+", form):  # Such as 20250131.
        codes = re.findall(r"%.|[tT]", form)
        widths = [{"%Y": 4, "t": 1, "T": 1}.get(code, 2) for code in codes]
        starts = np.cumsum([1, *widths])
        # Saved as a number, 050705 loses its first zero.
        whole = f"SUBSTR('000' || {text}, LENGTH({text}) + 4 - {sum(widths)})"
        parts = [
            f"'{':' if code in ('%M', '%S') else ' '}' || SUBSTR({whole}, {start}, {width})"
            for code, start, width in zip(codes, starts, widths, strict=False)
        ]
        text = syntax.case([(f"{text} LIKE '%-%'", text)], " || ".join(parts))
    return steps.named(f"{name} in digits", f"LTRIM({text})")


def _day(name: str, text: str, form: str, steps: Steps) -> tuple[str, str]:
    """The days since 1970, and the text that follows the day."""
    rests = [text]
    for _ in range(3):
        rest = f"LTRIM(LTRIM({rests[-1]}, '{_DIGITS}'), '{_BETWEEN_PARTS}')"
        rests.append(steps.named(f"{name} remainder", rest))
    order = re.findall("%([ymd])", form.lower().replace("%b", "%m").partition("%h")[0])
    trained = dict(zip(order, map(_leading_number, rests), strict=False))
    if "y" in trained:
        trained.setdefault("d", "1")
    is_iso = f"{text} LIKE '____-__-__%'"
    year, month, day = (
        steps.named(
            f"{name} {part}", syntax.case([(is_iso, _leading_number(rest))], trained.get(part))
        )
        for part, rest in zip("ymd", rests, strict=False)
    )
    century = syntax.case([(f"{year} < 69", "2000"), (f"{year} < 100", "1900")], "0")
    # In a year that starts in March, the leap day comes last and the months follow a line.
    is_early = f"CAST({month} < 3 AS INTEGER)"
    year = steps.named(f"{name} year", f"{year} + {century} - {is_early}")
    before_year = f"FLOOR({year} * 365.25) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    before_month = f"FLOOR((153 * ({month} - 3 + 12 * {is_early}) + 2) / 5)"
    return f"({before_year} + {before_month} + {day} - {_MARCH_OF_YEAR_0 + 1})", rests[-1]


def _time_of_day(text: str) -> str:
    """From a text such as 9:30, 09:30:15.25+01:00 or 9:30 pm. None at all is midnight."""
    hour, rest = _leading_number(text), f"LTRIM({text}, '{_DIGITS}')"
    hour = syntax.case(
        [
            (f"{text} LIKE '%pm%' AND {hour} < 12", f"{hour} + 12"),
            (f"{text} LIKE '%am%' AND {hour} = 12", "0"),
        ],
        hour,
    )
    minute = syntax.case([(f"{rest} LIKE ':%'", _leading_number(f"SUBSTR({rest}, 2)"))])
    second = _leading_number(f"SUBSTR({rest}, 5)", f"{_DIGITS}.")
    microseconds = syntax.case([(f"{rest} LIKE ':__:%'", f"FLOOR({second} * {SECOND} + 0.5)")])
    parts = f"{hour} * {HOUR}", f"{minute} * {MINUTE}", microseconds
    return syntax.total([f"COALESCE({part}, 0)" for part in parts])


def _offset(name: str, time: str, steps: Steps) -> str:
    """From what follows a time: Z, UTC, +01, +0100 or +01:00. NULL if nothing does."""
    zone = steps.named(f"{name} zone", f"REPLACE(LTRIM({time}, '{_DIGITS}:. apm'), ':', '')")
    hours, minutes = (_leading_number(f"SUBSTR({zone}, {start}, 2)") for start in (2, 4))
    size = f"({hours} * {HOUR} + COALESCE({minutes}, 0) * {MINUTE})"
    signs = [(f"{zone} LIKE '+%'", size), (f"{zone} LIKE '-%'", f"-{size}")]
    return syntax.case([*signs, (f"{zone} IN ('z', 'utc', 'gmt')", "0")])


def _leading_number(text: str, digits: str = _DIGITS) -> str:
    return _number(f"SUBSTR({text}, 1, LENGTH({text}) - LENGTH(LTRIM({text}, '{digits}')))")


def _number(digits: str) -> str:
    return syntax.double(f"NULLIF({digits}, '')")


def _clock_offset(clock: str, time: str, *, is_instant: bool) -> str:
    """A clock's offset from UTC at an instant, or at the time that the clock shows."""
    first, changes = _changes(clock)
    branches, before = [], first
    for instant, offset in changes:
        if offset > before and not is_instant:  # A time that the clock skips is the change itself.
            branches.append((f"{time} >= {instant + before}e6", f"{time} - {instant}e6"))
        branches.append(
            (f"{time} >= {instant if is_instant else instant + offset}e6", f"{offset}e6")
        )
        before = offset
    return f"({syntax.case(branches[::-1], f'{first}e6')})"


@cache
def _changes(clock: str) -> tuple[int, list[tuple[int, int]]]:
    """A clock's first offset, and the instant and the new offset of each change, in seconds."""

    def offsets(instants: np.ndarray) -> np.ndarray:
        shown = pd.DatetimeIndex(instants, tz="UTC").tz_convert(clock).tz_localize(None)
        return np.asarray((shown.to_numpy("datetime64[s]") - instants).astype(np.int64))

    days = np.arange(*CLOCK_YEARS, dtype="datetime64[D]").astype("datetime64[s]")
    daily, changes = offsets(days), []
    for index in np.flatnonzero(np.diff(daily)):
        minutes = days[index] + np.arange(24 * 60 + 1) * np.timedelta64(60, "s")
        instant = minutes[np.argmax(offsets(minutes) != daily[index])]
        changes.append((int(instant.astype(np.int64)), int(daily[index + 1])))
    return int(daily[0]), changes
