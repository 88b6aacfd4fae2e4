"""A Parquet log that is too large to hold, and so is read a piece of time at a time.

Its columns are judged on a random sample. One pass over its dates and labels then tallies its rows
by the minute, and the splits are made from that tally.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.errors import Hint, InputError
from adacost_bench.base.task import Task
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file.source import FileSource
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.dates import stray_dates
from adacost_bench.tables.formats.parquet import RowGroup
from adacost_bench.tables.labels import matching
from adacost_bench.tables.schema import LabelColumn, Schema
from adacost_bench.tables.stream import TableStream, WholeTable
from adacost_bench.tables.text import quoted

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 300_000
MIN_PIECE_ROWS = 250_000
MOMENT = np.timedelta64(1, "us")

# Each piece of a log that is not in order of time is picked out of the whole, so there are few.
_PIECES = 80
_MAX_PIECE_CELLS = 40_000_000
_MAX_LOOSE_TALLIES = 2_000_000
_NO_LABEL = -1


class Sample(FileSource):
    """The same entry, for a random sample of its rows."""

    def open_tables(self) -> list[TableFile]:
        return [table.sample(SAMPLE_ROWS) for table in super().open_tables()]


@dataclass(frozen=True)
class Piece:
    """The rows from `start` up to but not at `end`."""

    start: np.datetime64
    end: np.datetime64
    rows: int

    def overlaps(self, start: np.datetime64, end: np.datetime64) -> bool:
        return bool(self.start < end and start < self.end)


@dataclass(frozen=True, eq=False, kw_only=True)
class Tally(Dataset):
    """For each minute and class, an entry for its first row and one for its last."""

    counts: Indices  # The first of the two has all their rows.

    @property
    def sizes(self) -> Indices:
        return self.counts


class LargeLog:
    """`sample` is the data set that the entry's `Sample` gives."""

    def __init__(self, source: FileSource, sample: Dataset) -> None:
        assert sample.schema is not None
        self.table, self.source, self.sample = source.open_tables()[0], source, sample
        self.schema: Schema = sample.schema
        self._spans: dict[RowGroup, Piece] = {}  # From the first to the last date in each.
        self.tally = self._tallied()
        self._check_tally()
        self.pieces = self._pieces()

    def groups_between(self, start: np.datetime64, end: np.datetime64) -> list[RowGroup]:
        return [group for group, span in self._spans.items() if span.overlaps(start, end)]

    def read(self, piece: Piece, *, features: bool = True) -> tuple[Dataset, np.ndarray]:
        """Its rows, with some of their neighbours, and the line of each."""
        schema = self.schema if features else replace(self.schema, features=())
        segments = [column for column in schema.segments if self.table.matches(column.name)]
        inputs = {column.name: column for column in (*segments, *schema.inputs)}
        table = self._between(piece.start, piece.end)
        rows = WholeTable([table], replace(schema, inputs=tuple(inputs.values())))
        y, labelled = self._classes(rows.target), ~np.isnan(rows.target)
        weights = rows.weights
        if kept := self.source.negatives_kept:
            weights = np.where(y | ~labelled, 1.0, 1 / kept)
        dataset = replace(
            self.sample,
            X=rows.X,
            y=y,
            cost_columns=rows.cost_columns,
            dates=rows.dates,
            instants=rows.instants,
            weights=weights,
            labelled=labelled,
            entities=rows.entities if schema.entities else None,
            inputs=rows.inputs[[column.name for column in schema.inputs]],
            segments=rows.inputs[[column.name for column in segments]] if schema.segments else None,
        )
        return dataset, rows.all_lines()

    def targets(self, start: np.datetime64, end: np.datetime64, *, labelled: bool) -> np.ndarray:
        """Of a period's rows, or of only its `labelled` ones, in the table's order."""
        parts = []
        for batch in TableStream(self._between(start, end), self._labels_only, times_matter=True):
            assert batch.dates is not None
            wanted = (batch.dates >= start) & (batch.dates < end)
            wanted &= ~np.isnan(batch.target) | (not labelled)
            parts.append(self._classes(batch.target[wanted]))
        return np.concatenate(parts)

    @property
    def _labels_only(self) -> Schema:
        return Schema((), date=self.schema.date, target=self.schema.target)

    def _between(self, start: np.datetime64, end: np.datetime64) -> TableFile:
        assert self.schema.date is not None
        return self.table.only(self.groups_between(start, end)).between(
            self.schema.date, start, end
        )

    def _classes(self, target: Floats) -> np.ndarray:
        return np.nan_to_num(target).astype(self.sample.y.dtype)

    def _tallied(self) -> Tally:
        parts: list[pd.DataFrame] = []
        for part in self._tallies():
            parts.append(part)
            if sum(map(len, parts[1:])) > _MAX_LOOSE_TALLIES:
                parts = [_added_up(pd.concat(parts))]
        cells = _added_up(pd.concat(parts))
        labels = np.repeat(cells["label"].to_numpy(), 2)
        empty = pd.DataFrame(index=pd.RangeIndex(len(labels)))
        return Tally(
            name=self.sample.name,
            X=empty,
            y=self._classes(labels.clip(0)),
            cost_columns=empty,
            dates=cells[["first", "last"]].to_numpy().ravel(),
            labelled=labels != _NO_LABEL,
            label_delay=self.sample.label_delay,
            classes=self.sample.classes,
            counts=np.column_stack([cells["rows"], np.zeros(len(cells), int)]).ravel(),
        )

    def _tallies(self) -> Iterator[pd.DataFrame]:
        by_stretch = groupby(
            self.table.row_groups, lambda group: group.lines.start // MIN_PIECE_ROWS
        )
        for groups in (list(stretch) for _, stretch in by_stretch):
            for dates, target, lines in self._labels_in(groups):
                self._check_labelled(target, lines)
                self._widen_spans(groups, dates, lines)
                labels = target * (self.sample.task is not Task.REGRESSION)
                rows = {
                    "minute": dates.astype("datetime64[m]").view(np.int64),
                    "label": np.nan_to_num(labels, nan=_NO_LABEL).astype(np.int8),
                }
                yield _added_up(pd.DataFrame(rows | {"first": dates, "last": dates, "rows": 1}))

    def _labels_in(self, groups: list[RowGroup]) -> list[tuple[Any, Floats, np.ndarray]]:
        stream = TableStream(self.table.only(groups), self._labels_only, times_matter=True)
        found = [(batch.dates, batch.target, batch.lines) for batch in stream]
        if stream.unknown_labels:
            self._add_labels(list(stream.unknown_labels))
            return self._labels_in(groups)
        return found

    def _widen_spans(self, groups: list[RowGroup], dates: np.ndarray, lines: np.ndarray) -> None:
        for group in groups:
            rows = slice(*np.searchsorted(lines, [group.lines.start, group.lines.stop]))
            if len(own := dates[rows]):
                span = self._spans.get(group, Piece(own[0], own[0], len(group.lines)))
                start, end = min(span.start, own.min()), max(span.end, own.max() + MOMENT)
                self._spans[group] = replace(span, start=start, end=end)

    def _check_labelled(self, target: Floats, lines: np.ndarray) -> None:
        if self.sample.label_delay is None and (blank := np.isnan(target)).any():
            raise InputError(
                "The target is missing.",
                "If a blank means a negative, fill it in. If labels come in late, set"
                " `label_delay`.",
                self.table.at(lines[blank.argmax()], self._target_name),
            )

    def _add_labels(self, labels: list[str]) -> None:
        """Those that are too rare to be in the sample."""
        where, target = self.table.at(0, self._target_name), self.schema.target
        if not (isinstance(target, LabelColumn) and self.source.positive):
            fix = Hint("Correct them. With two classes, it is enough to set {positive}.")
            raise InputError(f"A few rows have other labels: {quoted(labels)}.", fix, where)
        named = [label for wanted in self.source.positive for label in matching(wanted, labels)]
        if others := [label for label in labels if label not in named]:
            logger.warning("%s: a few rows have %s, and count as negative.", where, quoted(others))
        positive, negative = (*target.positive, *named), (*target.negative, *others)
        self.schema = replace(
            self.schema, target=replace(target, positive=positive, negative=negative)
        )

    @property
    def _target_name(self) -> str:
        assert self.schema.target is not None
        return self.schema.target.name

    def _check_tally(self) -> None:
        dates, delay = self.tally.dates, self.tally.label_delay
        assert dates is not None
        assert self.tally.labelled is not None
        if len(strays := stray_dates(dates)):
            logger.warning(
                "%s: the date %s lies far from all the rest. Correct it if it is a typo or stands"
                " for no date, since splits in time go by the first and last dates.",
                *(self.table.at(0), dates[strays[0]].astype("datetime64[D]")),
            )
        if delay is None:
            return
        if (late := ~self.tally.labelled & (dates + delay < dates.max())).any():
            logger.warning(
                "%s: the target is missing in %s of the rows, though `label_delay` has passed. They"
                " are neither trained on nor tested. If a blank means a negative, fill it in.",
                *(self.table.at(0), f"{self.tally.sizes[late].sum():,}"),
            )

    def _pieces(self) -> list[Piece]:
        dates, counts = self.tally.dates, self.tally.counts
        assert dates is not None
        width = len(self.schema.features) + len(self.schema.entities) + 2
        size = min(max(int(counts.sum()) // _PIECES, MIN_PIECE_ROWS), _MAX_PIECE_CELLS // width)
        minutes, minute_of_entry = np.unique(dates.astype("datetime64[m]"), return_inverse=True)
        rows = np.bincount(minute_of_entry, counts).astype(int)
        firsts = np.unique((np.cumsum(rows) - rows) // size, return_index=True)[1]
        edges = np.append(minutes[firsts].astype(dates.dtype), dates.max() + MOMENT)
        sizes = np.add.reduceat(rows, firsts).tolist()
        return list(map(Piece, edges[:-1], edges[1:], sizes))


def _added_up(tallies: pd.DataFrame) -> pd.DataFrame:
    by_cell = tallies.groupby(["minute", "label"], as_index=False)
    return by_cell.agg({"first": "min", "last": "max", "rows": "sum"})
