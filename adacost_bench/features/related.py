"""Features from another table: its columns for a row's key, or that key's earlier events."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.durations import length_in_words
from adacost_bench.base.stored import require, stored
from adacost_bench.datasets.feature_options import are_windows
from adacost_bench.features.coverage import LogProfile
from adacost_bench.features.derive import Derive
from adacost_bench.features.log import Log, paired
from adacost_bench.features.summary import WHOLE_PAST, Aggregate, Measure, Summary
from adacost_bench.features.windows import Statistic
from adacost_bench.features.wording import Wording, in_the_last
from adacost_bench.formatting.text import counted
from adacost_bench.tables.features import OTHER
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import Schema, TextColumn
from adacost_bench.tables.stream import Batch, WholeTable
from adacost_bench.tables.text import quoted

# A lookup table's rows are events that every row can see.
BEFORE_ANY_ROW = np.datetime64("1700-01-01", "us")


@stored("related")
@dataclass(frozen=True)
class Related:
    """It holds no rows. The schema's entities are the key, and its date is `known_at`."""

    name: str
    key: tuple[str, ...]  # Under the main table's names.
    schema: Schema
    windows: tuple[int, ...] = ()  # In seconds, ascending. With none, all earlier events count.
    delay_seconds: int = 0  # How long after its `known_at` an event is sure to be known.
    match_rate: float = 0.0  # The share of training's rows that found a row of it.
    profile: LogProfile | None = None
    derive: Derive = field(default_factory=Derive)
    other_dates: tuple[str, ...] = ()  # A lookup's dates. Each gives the days since it.

    def __post_init__(self) -> None:
        require(self.name, "a related table has no name")
        require(0 < len(self.key) == len(self.schema.entities), "a related table's key is unusable")
        delays = (self.delay_seconds,) if self.delay_seconds else ()
        require(are_windows(self.windows) and are_windows(delays), "a window is unusable")
        require(0 <= self.match_rate <= 1, "a related table's match rate is no share")

    @property
    def is_lookup(self) -> bool:
        return self.schema.date is None

    @cached_property
    def summaries(self) -> tuple[Summary]:
        measures = self._lookup_measures() if self.is_lookup else self._event_measures()
        return (Summary(self.name, self.key, list(measures)),)

    @property
    def match_feature(self) -> str:
        """It is above 0 for a row that has a match."""
        return self.summaries[0].measures[0].name

    @property
    def no_rows(self) -> Log:
        return Log.empty(self.key, self._value_names)

    @cached_property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """Of each column of text. Any text that training did not have is OTHER."""
        columns = (*self.schema.features, *self.derive.texts)
        texts = (column for column in columns if isinstance(column, TextColumn))
        return {text.name: tuple(sorted({*text.categories, OTHER})) for text in texts}

    @property
    def new_codes(self) -> dict[str, int]:
        """The code of a new category, in each column of which training kept every category."""
        texts = (column for column in self.schema.features if isinstance(column, TextColumn))
        whole = (text.name for text in texts if OTHER not in text.categories)
        return {name: self.categories[name].index(OTHER) for name in whole}

    @cached_property
    def options(self) -> ReadOptions:
        return ReadOptions.model_validate(self.schema.reading)

    def log_of(self, batch: Batch) -> Log:
        return self.log_of_columns({**batch.inputs, **dict(batch.features.frame().items())}, batch)

    def log_of_columns(self, columns: Mapping[str, Any], rows: Batch | WholeTable) -> Log:
        """From some of the table's rows, as its schema reads them. Events with no time go."""
        columns = {**self.derive.values(dict(rows.inputs.items()), len(rows)), **columns}
        assert rows.entities is not None
        keys = zip(self.key, self.schema.entities, strict=True)
        log = Log(
            np.full(len(rows), BEFORE_ANY_ROW) if rows.dates is None else rows.dates,
            {ours: pd.Categorical(rows.entities[theirs.name]) for ours, theirs in keys},
            {name: self._numbers(name, columns[name]) for name in self._value_names},
            instants=rows.instants,
        )
        is_pending = np.isnat(log.dates)
        return log.take(np.flatnonzero(~is_pending)) if is_pending.any() else log

    def events(self, log: Log) -> tuple[Log, list[str]]:
        """What the summary reads, and a sentence on any repeated keys of a lookup that disagree."""
        if not self.is_lookup:
            return log, []
        keys = np.zeros(len(log), np.int64)
        for ids in log.ids.values():
            keys = paired(keys, ids.codes)
        first_rows = np.unique(keys, return_index=True)[1]
        if len(first_rows) == len(log):
            return log, []
        # A key's rows fill one another's gaps. Where they disagree, no one of them is preferred.
        groups = pd.DataFrame(dict(log.values), range(len(log))).groupby(keys)
        lowest, highest, single = groups.min(), groups.max(), log.take(first_rows)
        has_key = np.all([ids.codes >= 0 for ids in single.ids.values()], axis=0)
        disagree = (lowest < highest)[has_key]
        agreed = {name: column.to_numpy() for name, column in lowest.mask(lowest < highest).items()}
        rows = disagree.index[disagree.any(axis=1)]
        if not len(rows):
            return replace(single, values=agreed), []
        examples = [", ".join(ids[row] for ids in single.ids.values()) for row in rows[:5]]
        return replace(single, values=agreed), [
            f"The table '{self.name}' has {counted(len(rows), 'repeated key')} whose rows disagree"
            f" in {quoted(list(disagree.columns[disagree.any()]))}, such as {quoted(examples)}."
            " Those values count as missing. Keep one row for each key or, if the rows are events,"
            " name their time under `known_at`."
        ]

    @cached_property
    def _value_names(self) -> list[str]:
        return [
            *(column.name for column in self.schema.features),
            *self.derive.columns.names,
            *self.other_dates,
        ]

    def _numbers(self, name: str, column: Any) -> Floats:
        if name in self.categories:
            texts, known = pd.Categorical(column), pd.Index(self.categories[name])
            codes = known.get_indexer(texts.categories)
            return np.append(np.where(codes < 0, known.get_loc(OTHER), codes), np.nan)[texts.codes]
        if name in self.other_dates:
            times = np.asarray(column, "datetime64[us]")  # In UTC, if they carry a zone.
            return np.where(np.isnat(times), np.nan, times.view(np.int64))
        return np.asarray(column, np.float64)

    def _lookup_measures(self) -> Iterator[Measure]:
        table, whose = self.name, " and ".join(self.key)
        yield Measure(
            f"{table}: rows",
            Aggregate(Statistic.COUNT, None, WHOLE_PAST),
            Wording(f"{whose} is in {table}", "", f"{whose} is not in {table}", "yes"),
        )
        for name in self._value_names:
            nothing = f"{table} has no {name} for this {whose}"
            if name in self.other_dates:
                yield Measure(
                    f"{table}: days since {name}",
                    Aggregate(Statistic.DAYS_SINCE_VALUE, name, WHOLE_PAST),
                    Wording(f"{whose}'s {name} was ", " earlier", nothing, "days"),
                )
            else:
                yield Measure(
                    f"{table}: {name}",
                    Aggregate(Statistic.LAST, name, WHOLE_PAST),
                    Wording(f"{whose}'s {name} is ", "", nothing, "exact"),
                    categories=self.categories.get(name),
                )

    def _event_measures(self) -> Iterator[Measure]:
        table, whose = self.name, " and ".join(self.key)
        windows = self.windows[::-1] or (WHOLE_PAST,)

        def of(statistic: Statistic, column: str | None, seconds: int = windows[0]) -> Aggregate:
            return Aggregate(statistic, column, seconds, self.delay_seconds)

        def over(seconds: int) -> str:
            return f" over {length_in_words(seconds)}" if self.windows else ""

        def span(seconds: int = windows[0]) -> str:
            return f"in {table} {in_the_last(seconds) if self.windows else 'before this'}"

        for seconds in windows:
            nothing = f"{whose} had no row {span(seconds)}"
            wording = Wording(f"{whose} had ", f" {span(seconds)}", nothing, "count", "row")
            yield Measure(
                f"{table}: rows{over(seconds)}", of(Statistic.COUNT, None, seconds), wording
            )
        nothing = f"{whose} had no row {span()}"
        wording = Wording(f"{whose}'s last row in {table} was ", " earlier", nothing, "days")
        yield Measure(
            f"{table}: days since last row", of(Statistic.DAYS_SINCE_EVENT, None), wording
        )
        for name in self._value_names:
            nothing = f"{whose} had no {name} {span()}"
            yield Measure(
                f"{table}: last {name}",
                of(Statistic.LAST, name),
                Wording(f"{whose}'s last {name} in {table} was ", "", nothing, "exact"),
                categories=self.categories.get(name),
            )
            for seconds in () if name in self.categories else windows:
                nothing = f"{whose} had no {name} {span(seconds)}"
                for word, statistic in ("mean", Statistic.MEAN), ("largest", Statistic.LARGEST):
                    yield Measure(
                        f"{table}: {word} {name}{over(seconds)}",
                        of(statistic, name, seconds),
                        Wording(f"{whose}'s {word} {name} {span(seconds)} was ", "", nothing),
                    )
