"""A table's features at prediction, from its own rows and from other files that come in chunks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.features import coverage
from adacost_bench.features.coverage import LogProfile
from adacost_bench.features.history import History
from adacost_bench.features.log import Log
from adacost_bench.features.recipe import Recipe
from adacost_bench.features.related import Related

# Each batch goes through all the events in its reach, so there are few batches.
_MIN_BATCH_ROWS = 200_000
_MAX_BATCHES = 10
_HALF_A_DAY = 43_200 * 10**6


class Past:
    """Each file is an iterable of chunks, in any order. Only the rows in reach are kept."""

    def __init__(
        self,
        recipe: Recipe,
        table: Log,
        history: Sequence[Iterable[Log]],
        related: Mapping[str, Iterable[Log]],
    ) -> None:
        self._recipe, self._table = recipe, table
        self._times = np.unique(table.times)
        self._earliest: dict[str, int] = {}  # Of all rows, in reach or not, by source.
        self._events: dict[str, Log] = {}
        self.notes: list[str] = []
        if recipe.history:
            files = [self._in_reach(History.name, chunks) for chunks in history]
            own = table.with_ids(recipe.history.id_columns)
            self._log = reduce(Log.with_rows_of, filter(None, files), own)
            self._events[History.name] = recipe.history.events(self._log)
        for source in recipe.related:
            log = self._in_reach(source.name, related[source.name]) or source.no_rows
            self._events[source.name], disagreements = source.events(log)
            self.notes += disagreements
        self._batch, self._batch_rows = np.empty((0, len(recipe.columns.names))), range(0)

    def features(self, start: int = 0, stop: int | None = None) -> Floats:
        """For these rows of the table. Asking in the table's order is quickest."""
        rows = range(len(self._table))[start:stop]
        if rows.start < self._batch_rows.start or rows.stop > self._batch_rows.stop:
            held = max(map(len, (self._table, *self._events.values())))
            size = max(len(rows), _MIN_BATCH_ROWS, held // _MAX_BATCHES)
            batch = range(len(self._table))[rows.start : rows.start + size]
            wanted = self._table.take(slice(batch.start, batch.stop))
            self._batch, self._batch_rows = self._recipe.features(wanted, self._events), batch
        offset = rows.start - self._batch_rows.start
        return self._batch[offset : offset + len(rows)]

    def warnings(self) -> list[str]:
        found = list(self._history_warnings(self._recipe.history)) if self._recipe.history else []
        return found + [text for table in self._recipe.related for text in self._warnings_of(table)]

    def _in_reach(self, source: str, chunks: Iterable[Log]) -> Log | None:
        reach, kept = self._reach(source), []
        # A copy of the table's last row may have had its time rounded up, and have its label.
        last = self._times[-1] + 60 * 10**6
        for given in chunks:
            chunk = given.on_the_clock_of(self._table)
            earliest = self._earliest.get(source, self._times[0])
            self._earliest[source] = int(chunk.times.min(initial=earliest))
            following = self._times[0]  # Events between the table's rows show that it has no hole.
            if source == History.name:
                following = np.append(self._times, last)[np.searchsorted(self._times, chunk.times)]
            in_reach = (following - chunk.times <= reach) & (chunk.times <= last)
            kept.append(chunk.take(np.flatnonzero(in_reach)).with_own_ids())
        return Log.joined(kept) if kept else None

    def _history_warnings(self, history: History) -> Iterator[str]:
        table, log = self._table.with_ids(history.id_columns), self._log
        earlier = log.take(slice(len(table), None))
        start, end, reach = int(self._times[0]), int(self._times[-1]), self._reach(History.name)
        usual = history.profile or LogProfile.assumed(table)
        min_pause = min(_HALF_A_DAY, history.windows[0] * 10**6 // 2)
        earliest = self._earliest.get(History.name, start)
        yield from coverage.too_little(earlier.times, earliest, start, reach, min_pause)
        if len(before := earlier.times[earlier.times < start]):
            first, pause = max(earliest, start - reach), max(usual.pause, min_pause // 2)
            yield from coverage.hole("The history", before, first, int(before.max()), pause)
        yield from coverage.damage("The history", earlier, usual)
        # The feed check sees the table's other columns, which are features.
        yield from coverage.damage("The table", table, usual.of_columns(history.entities))
        if history.label_delay_seconds is not None:
            yield from coverage.missing_labels(log, history.label_delay_seconds, end)
        for name in history.id_columns:
            must_meet = name in (*history.entities, *history.categories)
            yield from coverage.unmatched_ids(
                name, table.ids[name], earlier.ids[name], "the history", must_meet=must_meet
            )
        if history.amount:
            yield from coverage.other_unit(
                table.values[history.amount], earlier.values[history.amount]
            )

    def _warnings_of(self, table: Related) -> Iterator[str]:
        """How many rows find a match is judged by the feed check, which sees the features."""
        events, subject = self._events[table.name], f"The table '{table.name}'"
        for name in table.key:
            yield from coverage.unmatched_ids(
                name, self._table.ids[name], events.ids[name], f"'{table.name}'", must_meet=False
            )
        if usual := table.profile:
            yield from coverage.damage(subject, events, usual)
            yield from coverage.other_values(subject, events, usual, table.new_codes)
        if usual and not table.is_lookup:
            start = max(usual.start, int(self._times[0]) - self._reach(table.name))
            end = int(self._times[-1]) - table.delay_seconds * 10**6
            if start < end:
                pause = max(usual.pause, _HALF_A_DAY // 2)
                yield from coverage.hole(subject, events.times, start, end, pause)

    def _reach(self, source: str) -> int:
        return int(self._recipe.reach(source).astype(np.int64))
