"""History features at prediction, from a table and from earlier rows that come in chunks."""

from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.features.coverage import coverage_warnings
from adacost_bench.features.history import History
from adacost_bench.features.log import Log

# A batch may need all of the log sorted, so there are few of them.
_LEAST_BATCH_ROWS = 200_000
_MOST_BATCHES = 10
_NO_DATE = np.datetime64("NaT", "us")


class Past:
    """Add every chunk of earlier rows, in any order, and then ask for features and warnings.

    Only the rows within the windows' reach of one of the table's rows are kept.
    """

    def __init__(self, history: History, table: Log) -> None:
        self._history, self._table = history, table
        self._dates = np.append(np.unique(table.dates), _NO_DATE)  # Ascending, missing ones last.
        self._earliest = self._dates[0]
        self._kept = [table.take(np.empty(0, np.intp))]
        self._batch, self._batch_rows = history.features(table, slice(0)), range(0)

    def add(self, chunk: Log) -> None:
        self._earliest = np.fmin.reduce(chunk.dates, initial=self._earliest)
        next_in_table = self._dates[np.searchsorted(self._dates, chunk.dates)]
        in_reach = next_in_table - chunk.dates <= self._history.reach
        if in_reach.any():
            self._kept.append(chunk.take(np.flatnonzero(in_reach)))

    def features(self, start: int = 0, stop: int | None = None) -> pd.DataFrame:
        """For these rows of the table. Asking in the table's order is quickest."""
        rows = range(len(self._table))[start:stop]
        if rows.start < self._batch_rows.start or rows.stop > self._batch_rows.stop:
            size = max(len(rows), _LEAST_BATCH_ROWS, len(self._table) // _MOST_BATCHES)
            batch = range(len(self._table))[rows.start : rows.start + size]
            self._batch = self._history.features(self._log, slice(batch.start, batch.stop))
            self._batch_rows = batch
        offset = rows.start - self._batch_rows.start
        return self._batch.iloc[offset : offset + len(rows)].reset_index(drop=True)

    def warnings(self) -> list[str]:
        return coverage_warnings(self._history, self._log, len(self._table), self._earliest)

    @cached_property
    def _log(self) -> Log:
        """The table's rows, and then the earlier rows that it does not repeat."""
        log, table_rows = Log.joined([self._table, *self._kept]), len(self._table)
        del self._kept
        originals, repeats = _rows_in_both(log, table_rows)
        unlabelled = ~log.labelled[originals]
        for labels in (log.positive, log.labelled):
            labels[originals[unlabelled]] = labels[repeats[unlabelled]]
        return log.take(np.delete(np.arange(len(log)), repeats))


def _rows_in_both(log: Log, table_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a table's row and a later row of the log with its date, ids and amount.

    The second copy in one pairs with the second in the other, so true duplicates all stay.
    """
    dates = pd.Series(log.dates)
    in_table = np.arange(len(log)) < table_rows
    rows = np.flatnonzero(dates.isin(dates[in_table]) & dates.isin(dates[~in_table]))
    # Copies pair in the order of their labels, and so never by their order in a file.
    rows = rows[np.lexsort([~log.positive[rows], ~log.labelled[rows]])]
    ids = (column.cat.codes.to_numpy() for _, column in log.entities.items())
    keys = pd.DataFrame(dict(enumerate(it[rows] for it in (log.dates, log.amounts, *ids))))
    content = keys.groupby(list(keys), dropna=False, sort=False).ngroup()
    copy = content.groupby([content, in_table[rows]], sort=False).cumcount()
    identity, own = (content * len(rows) + copy).to_numpy(), in_table[rows]
    _, first, second = np.intersect1d(identity[own], identity[~own], True, return_indices=True)
    return rows[own][first], rows[~own][second]
