"""Which column says when each row happened, and how late its label comes."""

import re
from contextlib import suppress
from itertools import takewhile

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import Hint, InputError
from adacost_bench.config.init.guesses import Guesses, could_also_be
from adacost_bench.config.init.survey import Survey
from adacost_bench.tables.dates import Moments
from adacost_bench.tables.names import words_of
from adacost_bench.tables.text import quoted

DAY = np.timedelta64(1, "D")

# The values cannot tell these from an event's date. They are fixed in advance,
_PLANNED = {"due", "expiry", "expires", "expiration", "maturity", "deadline", "planned"}
_PLANNED |= {"expected", "promised", "estimated"}
# or they are a customer's own,
_PERSONAL = {"birth", "dob", "born", "birthday", "birthdate", "opened", "signup"}
# or they belong to a contract, or follow the event.
_UNLIKELY = {"policy", "start", "end", "open", "join", "joined", "since", "registration"}
_UNLIKELY |= {"first", "earliest", "last", "next", "updated", "modified", "closed", "settled"}
_CLOCK_WORDS = {"time", "hour", "of", "day"}
_NOT_THE_TIME = (
    _PLANNED | _PERSONAL | _UNLIKELY | {"duration", "length", "elapsed", "wait", "spent"}
)
_MIN_DATES = 5  # With fewer different dates, a column says when the table was exported.
_SAME_SPAN = 1.03  # Spans of time that differ by less than this factor count as equal.
_MAX_TYPOS = 0.02  # So many rows may lack a date, or have two in the wrong order, by mistake.


def guess_date(guesses: Guesses, survey: Survey) -> np.ndarray | None:
    """Sets `date` and `time_of_day`, and gives each row's moment."""
    if given := guesses.source.date:
        name = survey.table.names[survey.table.find(given, "date")]
        guesses.source = guesses.source.model_copy(update={"date": name})
        survey.inference.date(name)  # It refuses gaps.
    else:
        if not (ranked := _likeliest_first(guesses, survey)):
            if guesses.source.label_delay or guesses.source.time_of_day:
                problem = Hint("{label_delay} and {time_of_day} need a date, and none is found.")
                raise InputError(problem, Hint("Set {date}, and {date_format} if it is unusual."))
            return None
        name = ranked[0]
        why = "when each row happened. It orders the rows, and is not a feature."
        guesses.set("date", name, why + could_also_be(ranked[1:]))
    return _with_time_of_day(guesses, survey, name)


def is_planned(name: str) -> bool:
    """True for "due_date", and for "firstduedate" too."""
    words = (re.sub("(date|time|day|dt)$", "", word) for word in words_of(name))
    return any(word.endswith(tuple(_PLANNED)) for word in words)


def share_later(other: np.ndarray, own: np.ndarray) -> float:
    """Of the rows that have both dates. Where one column has only days, days are compared."""
    both = ~np.isnat(other) & ~np.isnat(own)
    other, own = other[both], own[both]
    if not (has_times(other) and has_times(own)):
        other, own = other.astype("datetime64[D]"), own.astype("datetime64[D]")
    return float((other > own).sum() / max(len(own), 1))


def comes_later(other: np.ndarray, own: np.ndarray) -> bool:
    return share_later(other, own) > _MAX_TYPOS


def has_times(dates: np.ndarray) -> bool:
    return bool((dates > dates.astype("datetime64[D]")).any())


def pending_delay(dates: np.ndarray, labelled: BoolArray) -> Duration | None:
    """How far back the rows without a label go, if only recent rows lack one."""
    if labelled.all():
        return None
    age = dates.max() - dates[~labelled].min()
    return Duration(f"{age // DAY + 1}d") if age < np.ptp(dates) / 2 else None


def usual_lag(outcomes: np.ndarray, dates: np.ndarray) -> Duration | None:
    """The days within which nine in ten outcomes followed their row."""
    lags = (outcomes - dates)[~np.isnat(outcomes)] / DAY
    days = int(np.ceil(np.quantile(lags, 0.9, method="lower")))
    return Duration(f"{days}d") if 0 < days < np.ptp(dates) / DAY else None


def _likeliest_first(guesses: Guesses, survey: Survey) -> list[str]:
    """A table is cut out by its rows' own dates, so those lie closer together than any others."""
    usable = {
        name: column.dropna().to_numpy()
        for name, column in survey.dates.items()
        if name not in guesses.drops
        and column.isna().mean() <= _MAX_TYPOS
        and not is_planned(name)
        and _PERSONAL.isdisjoint(words_of(name))
    }
    spans = {name: np.ptp(dates) for name, dates in usable.items()}
    doubts = {
        name: (
            len(pd.unique(dates)) < _MIN_DATES,
            not _UNLIKELY.isdisjoint(words_of(name)),
            name in survey.values,
        )
        for name, dates in usable.items()
    }

    def rank(name: str) -> tuple[object, ...]:
        shortest = min(spans[other] for other in spans if doubts[other] == doubts[name])
        is_sorted = (np.diff(usable[name]) >= np.timedelta64(0, "s")).all()
        return doubts[name], max(spans[name], shortest * _SAME_SPAN), not is_sorted

    ranked = sorted(usable, key=rank)
    for name in takewhile(lambda name: survey.dates[name].hasnans, ranked):
        try:
            survey.inference.date(name)
        except InputError as error:  # It names the first gap.
            guesses.set_aside(name, error, " Then name it under `date`.")
    return [name for name in ranked if not survey.dates[name].hasnans]


def _with_time_of_day(guesses: Guesses, survey: Survey, date: str) -> np.ndarray:
    """Of order_time and ship_time, the first goes with order_date."""
    dates = survey.dates[date].to_numpy()
    if guesses.source.time_of_day:
        time = survey.table.names[survey.table.find(guesses.source.time_of_day, "time_of_day")]
        return Moments(dates).at(survey.inference.times(time)).written
    times = {}
    for name in () if has_times(dates) else survey.inference.time_like:
        with suppress(InputError):
            times[name] = survey.inference.times(name)
    unlike = {name: set(words_of(name)) - set(words_of(date)) - _CLOCK_WORDS for name in times}
    if not (fitting := [name for name in times if _NOT_THE_TIME.isdisjoint(unlike[name])]):
        return dates
    best, *others = sorted(fitting, key=lambda name: len(unlike[name]))
    why = f"the time of each row's {quoted([date])}.{could_also_be(others)}"
    guesses.set("time_of_day", best, why)
    return Moments(dates).at(times[best]).written
