"""Which column probably says when each row happened, and how late its label comes."""

from contextlib import suppress

import numpy as np

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.config.init.guesses import Guesses, could_also_be
from adacost_bench.config.init.survey import Survey
from adacost_bench.tables.dates import Moments
from adacost_bench.tables.names import says_date, words_of
from adacost_bench.tables.text import quoted

_TIME_WORDS = {"time", "ts", "month", "created"}
_EVENTS = {"transaction", "trans", "tx", "txn", "trx", "purchase", "order", "booking", "event"}
_EVENTS |= {"incident", "accident", "claim", "application", "issue", "invoice", "payment"}
_NEVER = {"birth", "dob", "born", "birthday", "birthdate", "expiry", "expires", "expiration"}
_NEVER |= {"opened", "signup", "due"}
# A customer's or a contract's own dates, and those that follow the event.
_UNLIKELY = {"policy", "bind", "start", "end", "open", "join", "joined", "since", "registration"}
_UNLIKELY |= {"first", "earliest", "last", "next", "updated", "modified", "closed", "settled"}
_CLOCK_WORDS = {"time", "hour", "of", "day"}
_NOT_THE_TIME = _NEVER | _UNLIKELY | {"duration", "length", "elapsed", "wait", "spent"}
_DAY = np.timedelta64(1, "D")


def guess_date(guesses: Guesses, survey: Survey) -> np.ndarray | None:
    times = _times_of_day(survey)
    date_like = [name for name in survey.columns.date_like if name not in survey.columns.time_like]
    named = [n for n in survey.features if says_date(n) or _TIME_WORDS.intersection(words_of(n))]
    readable: dict[str, np.ndarray] = {}
    for name in date_like + named:
        if _NEVER.isdisjoint(words_of(name)):
            try:
                readable[name] = survey.read(survey.columns.date(name)).to_numpy()
            except InputError as error:
                if name in date_like:
                    guesses.set_aside(name, error, " Then name it under `date`.")
    ranked = sorted(readable, key=lambda name: _rank(name, readable[name], name in date_like))
    if ranked:
        why = "when each row happened. It orders the rows, and is not a feature."
        guesses.set("date", ranked[0], why + could_also_be(ranked[1:]))
    dates = _with_time_of_day(guesses, ranked[0], readable[ranked[0]], times) if ranked else None
    for name in survey.columns.date_like:
        if name not in (guesses.source.date, guesses.source.time_of_day, *guesses.drops):
            guesses.drop(name, "dates or times, which are not features.")
    return dates


def _times_of_day(survey: Survey) -> dict[str, Moments]:
    """The columns that have a time in every row, and no date."""
    found = {}
    for name in survey.columns.time_like:
        with suppress(InputError):
            found[name] = survey.columns.times(name)
    return found


def _with_time_of_day(
    guesses: Guesses, date: str, dates: np.ndarray, times: dict[str, Moments]
) -> np.ndarray:
    """Of order_time and ship_time, the first goes with order_date."""
    own_words = set(words_of(date))
    unlike = {name: set(words_of(name)) - own_words - _CLOCK_WORDS for name in times}
    fitting = [name for name in times if _NOT_THE_TIME.isdisjoint(unlike[name])]
    if not fitting or (dates != dates.astype("datetime64[D]")).any():
        return dates
    best, *others = sorted(fitting, key=lambda name: len(unlike[name]))
    why = f"the time of each row's {quoted([date])}.{could_also_be(others)}"
    guesses.set("time_of_day", best, why)
    return Moments(dates).at(times[best]).written


def pending_delay(dates: np.ndarray, labelled: BoolArray) -> Duration | None:
    """How far back the rows without a label go, if only recent rows lack one."""
    if labelled.all():
        return None
    age = dates.max() - dates[~labelled].min()
    return Duration(f"{age // _DAY + 1}d") if age < np.ptp(dates) / 2 else None


def _rank(name: str, dates: np.ndarray, is_date_like: bool) -> tuple[bool | float, ...]:
    """Lowest for the likeliest. A table's events lie closer together than its customers' dates."""
    words = words_of(name)
    return (
        bool((dates == dates[0]).all()),
        not _UNLIKELY.isdisjoint(words),
        not is_date_like,
        _EVENTS.isdisjoint(words),
        bool((dates[1:] < dates[:-1]).any()),
        float(np.ptp(dates) // (365 * _DAY)),
    )
