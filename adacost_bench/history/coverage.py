"""Warnings that the rows at hand give other history features than training had."""

from collections.abc import Iterator

import numpy as np

from adacost_bench.base.durations import length_in_words, seconds_in
from adacost_bench.formatting.text import counted
from adacost_bench.history.log import Log
from adacost_bench.history.recipe import History
from adacost_bench.splits.timeline import in_words

_DAY = np.timedelta64(86_400, "s")
_MOST_UNLABELLED_SHARE = 0.1
_ROWS_TO_EXPECT_A_KNOWN_ID = 100


def coverage_warnings(
    history: History, log: Log, table_rows: int, earliest: np.datetime64
) -> list[str]:
    """The log has the table's rows first. `earliest` may be of a row that is out of reach."""
    warnings = []
    undated = np.isnat(log.dates[:table_rows])
    if undated.any():
        rows = counted(int(undated.sum()), "row")
        warnings.append(f"The date is missing in {rows}, and so are the history features.")
    if not undated.all():
        dates = log.dates[:table_rows][~undated]
        warnings += _too_little(history, log.dates[table_rows:], dates.min(), earliest)
        warnings += _missing_labels(history, log, dates.max())
        warnings += _unknown_ids(log, table_rows)
    return warnings


def _too_little(
    history: History, past: np.ndarray, start: np.datetime64, earliest: np.datetime64
) -> Iterator[str]:
    slack = min(_DAY, history.reach / 10)
    needed = start - history.reach
    if earliest > needed + slack:
        given = "there are no earlier rows"
        if earliest < start:
            given = f"the history starts only on {in_words(earliest)}"
        yield (
            f"The history features look back {length_in_words(seconds_in(history.reach))}, and "
            f"{given}. Scores before {in_words(earliest + history.reach)} are unreliable. "
            f"Give the rows from {in_words(needed)} on as history."
        )
    before = np.sort(past[past < start])
    # A log that is quiet at night or at weekends may pause for as long before the table.
    least_pause = min(_DAY, np.timedelta64(history.windows[0], "s")) / 2
    usual_pause = np.append(np.diff(before), least_pause).max()
    if earliest < start and (not before.size or start - before[-1] > 1.5 * usual_pause):
        ends = f"on {in_words(before[-1])}" if before.size else f"before {in_words(needed)}"
        yield (
            f"The history ends {ends}, well before the table starts on {in_words(start)}. "
            "Scores are unreliable. Add the rows in between to the history."
        )


def _missing_labels(history: History, log: Log, end: np.datetime64) -> Iterator[str]:
    if (delay := history.label_delay_seconds) is None:
        return
    due = log.labelled[log.dates < end - np.timedelta64(delay, "s")]
    if (missing := int((~due).sum())) > _MOST_UNLABELLED_SHARE * len(due):
        yield (
            f"The label is missing in {missing:,} of the {counted(len(due), 'row')} that are older "
            f"than the label delay of {length_in_words(delay)}. The history features use those "
            "labels, so give the target column wherever it is known."
        )


def _unknown_ids(log: Log, table_rows: int) -> Iterator[str]:
    if min(table_rows, len(log) - table_rows) < _ROWS_TO_EXPECT_A_KNOWN_ID:
        return
    for entity, ids in log.entities.items():
        if not ids[:table_rows].dropna().isin(ids[table_rows:].unique()).any():
            yield (
                f"No id in the table's column '{entity}' is in the history. "
                "Check that both write their ids in the same way."
            )
