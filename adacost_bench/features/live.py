"""The past as a state that moves forward in time, for rows that come one by one."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from math import isnan, nan
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.features.history import History
from adacost_bench.features.log import CUT_UNITS, Log, id_number, id_numbers
from adacost_bench.features.recipe import Recipe
from adacost_bench.features.related import Related
from adacost_bench.features.summary import WHOLE_PAST
from adacost_bench.features.timelines import Key, Timeline, Timelines

MAX_LATENESS = 86_400 * 10**6  # A row that is no later than this still finds its whole past.
# The present is the median time of so many latest rows, so that a wrong date erases nothing.
_CLOCK_ROWS = 31
_MIN_PAUSE = 6 * 3_600 * 10**6
_BEFORE_ALL = -(2**62)
_LABEL, _IS_LOADED = -2, -1  # The last columns of the log's timeline.


class Event(NamedTuple):
    """One row of a `Log`. Its times are in microseconds."""

    date: int
    instant: int | None
    ids: Mapping[str, str | None]
    values: Mapping[str, float]
    label: float = nan

    @classmethod
    def of(cls, log: Log) -> "Event":
        """Its first row, with no label."""
        return cls(
            int(log.dates.view(np.int64)[0]),
            None if log.instants is None else int(log.times[0]),
            {name: first_id(ids) for name, ids in log.ids.items()},
            {name: float(values[0]) for name, values in log.values.items()},
        )


class LivePast:
    """Gives a row the features that `Past` would. It is not safe for threads."""

    def __init__(self, recipe: Recipe, history: Log | None, related: Mapping[str, Log]) -> None:
        """`related` has what `Related.events` gives."""
        self._recipe, self._history = recipe, recipe.history
        logs = dict(related)
        if recipe.history:
            logs[History.name] = history or Log.empty(
                recipe.history.id_columns, recipe.history.number_columns
            )
        lookups = {table.name for table in recipe.related if table.is_lookup}
        dated = (log for name, log in logs.items() if len(log) and name not in lookups)
        # Where a table has no offsets, all are taken to be written on one clock.
        self._by_instant = all(log.instants is not None for log in dated)
        if not self._by_instant:
            logs = {name: replace(log, instants=None) for name, log in logs.items()}
        self._offset = 0  # From UTC, of the last row that had one.
        self._reach = {name: int(recipe.reach(name).astype(np.int64)) for name in logs}
        self._latest: deque[int] = deque(maxlen=_CLOCK_ROWS)
        self._present = _BEFORE_ALL
        self._end_of_history: int | None = None  # Until the first row has been decided.
        if history:
            self._start_clock(logs[History.name])
        for name, log in logs.items():
            logs[name] = log.take(np.flatnonzero(log.times >= self._oldest(name))).with_own_ids()
        if recipe.history:
            self._rows = _timeline_of(recipe.history, logs[History.name])
            logs[History.name] = recipe.history.events(logs[History.name])
        self._timelines = [
            (name, Timelines(summary, logs[name])) for name, summary in recipe.summaries
        ]

    def doubts(self, row: Event) -> Iterator[str]:
        now, history = self._time(row), self._history
        forgets = any(reach < WHOLE_PAST * 10**6 for reach in self._reach.values())
        if forgets and now < self._present - MAX_LATENESS:
            yield (
                "This row is over a day older than the latest ones. Some of its past may have been"
                " forgotten, so its score is unreliable."
            )
        if history and self._end_of_history is not None:
            pause = max(history.profile.pause if history.profile else 0, _MIN_PAUSE)
            if now - self._end_of_history > 2 * pause:
                yield (
                    "The history ends well before this row. Scores are unreliable. Add the rows in"
                    " between to the history."
                )

    def features(self, row: Event) -> Floats:
        amount = self._history.amount if self._history else None
        now, own_amount = self._time(row), row.values[amount] if amount else nan
        parts = [np.array(self._recipe.calendar_values(row.date), np.float64)]
        for _, timelines in self._timelines:
            if key := _key(timelines, row):
                parts.append(timelines.measured(key, now, own_amount))
            else:
                parts.append(np.full(len(timelines.summary.measures), nan))
        return np.concatenate(parts)

    @contextmanager
    def joining(self, row: Event) -> Iterator[None]:
        """The row joins the past if the block succeeds, in place of its copy in the history."""
        copy = self._take(row, lambda held: held[:, _IS_LOADED] == 1)
        try:
            yield
        except BaseException:
            if copy:
                self._put(*copy)
            raise
        if copy and isnan(row.label):
            row = row._replace(label=copy[0].label)
        if row.instant is not None:
            self._offset = row.date - row.instant
        if self._history:
            self._put(row, self._time(row), is_loaded=False)
        self._tick(self._time(row))
        self._end_of_history = None

    def label(self, row: Event) -> bool:
        """Give an earlier row this one's label. False if it should be there and is not."""
        # Of identical rows, one that is still waiting takes it.
        found = self._take(row, lambda held: np.isnan(held[:, _LABEL]))
        if found := found or self._take(row, lambda held: np.ones(len(held), bool)):
            _, time, is_loaded = found
            self._put(row, time, is_loaded)
        return bool(found) or self._time(row) < self._oldest(History.name)

    def add(self, table: Related, event: Event) -> None:
        """In a lookup table, it replaces the row of its key."""
        for name, timelines in self._timelines:
            if name == table.name and (key := _key(timelines, event)):
                if table.is_lookup:
                    timelines.clear(key)
                values = [event.values[column] for column in timelines.summary.columns]
                timelines.insert(key, self._time(event), values, self._oldest(name))

    def _put(self, row: Event, time: int, is_loaded: bool) -> None:
        oldest = self._oldest(History.name)
        self._rows.insert(time, [*self._identity(row), row.label, is_loaded], oldest)
        for timelines, key, values in self._entries(row):
            timelines.insert(key, time, values, oldest)

    def _take(
        self, row: Event, is_wanted: Callable[[Floats], np.ndarray]
    ) -> tuple[Event, int, bool] | None:
        """Remove a row with this one's time, ids and values, and give what `_put` took."""
        if self._history is None:
            return None
        exact, rows = self._time(row), self._rows
        # The history may have come from a log that cuts or rounds its times.
        cut = (near // unit * unit for unit in CUT_UNITS for near in (exact, exact + unit // 2))
        for time in dict.fromkeys((exact, *cut)):
            if not rows.at(time):
                continue
            found = rows.find(time, self._identity(row))
            held = rows.values[found]
            if len(
                found := found[is_wanted(held) & ((held[:, _IS_LOADED] == 1) | (time == exact))]
            ):
                *_, label, is_loaded = rows.values[found[0]].tolist()
                rows.remove(int(found[0]))
                for timelines, key, values in self._entries(row._replace(label=label)):
                    timelines.remove(key, time, values)
                return row._replace(label=label), time, bool(is_loaded)
        return None

    def _identity(self, row: Event) -> list[float]:
        assert self._history is not None
        ids = (id_number(row.ids[name]) for name in self._history.id_columns)
        return [*ids, *(row.values[name] for name in self._history.number_columns)]

    def _entries(self, row: Event) -> Iterator[tuple[Timelines, Key, list[float]]]:
        """The row as an event of each summary of the history."""
        assert self._history is not None
        ids = {name: id_number(row.ids[name]) for name in self._history.distinct}
        values = self._history.event_values(row.values, row.label, ids)
        for name, timelines in self._timelines:
            if name == History.name and (key := _key(timelines, row)):
                yield timelines, key, [values[column] for column in timelines.summary.columns]

    def _time(self, row: Event) -> int:
        if not self._by_instant:
            return row.date
        return row.date - self._offset if row.instant is None else row.instant

    def _oldest(self, source: str) -> int:
        return self._present - MAX_LATENESS - self._reach[source]

    def _start_clock(self, history: Log) -> None:
        latest = history.take(history.in_time_order[-_CLOCK_ROWS:])
        self._offset = int(latest.dates.view(np.int64)[-1] - latest.times[-1])
        for time in latest.times.tolist():
            self._tick(time)
        self._end_of_history = self._latest[-1]

    def _tick(self, time: int) -> None:
        self._latest.append(time)
        if len(self._latest) == _CLOCK_ROWS:
            self._present = max(self._present, median_low(self._latest))


def first_id(ids: pd.Categorical) -> str | None:
    return None if ids.codes[0] < 0 else str(ids[0])


def _timeline_of(history: History, log: Log) -> Timeline:
    """Every row with what identifies it, so that a label or a copy can find it."""
    ids = (id_numbers(log.ids[name]) for name in history.id_columns)
    values = (log.values[name] for name in history.number_columns)
    columns = np.column_stack([*ids, *values, log.known_labels, np.ones(len(log))])
    return Timeline(log.times[log.in_time_order], columns[log.in_time_order])


def _key(timelines: Timelines, row: Event) -> Key | None:
    key = tuple(text for name in timelines.summary.key if (text := row.ids[name]) is not None)
    return key if len(key) == len(timelines.summary.key) else None
