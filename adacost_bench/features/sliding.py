"""A large log's features, from a stretch of its rows that moves forward in time."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from adacost_bench.base import memory
from adacost_bench.base.arrays import Indices
from adacost_bench.datasets.arrow import LINE, from_arrow, to_arrow
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.datasets.user_file.large_log import LargeLog, Piece
from adacost_bench.datasets.window import Window
from adacost_bench.features.log import Log
from adacost_bench.features.recipe import Recipe
from adacost_bench.features.training import features_of, with_derived, with_profile
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats.parquet import MAX_CLOCK_GAP
from adacost_bench.tables.stream import TableStream

logger = logging.getLogger(__name__)

MIN_BATCH_ROWS = 200_000

_OF_THE_PAST = ("dates", "instants", "y", "labelled", "entities", "inputs", "cost_columns")
_OF_A_WANTED_ROW = [field.name for field in fields(Rows) if field.name != "labelled"]
_BYTES_A_PAST_ROW = 130
_BYTES_A_FEATURE = 16


@dataclass(frozen=True)
class _Held:
    past: pa.Table  # All of a piece's rows, with the columns that features are made from.
    wanted: Indices  # Among them, the rows that a window keeps,
    rows: pa.Table  # which are here with all their own columns.


class SlidingFeatures:
    """Every row counts in the features, which are worked out for the rows that a window keeps."""

    def __init__(self, log: LargeLog, recipe: Recipe, windows: Collection[Window]) -> None:
        self.log, self.recipe, self._windows = log, recipe, windows
        # Features go by instants and pieces by the clock, and the two orders may differ a little.
        self._margin = MAX_CLOCK_GAP * (log.sample.instants is not None and bool(recipe.history))
        self._held: dict[Piece, _Held] = {}

    def span(self, start: np.datetime64, end: np.datetime64) -> tuple[np.datetime64, np.datetime64]:
        """The dates on which the features of a period's rows depend."""
        return start - self.recipe.reach() - self._margin, end + self._margin

    def expected_rows(self, piece: Piece) -> int:
        windows = (window for window in self._windows if piece.overlaps(window.start, window.end))
        return round(piece.rows * max(window.rows / sum(window.counts) for window in windows))

    def require_room(self, pieces: Sequence[Piece]) -> None:
        for batch in self._batches(pieces):
            past = sum(piece.rows for piece in self._in_reach(batch))
            cells = sum(map(self.expected_rows, batch)) * self.log.sample.X.shape[1]
            memory.require(
                past * _BYTES_A_PAST_ROW + cells * _BYTES_A_FEATURE,
                f"Working out features from {past:,} rows at a time",
                "Shorten the longest of the history's `windows`.",
            )

    def of(
        self, pieces: Sequence[Piece], check: Callable[[Dataset, np.ndarray], None]
    ) -> Iterator[tuple[Piece, pa.Table]]:
        """Each piece's wanted rows. `check` sees them first, with their lines."""
        related = self._related_events()
        for batch in self._batches(pieces):
            needed = self._in_reach(batch)
            self._held = {piece: self._held[piece] for piece in needed if piece in self._held}
            for piece in needed:
                if piece not in self._held:
                    self._held[piece] = self._read(piece, piece in pieces, check)
            yield from self._with_features(batch, related)
            logger.info("%s: read up to %s.", self.log.sample.name, batch[-1].end.astype("M8[D]"))

    def profiled_recipe(self) -> Recipe:
        """After `of`. What is ordinary in a log shows in its latest rows, and not in a sample."""
        if self.recipe.history is None:
            return self.recipe
        return replace(self.recipe, history=with_profile(self.recipe.history, self._past()))

    def forget(self) -> None:
        self._held = {}
        pa.default_memory_pool().release_unused()

    def _batches(self, pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
        """Each batch goes through all the rows in its reach, so it is not far smaller than that."""
        batch: list[Piece] = []
        for piece in pieces:
            if batch:
                reach = sum(earlier.rows for earlier in self._in_reach(batch[:1]))
                held = sum(other.rows for other in self._in_reach([*batch, piece]))
                wanted = sum(map(self.expected_rows, [*batch, piece]))
                if wanted > max(reach / 8, MIN_BATCH_ROWS) or held > 1.3 * reach + MIN_BATCH_ROWS:
                    yield batch
                    batch = []
            batch.append(piece)
        if batch:
            yield batch

    def _in_reach(self, batch: list[Piece]) -> list[Piece]:
        span = self.span(batch[0].start, batch[-1].end)
        return [piece for piece in self.log.pieces if piece.overlaps(*span)]

    def _read(
        self, piece: Piece, is_wanted: bool, check: Callable[[Dataset, np.ndarray], None]
    ) -> _Held:
        dataset, lines = self.log.read(piece, features=is_wanted)
        dataset = with_derived(dataset, self.log.source, warn=False)
        if is_wanted and dataset.segments is not None:  # Those that the file lacks are derived.
            columns = dict(dataset.X.items()) | dict(dataset.segments.items())
            names = (column.name for column in self.log.schema.segments)
            dataset = replace(
                dataset, segments=pd.DataFrame({name: columns[name] for name in names})
            )
        assert dataset.dates is not None
        assert dataset.labelled is not None
        inside = (dataset.dates >= piece.start) & (dataset.dates < piece.end)
        wanted = np.zeros(len(dataset), bool)
        for window in self._windows if is_wanted else ():
            if piece.overlaps(window.start, window.end):
                wanted |= window.keeps(dataset.dates, dataset.y, lines)
        wanted &= inside & dataset.labelled
        rows = to_arrow(dataset, lines, _OF_A_WANTED_ROW).filter(wanted)
        if len(rows):
            check(from_arrow([rows], dataset), lines[wanted])
        past = to_arrow(dataset, lines, _OF_THE_PAST).drop_columns(LINE).filter(inside)
        return _Held(past, np.flatnonzero(wanted[inside]), rows)

    def _with_features(
        self, batch: list[Piece], related: dict[str, Log]
    ) -> Iterator[tuple[Piece, pa.Table]]:
        sizes = [len(held.past) for held in self._held.values()]
        starts = dict(zip(self._held, np.cumsum([0, *sizes]), strict=False))
        wanted = np.concatenate([starts[piece] + self._held[piece].wanted for piece in batch])
        features = pd.DataFrame()
        if self.recipe.columns.names:
            features = features_of(self._past(), self.recipe, related, wanted)
        start = 0
        for piece in batch:
            rows = self._held[piece].rows
            self._held[piece] = replace(self._held[piece], rows=rows.schema.empty_table())
            for name, column in features.items():
                values = column.iloc[start : start + len(rows)]
                values = pa.array(values, from_pandas=column.dtype.kind != "f")
                rows = rows.append_column(f"X/{name}", values)
            start += len(rows)
            yield piece, rows

    def _past(self) -> Dataset:
        return from_arrow([held.past for held in self._held.values()], self.log.sample)

    def _related_events(self) -> dict[str, Log]:
        events = {}
        for table in self.recipe.related:
            options = self.log.source.related[table.name]
            stream = TableStream(TableFile(options.file, options), table.schema, times_matter=True)
            events[table.name], _ = table.events(Log.joined(list(map(table.log_of, stream))))
        return events
