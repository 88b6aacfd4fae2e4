"""Features as statistics of the earlier events that have a row's key.

A log's own history, a table of events and a lookup table are all summarised here. They differ
only in which events they give, and which measures they ask for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.features import windows
from adacost_bench.features.log import Log
from adacost_bench.features.windows import Statistic
from adacost_bench.features.wording import Wording

WHOLE_PAST = 10**12  # In seconds: longer than any log, and still a whole number of microseconds.

_SUMMED = (Statistic.SUM, Statistic.MEAN)
_PEAKED = (Statistic.LARGEST, Statistic.LAST, Statistic.DAYS_SINCE_VALUE)
_EVENTS_IN_CACHE = 16_000  # About this many are measured within the processor's cache.


@dataclass(frozen=True)
class Aggregate:
    """A statistic of the events from `delay + seconds` ago, up to but not at `delay` ago."""

    statistic: Statistic
    column: str | None = None  # Only events with a value in it count. With None, all do.
    seconds: int = 0
    delay: int = 0
    ended_by: str | None = None  # For a streak, the column whose values end it.


@dataclass(frozen=True)
class Measure:
    """A feature. A model file has its name, so a name must keep its meaning."""

    name: str
    value: Aggregate
    wording: Wording
    per: Aggregate | None = None  # What it is divided by. It is missing unless that is above 0.
    otherwise: float = np.nan  # Its value where the window is empty.
    categories: tuple[str, ...] | None = None  # If its values are codes of these.


class EntityEvents(NamedTuple):
    """The arrays that `windows` describes."""

    times: np.ndarray
    values: Floats
    counts: np.ndarray
    digits: np.ndarray
    peaks: Floats


class Summary:
    """Some measures of one key's past. The first is missing only where a row has no key."""

    def __init__(self, group: str, key: Sequence[str], measures: Sequence[Measure]) -> None:
        self.group, self.key, self.measures = group, tuple(key), tuple(measures)
        asked = [part for measure in measures for part in (measure.value, measure.per) if part]
        aggregates = list(dict.fromkeys(asked))
        named = (name for part in aggregates for name in (part.column, part.ended_by) if name)
        self.columns = list(dict.fromkeys(named))
        self._summed = self._columns_for(aggregates, _SUMMED)
        self._peaked = self._columns_for(aggregates, _PEAKED)
        ages = sorted({age for part in aggregates for age in _ages(part)})
        self._ages = np.array(ages, np.int64) * 10**6
        self._plan = np.array([self._line(part, ages) for part in aggregates], np.int64)
        self._distinct = np.flatnonzero(self._plan[:, 0] == Statistic.DISTINCT).tolist()
        self._values = np.array([aggregates.index(measure.value) for measure in measures])
        divisors = (aggregates.index(measure.per) if measure.per else -1 for measure in measures)
        self._divisors = np.array(list(divisors))
        self._otherwise = np.array([measure.otherwise for measure in measures])

    @property
    def reach(self) -> int:
        """How far back a row looks, in microseconds."""
        return int(self._ages[-1])

    def of(self, rows: Log, own_amounts: Floats, events: Log) -> Iterator[tuple[Indices, Floats]]:
        """Some rows and their measures, until every row that has a key is measured."""
        row_keys, event_keys = key_codes(self.key, rows, events)
        asking = by_key(row_keys, rows.in_time_order)
        if not len(asking):
            return
        now, order = rows.times, events.in_time_order
        span = [now.min() - self.reach, now.max() - self._ages[0]]
        seen = by_key(event_keys, order[slice(*np.searchsorted(events.times, span, sorter=order))])
        keys = row_keys[asking]
        starts = np.searchsorted(event_keys[seen], np.arange(keys[-1] + 2))
        blocks = (starts[keys] + np.searchsorted(keys, keys)) // _EVENTS_IN_CACHE
        for first, end in pairwise([0, *np.flatnonzero(np.diff(blocks)) + 1, len(keys)]):
            block, own_keys = asking[first:end], keys[first:end]
            spans = np.column_stack([starts[own_keys], starts[own_keys + 1]])
            indexed = self._indexed(events, seen[spans[0, 0] : spans[-1, 1]])
            yield block, self.measured(indexed, spans - spans[0, 0], now[block], own_amounts[block])

    def running_arrays(self, events: int) -> tuple[np.ndarray, ...]:
        """Room for the counts, digits and peaks of so many events."""
        return (
            np.zeros((events + 1, len(self.columns)), np.int32),
            np.zeros((events + 1, len(self._summed), len(windows.DIGIT_UNITS)), np.int64),
            np.zeros((events + 1, len(self._peaked))),
        )

    def _indexed(self, log: Log, rows: Indices) -> EntityEvents:
        """These rows of a log, which are in order of key and then of time."""
        values = log.matrix(self.columns, rows)
        events = EntityEvents(log.times[rows], values, *self.running_arrays(len(rows)))
        self.accumulate(events, 0, len(rows))
        return events

    def accumulate(self, events: EntityEvents, start: int, stop: int) -> None:
        if self.columns:
            windows.accumulate(*events[1:], self._summed, self._peaked, start, stop)

    def measured(
        self, events: EntityEvents, spans: Indices, now: np.ndarray, own_amounts: Floats
    ) -> Floats:
        """For rows in order of key and time. A row's span is the range of its key's events."""
        edges = windows.window_edges(events.times, spans, now, self._ages)
        found = windows.aggregate(*events, now, own_amounts, edges, self._plan)
        for line in self._distinct:
            _, column, _, start, stop = self._plan[line]
            bounds = edges[:, start].copy(), edges[:, stop].copy()
            found[:, line] = windows.count_distinct(events.values, column, *bounds)
        return windows.quotients(found, self._values, self._divisors, self._otherwise)

    def _columns_for(self, aggregates: list[Aggregate], kinds: tuple[Statistic, ...]) -> Indices:
        indices = {self._index(part.column) for part in aggregates if part.statistic in kinds}
        return np.array(sorted(indices), np.int64)

    def _index(self, column: str | None) -> int:
        return windows.NO_COLUMN if column is None else self.columns.index(column)

    def _line(self, part: Aggregate, ages: list[int]) -> list[int]:
        column, slot = self._index(part.column), self._index(part.ended_by)
        if part.statistic in _SUMMED:
            slot = self._summed.tolist().index(column)
        elif part.statistic in _PEAKED:
            slot = self._peaked.tolist().index(column)
        return [part.statistic, column, slot, *map(ages.index, _ages(part))]


