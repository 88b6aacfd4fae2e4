"""Features from a log's own earlier rows of the same card, terminal, branch or other entity."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np

from adacost_bench.base.durations import length_in_words
from adacost_bench.base.stored import require, stored
from adacost_bench.datasets.feature_options import MAX_COLUMNS, MAX_ENTITIES, are_windows
from adacost_bench.features.coverage import LogProfile
from adacost_bench.features.log import Log, id_numbers
from adacost_bench.features.summary import Aggregate, Measure, Summary
from adacost_bench.features.windows import MAX_VALUE, Statistic
from adacost_bench.features.wording import Wording, in_the_last


@stored("history")
@dataclass(frozen=True)
class History:
    """It holds no rows, so a model file gives away nothing of any customer."""

    entities: tuple[str, ...]
    windows: tuple[int, ...]  # In seconds, ascending.
    label_delay_seconds: int | None  # None where no feature reads labels.
    amount: str | None
    names: tuple[str, ...] = ()  # Stored, so that features added later leave this model alone.
    categories: tuple[str, ...] = ()  # Entities that are features too, and get fewer measures.
    measure: tuple[str, ...] = ()
    distinct: tuple[str, ...] = ()
    profile: LogProfile | None = None

    name: ClassVar[str] = ""  # No related table has this name.

    def __post_init__(self) -> None:
        lists = self.categories, self.measure, self.distinct
        is_small = len(self.entities) <= MAX_ENTITIES and max(map(len, lists)) <= MAX_COLUMNS
        require(is_small, "the history has too many columns")
        require(self.windows and are_windows(self.windows), "the history's windows are unusable")
        delay = self.label_delay_seconds
        require(not delay or are_windows((delay,)), "the label delay is unusable")

    def with_all_features(self) -> Self:
        names = (measure.name for _, _, measures in self._measures() for measure in measures)
        return replace(self, names=tuple(names))

    @property
    def id_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.entities, *self.categories, *self.distinct)))

    @property
    def number_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for name in (self.amount, *self.measure) if name))

    @cached_property
    def summaries(self) -> tuple[Summary, ...]:
        summaries = []
        for group, key, measures in self._measures():
            if wanted := [measure for measure in measures if measure.name in self.names]:
                summaries.append(Summary(group, key, wanted))
        return tuple(summaries)

    def events(self, log: Log) -> Log:
        """The log as the summaries read it."""
        ids = {name: id_numbers(log.ids[name]) for name in self.distinct}
        return replace(log, values=self.event_values(log.values, log.known_labels, ids))

    def event_values(
        self, values: Mapping[str, Any], labels: Any, ids: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The columns that the measures name, from arrays or from one row's numbers."""
        columns = {f"measure {name}": values[name] for name in self.measure}
        columns |= {f"distinct {name}": ids[name] for name in self.distinct}
        if self.label_delay_seconds is not None:
            columns["labels"] = labels
            columns["positives"] = np.where(labels == 1, 1.0, np.nan)
            columns["negatives"] = np.where(labels == 0, 1.0, np.nan)
        if self.amount is not None:
            # Refunds and missing amounts are no part of what an entity usually spends.
            amounts = np.minimum(values[self.amount], MAX_VALUE)
            columns["purchases"] = np.where(amounts >= 0, amounts, np.nan)
            if self.label_delay_seconds is not None:
                columns["honest purchases"] = columns["purchases"] * columns["negatives"]
        return columns

    def _measures(self) -> Iterator[tuple[str, tuple[str, ...], list[Measure]]]:
        """Each group's name, key and measures."""
        for entity in self.entities:
            yield entity, (entity,), list(_EntityMeasures(self, entity).of_id())
        for first, second in combinations(self.entities, 2):
            yield f"{first} and {second}", (first, second), [self._first_use(first, second)]
        for category in self.categories:
            yield category, (category,), list(_EntityMeasures(self, category).of_category())

    def _first_use(self, first: str, second: str) -> Measure:
        pair, longest = f"{first} and {second}", self.windows[-1]
        span = in_the_last(longest)
        return Measure(
            f"{pair}: first use together in {length_in_words(longest)}",
            Aggregate(Statistic.IS_EMPTY, None, longest),
            Wording(
                f"{pair} were not used together {span}",
                "",
                f"{pair} were used together {span}",
                "yes",
            ),
        )


