"""A model's history features: their settings, and their values for any rows of a log."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.base.stored import stored
from adacost_bench.history import features
from adacost_bench.history.log import Log
from adacost_bench.history.windows import Clock, Trail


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
        nothing = Log(np.empty(0, "datetime64[us]"), pd.DataFrame(columns=list(self.entities)))
        columns = self._columns(Clock(nothing, nothing.labelled))
        return replace(self, names=tuple(name for name, _, _ in columns))

    @property
    def reach(self) -> np.timedelta64:
        """How far back a row's features look."""
        return np.timedelta64(self.windows[-1] + (self.label_delay_seconds or 0), "s")

    def features(self, log: Log, rows: slice = slice(None)) -> pd.DataFrame:
        """The features of some of a log's rows. A row without a date has only missing values."""
        wanted = np.arange(len(log))[rows]
        place = np.full(len(log), -1)
        place[wanted] = np.arange(len(wanted))
        order = self._in_reach(log.dates, log.dates[wanted])
        place = place[order]
        values = np.full((len(self.names), len(wanted)), np.nan)
        column_of = dict(zip(self.names, values, strict=True))
        for name, measured, column in self._columns(Clock(log.take(order), place >= 0)):
            if name in column_of:
                column_of[name][place[measured]] = column
        return pd.DataFrame(values.T, columns=list(self.names), copy=False)

    def _in_reach(self, dates: np.ndarray, wanted: np.ndarray) -> Indices:
        """The rows that bear on rows of the wanted dates, in order of date."""
        wanted = wanted[~np.isnat(wanted)]
        if not wanted.size:
            return np.empty(0, np.intp)
        rows = np.flatnonzero((dates >= wanted.min() - self.reach) & (dates <= wanted.max()))
        return rows[np.argsort(dates[rows].view(np.int64), kind="stable")]

    def _columns(self, clock: Clock) -> Iterator[tuple[str, Indices, np.ndarray]]:
        """Each feature's name, the rows that have it, and their values."""
        log, wanted = clock.log, np.flatnonzero(clock.wanted)
        for name, values in features.calendar(log.dates[wanted]):
            yield name, wanted, values
        ids = {entity: pd.factorize(log.entities[entity])[0] for entity in self.entities}
        for entity in self.entities:
            trail = Trail(clock, ids[entity])
            families = [features.activity(trail, self.windows)]
            if self.amount is not None:
                families.append(features.spending(trail, log, self.windows))
            if (delay := self.label_delay_seconds) is not None:
                families.append(features.outcomes(trail, log, self.windows, delay))
            for name, values in chain(*families):
                yield f"{entity}: {name}", trail.wanted, values
        for first, second in combinations(self.entities, 2):
            trail = Trail(clock, _together(ids[first], ids[second]))
            for name, values in features.pairing(trail, self.windows):
                yield f"{first} and {second}: {name}", trail.wanted, values


def _together(first: Indices, second: Indices) -> Indices:
    """A code for each pair of ids, and -1 where either is missing."""
    codes = pd.factorize(first * len(second) + second)[0]
    return np.where((first < 0) | (second < 0), -1, codes)