def key_codes(key: Sequence[str], rows: Log, events: Log) -> tuple[Indices, Indices]:
    """A code for each key that a row has. It is -1 for any other key, and for one with a gap."""
    row_codes, event_codes = np.zeros(len(rows), np.int64), np.zeros(len(events), np.int64)
    for name in key:
        ours, theirs = rows.ids[name], events.ids[name]
        their_codes = theirs.codes
        if theirs.categories is not ours.categories:
            their_codes = np.append(ours.categories.get_indexer(theirs.categories), -1)[their_codes]
        wanted = _extended(row_codes, ours.codes, len(ours.categories))
        known = pd.Index(pd.unique(wanted[wanted >= 0]))
        row_codes = known.get_indexer(wanted)
        event_codes = known.get_indexer(_extended(event_codes, their_codes, len(ours.categories)))
    return row_codes, event_codes


def by_key(keys: Indices, rows: Indices) -> Indices:
    """Those of the rows that have a key, in order of key and then in their own order."""
    rows = rows[keys[rows] >= 0]
    # numpy sorts numbers several times as fast as it finds their order.
    return rows[np.sort(keys[rows] * len(rows) + np.arange(len(rows))) % max(len(rows), 1)]


def _extended(codes: Indices, more: np.ndarray, choices: int) -> Indices:
    return np.where((codes < 0) | (more < 0), -1, codes * choices + more)


def _ages(part: Aggregate) -> tuple[int, int]:
    return part.delay + part.seconds, part.delay