class _EntityMeasures:
    """Nothing here may look back further than the longest window and the label delay."""

    def __init__(self, history: History, entity: str) -> None:
        self._history, self._entity = history, entity
        self._windows, self._longest = history.windows, history.windows[-1]
        self._delay = history.label_delay_seconds or 0
        self._has_labels = history.label_delay_seconds is not None
        self._noun = "transaction" if history.amount else "row"

    def of_id(self) -> Iterator[Measure]:
        yield from map(self._rows, self._windows)
        yield self._days_since("row", self._noun, None, 0)
        if self._history.amount:
            for seconds in self._windows:
                yield self._mean_amount(seconds)
                yield self._against_mean(seconds)
            for seconds in self._windows[:-1]:
                yield self._recent_against_usual("mean", Statistic.MEAN, seconds)
                yield self._recent_against_usual("largest", Statistic.LARGEST, seconds)
            if self._has_labels:
                yield self._against_known_negatives()
        if self._has_labels:
            yield from self._outcomes()
            yield self._days_since("known positive", "known positive", "positives", self._delay)
            yield self._days_since("known negative", "known negative", "negatives", self._delay)
            yield self._positives_in_a_row()
        yield from self._asked_for()

    def of_category(self) -> Iterator[Measure]:
        """A category has rows all the time, so the time since its last one says nothing."""
        yield from map(self._rows, self._windows)
        if self._history.amount:
            yield self._against_mean(self._longest)
        if self._has_labels:
            yield from self._outcomes()
        yield from self._asked_for()

    def _rows(self, seconds: int) -> Measure:
        rows = Aggregate(Statistic.COUNT, None, seconds)
        return self._count(f"rows {_over(seconds)}", rows, self._noun, in_the_last(seconds))

    def _days_since(self, name: str, noun: str, column: str | None, delay: int) -> Measure:
        entity, reach = self._entity, self._longest + delay
        nothing = f"{entity} had no {noun} {in_the_last(reach)}"
        return Measure(
            f"{entity}: days since last {name}",
            Aggregate(Statistic.DAYS_SINCE_EVENT, column, self._longest, delay),
            Wording(f"{entity}'s last {noun} was ", " earlier", nothing, "days"),
            otherwise=reach / 86_400,
        )

    def _mean_amount(self, seconds: int) -> Measure:
        entity, span = self._entity, in_the_last(seconds)
        return Measure(
            f"{entity}: mean amount {_over(seconds)}",
            _purchases(Statistic.MEAN, seconds),
            Wording(f"{entity}'s amounts averaged ", f" {span}", f"{entity} spent nothing {span}"),
        )

    def _against_mean(self, seconds: int) -> Measure:
        entity, span = self._entity, in_the_last(seconds)
        nothing = f"{entity} has no spending {span} to compare the amount with"
        return Measure(
            f"{entity}: amount / mean {_over(seconds)}",
            Aggregate(Statistic.OWN_AMOUNT),
            Wording("the amount is ", f" times {entity}'s average {span}", nothing),
            per=_purchases(Statistic.MEAN, seconds),
        )

    def _recent_against_usual(self, word: str, statistic: Statistic, seconds: int) -> Measure:
        entity, span = self._entity, in_the_last(seconds)
        return Measure(
            f"{entity}: {word} amount {_over(seconds)} / mean {_over(self._longest)}",
            _purchases(statistic, seconds),
            Wording(
                f"{entity}'s {word} amount {span} was ",
                f" times its average {_over(self._longest)}",
                f"{entity} spent nothing {span}",
            ),
            per=_purchases(Statistic.MEAN, self._longest),
        )

    def _against_known_negatives(self) -> Measure:
        """Fraud inflates the plain mean, and so hides itself."""
        entity = self._entity
        return Measure(
            f"{entity}: amount / mean of known negatives {_over(self._longest)}",
            Aggregate(Statistic.OWN_AMOUNT),
            Wording(
                "the amount is ",
                f" times the average of {entity}'s known negatives",
                f"{entity} has no known negative to compare the amount with",
            ),
            per=Aggregate(Statistic.MEAN, "honest purchases", self._longest, self._delay),
        )

    def _outcomes(self) -> Iterator[Measure]:
        """From the labels that have come in: these windows end a label delay before the row."""
        entity, noun = self._entity, self._noun
        for seconds in self._windows:
            span = in_the_last(seconds) + (" with labels" if self._delay else "")
            positives = Aggregate(Statistic.COUNT, "positives", seconds, self._delay)
            yield self._count(
                f"known positives {_over(seconds)}", positives, "known positive", span
            )
            yield Measure(
                f"{entity}: positive rate {_over(seconds)}",
                positives,
                Wording(
                    "",
                    f" of {entity}'s {noun}s were positive {span}",
                    f"{entity} had no labelled {noun} {span}",
                    "share",
                ),
                per=Aggregate(Statistic.COUNT, "labels", seconds, self._delay),
            )

    def _positives_in_a_row(self) -> Measure:
        streak = Aggregate(Statistic.STREAK, "positives", self._longest, self._delay, "negatives")
        span = "since its last known negative"
        return self._count("known positives in a row", streak, "known positive", span)

    def _asked_for(self) -> Iterator[Measure]:
        """What the keys `measure` and `distinct` add."""
        entity = self._entity
        for seconds in self._windows:
            span = in_the_last(seconds)
            for name in self._history.measure:
                for word, statistic in ("sum", Statistic.SUM), ("mean", Statistic.MEAN):
                    before = f"{entity}'s {word} of {name} was "
                    yield Measure(
                        f"{entity}: {word} of {name} {_over(seconds)}",
                        Aggregate(statistic, f"measure {name}", seconds),
                        Wording(before, f" {span}", f"{entity} had no value of {name} {span}"),
                    )
            for name in self._history.distinct:
                if name != entity:
                    different = Aggregate(Statistic.DISTINCT, f"distinct {name}", seconds)
                    yield self._count(
                        f"distinct {name} {_over(seconds)}", different, "value", f"of {name} {span}"
                    )

    def _count(self, name: str, count: Aggregate, noun: str, span: str) -> Measure:
        entity = self._entity
        wording = Wording(
            f"{entity} had ", f" {span}", f"{entity} had no {noun} {span}", "count", noun
        )
        return Measure(f"{entity}: {name}", count, wording)


def _purchases(statistic: Statistic, seconds: int) -> Aggregate:
    return Aggregate(statistic, "purchases", seconds)


def _over(seconds: int) -> str:
    return f"over {length_in_words(seconds)}"
