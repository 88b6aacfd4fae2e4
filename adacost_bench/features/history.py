"""A model's history features: their settings, and their values for any rows of a log."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Indices
from adacost_bench.base.stored import stored
from adacost_bench.features import measures
from adacost_bench.features.log import Log
from adacost_bench.features.trail import Trail, trails


@stored("history")
@dataclass(frozen=True)
class History:
    """It holds no rows, so a model file gives away nothing of any customer."""

    entities: tuple[str, ...]
    windows: tuple[int, ...]  # In seconds, ascending.
    label_delay_seconds: int | None  # None where no feature reads labels.
    amount: str | None
    names: tuple[str, ...] = ()  # Stored, so that features added later leave this model alone.

    def with_all_features(self) -> "History":
        return replace(self, names=self._all_names)

    @property
    def reach(self) -> np.timedelta64:
        """How far back a row's features look."""
        return np.timedelta64(self.windows[-1] + (self.label_delay_seconds or 0), "s")

    def features(self, log: Log, rows: slice = slice(None)) -> pd.DataFrame:
        """The features of some of a log's rows. A row without a date has only missing values."""
        wanted = np.arange(len(log))[rows]
        position = np.full(len(log), -1)
        position[wanted] = np.arange(len(wanted))
        order = self._in_reach(log.dates, log.dates[wanted])
        position = position[order]
        values = np.full((len(wanted), len(self._all_names)), np.nan)
        for measured, columns in self._blocks(log.take(order), position >= 0):
            first = self._all_names.index(next(iter(columns)))
            block = np.array(list(columns.values()), np.float64)
            values[position[measured], first : first + len(block)] = block.T
        return pd.DataFrame(values, columns=list(self._all_names), copy=False)[list(self.names)]

    @cached_property
    def _all_names(self) -> tuple[str, ...]:
        nothing = Log(np.empty(0, "datetime64[us]"), pd.DataFrame(columns=list(self.entities)))
        blocks = self._blocks(nothing, np.empty(0, bool))
        return tuple(name for _, columns in blocks for name in columns)

    def _in_reach(self, dates: np.ndarray, wanted: np.ndarray) -> Indices:
        """The rows that bear on rows of the wanted dates, in order of date."""
        wanted = wanted[~np.isnat(wanted)]
        if not wanted.size:
            return np.empty(0, np.intp)
        rows = np.flatnonzero((dates >= wanted.min() - self.reach) & (dates <= wanted.max()))
        return rows[np.argsort(dates[rows].view(np.int64), kind="stable")]

    def _blocks(
        self, log: Log, wanted: BoolArray
    ) -> Iterator[tuple[Indices, dict[str, np.ndarray]]]:
        """Some of the wanted rows with some neighbouring features, until all are measured."""
        yield np.flatnonzero(wanted), dict(measures.calendar(log.dates[wanted]))
        ids = {entity: pd.factorize(log.entities[entity])[0] for entity in self.entities}
        for entity in self.entities:
            for trail in trails(ids[entity], log.dates, wanted):
                yield trail.wanted, _named(entity, self._of_entity(trail, log))
        for first, second in combinations(self.entities, 2):
            for trail in trails(_together(ids[first], ids[second]), log.dates, wanted):
                columns = measures.pairing(trail, self.windows)
                yield trail.wanted, _named(f"{first} and {second}", columns)

    def _of_entity(self, trail: Trail, log: Log) -> measures.Named:
        delay = self.label_delay_seconds
        yield from measures.activity(trail, self.windows)
        if self.amount is not None:
            spending = measures.Spending(trail, log)
            yield from spending.against_usual(self.windows)
            if delay is not None:
                yield from spending.against_known_negatives(self.windows[-1], delay)
        if delay is not None:
            yield from measures.outcomes(trail, log, self.windows, delay)


def _named(subject: str, columns: measures.Named) -> dict[str, np.ndarray]:
    return {f"{subject}: {name}": values for name, values in columns}


def _together(first: Indices, second: Indices) -> Indices:
    """A code for each pair of ids, and -1 where either is missing."""
    return np.where((first < 0) | (second < 0), -1, first * (second.max(initial=0) + 1) + second)
