"""The columns of a table that features are made from, and the rows that two files share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from adacost_bench.base.arrays import Floats, Indices

_UNIT = "datetime64[us]"
_MILLISECOND, _SECOND, _MINUTE = 10**3, 10**6, 60 * 10**6
CUT_UNITS = (_MILLISECOND, _SECOND)  # What a spreadsheet or a database may cut or round times to.
_MIN_ROWS_IN_MINUTES = 10  # Fewer rows than this may all lie on whole minutes by chance.


@dataclass(frozen=True, eq=False)
class Log:
    """Some rows, in any order."""

    dates: np.ndarray  # On training's clock, as datetime64[us].
    ids: Mapping[str, pd.Categorical]
    values: Mapping[str, Floats] = field(default_factory=dict)
    labels: Floats | None = None  # 1 for a positive, 0 for a negative, and NaN if not known.
    instants: np.ndarray | None = None  # In UTC. Without them, the dates order the rows.

    @classmethod
    def of(
        cls,
        rows: int,
        dates: np.ndarray | None,
        instants: np.ndarray | None,
        ids: pd.DataFrame | None,
        values: Mapping[str, Any],
        labels: Floats | None = None,
    ) -> Self:
        """From columns as a schema reads them. A table without dates has only lookup tables."""
        return cls(
            np.zeros(rows, _UNIT) if dates is None else dates.astype(_UNIT, copy=False),
            {} if ids is None else {name: pd.Categorical(column) for name, column in ids.items()},
            {name: np.asarray(column, np.float64) for name, column in values.items()},
            labels,
            instants,
        )

    @classmethod
    def empty(cls, ids: Sequence[str], values: Sequence[str]) -> Self:
        no_ids = pd.Categorical(pd.Index([], dtype="str"))
        return cls(
            np.empty(0, _UNIT), dict.fromkeys(ids, no_ids), dict.fromkeys(values, np.empty(0))
        )

    def __len__(self) -> int:
        return len(self.dates)

    @property
    def times(self) -> np.ndarray:
        """What orders the rows, in microseconds."""
        return (self.dates if self.instants is None else self.instants).view(np.int64)

    @cached_property
    def in_time_order(self) -> Indices:
        return np.argsort(self.times, kind="stable")

    def take(self, rows: Indices | slice) -> "Log":
        return Log(
            self.dates[rows],
            {name: ids[rows] for name, ids in self.ids.items()},
            {name: values[rows] for name, values in self.values.items()},
            None if self.labels is None else self.labels[rows],
            None if self.instants is None else self.instants[rows],
        )

    @classmethod
    def joined(cls, parts: Sequence["Log"]) -> Self:
        """Of parts that all have instants, or all have none."""
        first = parts[0]
        labels = instants = None
        if any(part.labels is not None for part in parts):
            labels = np.concatenate([part.known_labels for part in parts])
        if first.instants is not None:
            instants = np.concatenate([part.times for part in parts]).view(_UNIT)
        return cls(
            np.concatenate([part.dates for part in parts]),
            {name: union_categoricals([part.ids[name] for part in parts]) for name in first.ids},
            {name: np.concatenate([part.values[name] for part in parts]) for name in first.values},
            labels,
            instants,
        )

    def matrix(self, names: Sequence[str], rows: Indices) -> Floats:
        """These values of these rows, with each row's together."""
        matrix = np.empty((len(rows), len(names)))
        for index, name in enumerate(names):
            matrix[:, index] = self.values[name][rows]
        return matrix

    def with_ids(self, names: Sequence[str]) -> "Log":
        return replace(self, ids={name: self.ids[name] for name in names})

    def with_own_ids(self) -> "Log":
        """Without the ids of rows that were left out, which would fill memory over a long file."""
        return replace(
            self, ids={name: ids.remove_unused_categories() for name, ids in self.ids.items()}
        )

    @property
    def known_labels(self) -> Floats:
        return np.full(len(self), np.nan) if self.labels is None else self.labels

    def on_the_clock_of(self, other: "Log") -> "Log":
        """Where only one of two logs has offsets, both are taken to be written on one clock."""
        if other.instants is None:
            return self if self.instants is None else replace(self, instants=None)
        if self.instants is None:
            return replace(self, instants=self.dates - (other.dates[0] - other.instants[0]))
        return self

    def contents(self) -> Indices:
        """A code for each row, the same for rows with the same ids and values."""
        codes = np.zeros(len(self), np.int64)
        for column in (*(ids.codes for ids in self.ids.values()), *self.values.values()):
            codes = paired(codes, column)
        return codes

    def with_rows_of(self, other: "Log") -> "Log":
        """These rows, and then those of another file that are not among them.

        A row that is in both keeps its time from here, and has its label from either.
        """
        both = Log.joined([self, other.on_the_clock_of(self)])
        originals, copies = _rows_in_both(both, len(self))
        if both.labels is not None:
            unlabelled = np.isnan(both.labels[originals])
            both.labels[originals[unlabelled]] = both.labels[copies[unlabelled]]
        return both.take(np.delete(np.arange(len(both)), copies)) if len(copies) else both


