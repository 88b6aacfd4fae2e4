"""How a model works out the features that are no columns of its table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import require, stored
from adacost_bench.datasets.feature_options import MAX_RELATED
from adacost_bench.features.derive import Derive, as_ids
from adacost_bench.features.history import History
from adacost_bench.features.log import Log
from adacost_bench.features.related import Related
from adacost_bench.features.summary import Measure, Summary
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.stream import Batch

HOUR, WEEKDAY = "hour of day", "day of week"

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_HOUR = 3_600 * 10**6
_THURSDAY = 3  # 1 January 1970 was one.


@stored("recipe")
@dataclass(frozen=True)
class Recipe:
    """Its features follow the table's own: the calendar's, the history's, each related one's."""

    history: History | None = None
    calendar: tuple[str, ...] = ()  # Of HOUR and WEEKDAY.
    related: tuple[Related, ...] = ()
    derive: Derive = field(default_factory=Derive)

    def __post_init__(self) -> None:
        require({*self.calendar} <= {HOUR, WEEKDAY}, "it has an unknown calendar feature")
        names = {table.name for table in self.related}
        require(len(names) == len(self.related) <= MAX_RELATED, "its related tables are unusable")
        if self.history:
            made = [measure.name for part in self.history.summaries for measure in part.measures]
            require(made == list(self.history.names), "it has an unknown history feature")

    @classmethod
    def of_format_2(cls, history: History | None) -> Self:
        """There, the calendar's features were the first of the history's."""
        if history is None:
            return cls()
        calendar = tuple(name for name in history.names if name in (HOUR, WEEKDAY))
        return cls(replace(history, names=history.names[len(calendar) :]), calendar)

    @cached_property
    def summaries(self) -> tuple[tuple[str, Summary], ...]:
        """Each with the name of the table that its events come from. The log's own is ""."""
        sources: list[History | Related] = [*filter(None, [self.history]), *self.related]
        return tuple((source.name, summary) for source in sources for summary in source.summaries)

    @cached_property
    def columns(self) -> Columns:
        """The features' names and categories."""
        measures = [measure for _, summary in self.summaries for measure in summary.measures]
        return Columns(
            (*self.calendar, *(measure.name for measure in measures)),
            (*(None for _ in self.calendar), *(measure.categories for measure in measures)),
        )

    @property
    def names(self) -> tuple[str, ...]:
        """Of all that it works out: the derived columns, and then its `columns`."""
        return (self.derive.columns + self.columns).names

    @property
    def groups(self) -> dict[str, list[str]]:
        """The features that come and go together: an entity's, or a related table's."""
        groups = {"calendar": list(self.calendar)} if self.calendar else {}
        for _, summary in self.summaries:
            groups.setdefault(summary.group, []).extend(
                measure.name for measure in summary.measures
            )
        return groups

    @property
    def needs_dates(self) -> bool:
        timed = any(not table.is_lookup or table.other_dates for table in self.related)
        return bool(self.history or self.calendar or timed)

    @property
    def log_columns(self) -> tuple[str, ...]:
        """The table's columns that `log_of` reads, besides its ids, its date and its target."""
        return self.history.number_columns if self.history else ()

    @property
    def id_columns(self) -> tuple[str, ...]:
        keys = (name for table in self.related for name in table.key)
        return tuple(dict.fromkeys([*(self.history.id_columns if self.history else ()), *keys]))

    @cached_property
    def log_derive(self) -> Derive:
        """The derived columns that the history and the related tables go by."""
        return self.derive.only([*self.log_columns, *self.id_columns])

    def log_of(self, batch: Batch) -> Log:
        derive, columns, ids = self.log_derive, batch.inputs, batch.entities
        if derive.names:
            columns = columns | derive.values(columns, len(batch))
            derived = {
                name: as_ids(columns[name]) for name in self.id_columns if name in derive.names
            }
            ids = pd.DataFrame({**({} if ids is None else dict(ids.items())), **derived})
        values = {name: columns[name] for name in self.log_columns}
        return Log.of(len(batch), batch.dates, batch.instants, ids, values, batch.target)

    def after(self, own: Features, added: Floats) -> Features:
        """All that a scorer sees: a table's own features, and then what `features` gave."""
        return own.followed_by(Features(self.columns, added))

    def reach(self, source: str = History.name) -> np.timedelta64:
        """How far back a row looks, in the log itself or in a related table."""
        reaches = (summary.reach for name, summary in self.summaries if name == source)
        return np.timedelta64(max(reaches, default=0), "us")

    def features(self, rows: Log, events: Mapping[str, Log]) -> Floats:
        """A column-major matrix. `events` has what `History.events` and `Related.events` give."""
        matrix = np.full((len(rows), len(self.columns.names)), np.nan, order="F")
        for index, values in enumerate(self.calendar_values(rows.dates.view(np.int64))):
            matrix[:, index] = values
        amount = self.history.amount if self.history else None
        own_amounts = rows.values[amount] if amount else np.full(len(rows), np.nan)
        start = len(self.calendar)
        for source, summary in self.summaries:
            stop = start + len(summary.measures)
            for measured, values in summary.of(rows, own_amounts, events[source]):
                matrix[measured, start:stop] = values
            start = stop
        return matrix

    def calendar_values(self, microseconds: "np.ndarray | int") -> list["np.ndarray | int"]:
        """For one date or many. Monday is 1."""
        hours = microseconds // _HOUR
        return [
            hours % 24 if name == HOUR else (hours // 24 + _THURSDAY) % 7 + 1
            for name in self.calendar
        ]

    def describe(self, features: Features, row: int, name: str) -> str | None:
        """A feature's value in a row, in a reviewer's words. None if it is not in `columns`."""
        if name not in self._measures and name not in self.calendar:
            return None
        value = _value(features, row, name)
        if name in self.calendar:
            number = int(value or 0)
            hour = f"the time is between {number:02}:00 and {number + 1:02}:00"
            return hour if name == HOUR else f"the day is a {_WEEKDAYS[number - 1]}"
        summary, measure = self._measures[name]
        if _value(features, row, summary.measures[0].name) is None:
            return f"{' or '.join(summary.key)} is missing"
        return measure.wording.of(None if value == measure.otherwise else value)

    @cached_property
    def _measures(self) -> dict[str, tuple[Summary, Measure]]:
        summaries = (summary for _, summary in self.summaries)
        return {measure.name: (part, measure) for part in summaries for measure in part.measures}


def _value(features: Features, row: int, name: str) -> float | str | None:
    index = features.columns.names.index(name)
    value, categories = float(features.matrix[row, index]), features.columns.categories[index]
    if isnan(value):
        return None
    return value if categories is None else categories[int(value)]
