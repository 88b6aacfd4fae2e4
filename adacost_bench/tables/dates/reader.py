"""What training records of a column of dates, and how any later table is read by that record."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted
from adacost_bench.tables.chunk import Chunk, ChunkSource, Distinct
from adacost_bench.tables.dates.clock import Moments, time_of_day
from adacost_bench.tables.dates.column import Dates, OtherFormat, times_of
from adacost_bench.tables.schema import DateColumn
from adacost_bench.tables.text import missing_words

_MAX_MIDNIGHT_SHARE = 0.5  # Where more rows than this lie at midnight, they have no times of day.


def learn_date_column(
    name: str, moments: Moments, date_format: str, clock: str | None = None
) -> DateColumn:
    """`clock` is the config's `time_zone`, or the clock of the data set's own date."""
    times = time_of_day(moments.written[~np.isnat(moments.written)]).view(np.int64)
    return DateColumn(
        name,
        date_format,
        clock=clock or moments.clock(),
        has_offsets=moments.offsets is not None,
        timed_share=np.count_nonzero(times) / max(len(times), 1),
    )


class DateReader:
    """Reads the column at `place`, with the times of day at `time_place` if they are apart."""

    def __init__(
        self,
        column: DateColumn,
        table: ChunkSource,
        place: int,
        time_place: int | None = None,
        *,
        optional: bool = False,
    ) -> None:
        self._column, self._table, self._optional = column, table, optional or column.optional
        self._place, self._time_place = place, time_place
        self._format = table.options.date_format or column.format
        self._rows = self._without_offset = self._at_midnight = 0
        self._all_in_utc = True

    def read(self, chunks: Sequence[Chunk]) -> tuple[np.ndarray, np.ndarray | None]:
        """The dates on training's clock, and the instants in UTC if they can be known."""
        moments = Moments.joined([self._moments(chunk) for chunk in chunks])
        dates, instants = moments.on(self._column.clock)
        if self._column.timed_share == 0:  # In training, no row saw the earlier rows of its day.
            extra = time_of_day(dates)
            return dates - extra, None if instants is None else instants - extra
        return dates, instants

    def doubts(self, *, times_matter: bool) -> Iterator[str]:
        """Clauses on what was read so far on an assumption that may be wrong."""
        column, rows = self._column, self._rows
        with_offset, bare = rows - self._without_offset, self._without_offset
        if bare and (with_offset or column.has_offsets) and not self._table.options.time_zone:
            others = "the other rows have" if with_offset else "training had"
            clock = f"training's clock, {column.clock}" if column.clock else "the same clock"
            yield (
                f"has no offset from UTC in {counted(bare, 'row')}, and {others} one. They are"
                f" taken to be on {clock}."
            )
        elif with_offset and column.clock is None and column.has_offsets is False:
            yield (
                "has offsets from UTC, and had none in training. Its hours are taken as written."
                " Train with `time_zone` to say which clock training's times were on."
            )
        elif with_offset and column.clock is None and column.has_offsets and self._all_in_utc:
            yield "is all in UTC, where training had each row's local time. The hours will differ."
        had_times = (column.timed_share or 0) > _MAX_MIDNIGHT_SHARE
        lost_times = self._at_midnight > max(_MAX_MIDNIGHT_SHARE * rows, 1)
        if times_matter and had_times and lost_times:
            yield (
                f"has no time of day in {self._at_midnight:,} of {rows:,} rows, and had one in"
                " training. They count as midnight, which changes their features."
            )

    def _written(self, chunk: Chunk) -> Moments:
        if (stored := chunk.stored_dates(self._place)) is not None:
            return Moments.of(stored)
        try:
            return self._resolved([chunk], self._format)[0]
        except OtherFormat as misfit:
            if self._rows:
                raise
            try:  # Whether there is only one reading depends on the whole column.
                _, self._format = self._resolved(self._table.chunks(), None)
            except InputError:
                raise misfit from None
            return self._resolved([chunk], self._format)[0]

    def _moments(self, chunk: Chunk) -> Moments:
        moments = self._written(chunk)
        if self._time_place is not None:
            cells = Distinct()
            cells.add_column(chunk, self._time_place)
            moments = moments.at(times_of(cells, partial(self._at, chunk.lines, self._time_place)))
        self._count(moments)
        return moments

    def _resolved(self, chunks: Iterable[Chunk], given: str | None) -> tuple[Moments, str]:
        from_1904 = self._table.declared.counts_from_1904
        dates, lines = Dates(given, optional=self._optional, from_1904=from_1904), []
        for chunk in chunks:
            dates.add(chunk, self._place)
            lines.append(chunk.lines)
        missing = missing_words(self._table.options.missing, among_numbers=True)
        return dates.resolve(missing, lambda row: self._at(np.concatenate(lines), self._place, row))

    def _at(self, lines: Sequence[int] | np.ndarray, place: int, row: int) -> str:
        return self._table.at(int(lines[row]), self._table.names[place])

    def _count(self, moments: Moments) -> None:
        self._rows += int((~np.isnat(moments.written)).sum())
        self._without_offset += moments.without_offset
        self._at_midnight += int((time_of_day(moments.written).view(np.int64) == 0).sum())
        if moments.offsets is not None:
            self._all_in_utc &= not moments.offsets[~np.isnat(moments.offsets)].any()