def id_number(text: str | None) -> float:
    """A number that stands for an id within one process. Two ids share one once in 2**53 pairs."""
    return np.nan if text is None else float(hash(text) % 2**53)


def id_numbers(ids: pd.Categorical) -> Floats:
    return np.array([*map(id_number, ids.categories.tolist()), np.nan])[ids.codes]


def paired(codes: Indices, column: np.ndarray) -> Indices:
    """A code for each different pair. Two gaps count as the same."""
    own, different = pd.factorize(column, use_na_sentinel=False)
    return np.asarray(pd.factorize(codes * len(different) + own)[0])


def _rows_in_both(both: Log, first_rows: int) -> tuple[Indices, Indices]:
    """Pairs of a row of the first file and its copy in the second, which follows it in the log."""
    times, is_first = both.times, np.arange(len(both)) < first_rows
    files = times[:first_rows], times[first_rows:]
    if not (len(files[0]) and len(files[1])):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    start, end = max(map(np.min, files)) - _MINUTE, min(map(np.max, files)) + _MINUTE
    rows = np.flatnonzero((times >= start) & (times <= end))
    # Copies pair in the order of their times and labels, and so never by their order in a file.
    rows = rows[np.lexsort([-both.known_labels[rows], times[rows]])]
    times, is_first, contents = times[rows], is_first[rows], both.take(rows).contents()
    partner = np.full(len(rows), -1)

    def pair(free: np.ndarray, cut_times: np.ndarray) -> None:
        found = np.flatnonzero(free & (partner < 0))
        first, second = _matches(paired(contents[found], cut_times[found]), is_first[found])
        partner[found[first]], partner[found[second]] = found[second], found[first]

    pair(np.ones(len(rows), bool), times)
    units = list(CUT_UNITS)
    if any(len(file) >= _MIN_ROWS_IN_MINUTES and not (file % _MINUTE).any() for file in files):
        units.append(_MINUTE)
    for unit in units:
        for in_cut_file in is_first, ~is_first:
            may_pair = ~in_cut_file | (times % unit == 0)
            pair(may_pair, times // unit)
            pair(may_pair, (times + unit // 2) // unit)
    originals = np.flatnonzero(is_first & (partner >= 0))
    return rows[originals], rows[partner[originals]]


def _matches(codes: Indices, is_first: np.ndarray) -> tuple[Indices, Indices]:
    """The second copy in one file pairs with the second in the other, so true repeats all stay."""
    first, second = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    if not np.isin(codes[first], codes[second]).any():
        return first[:0], second[:0]
    sides = codes * 2 + is_first
    identity = codes * len(codes) + pd.Series(sides).groupby(sides).cumcount().to_numpy()
    _, ours, theirs = np.intersect1d(identity[first], identity[second], True, return_indices=True)
    return first[ours], second[theirs]
