"""Warnings that the rows at hand give other history features than training had."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.durations import length_in_words, seconds_in
from adacost_bench.features.history import History
from adacost_bench.features.log import Log
from adacost_bench.formatting.text import counted
from adacost_bench.splits.timeline import in_words

_DAY = np.timedelta64(86_400, "s")
_MOST_UNLABELLED_SHARE = 0.1
_ROWS_TO_EXPECT_A_KNOWN_ID = 100
_ROWS_TO_COMPARE_AMOUNTS = 30
_UNIT_FACTOR = 30  # Cents are 100 times as large, and no ordinary day comes near that.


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
        warnings += _other_unit(log.amounts, table_rows)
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
            f"The label is missing in {missing:,} of the {counted(len(due), 'row')} older "
            f"than the label delay of {length_in_words(delay)}. The history features use those "
            "labels, so give the target column wherever it is known."
        )


def _unknown_ids(log: Log, table_rows: int) -> Iterator[str]:
    many_rows = min(table_rows, len(log) - table_rows) >= _ROWS_TO_EXPECT_A_KNOWN_ID
    for entity, ids in log.entities.items():
        own, past = (pd.Index(it.dropna().unique()) for it in (ids[:table_rows], ids[table_rows:]))
        if not own.isin(past).any() and (many_rows or _loosely(own).isin(_loosely(past)).any()):
            yield (
                f"No id in the table's column '{entity}' is in the history. "
                "Check that both write their ids in the same way, with any leading zeros."
            )


def _loosely(ids: pd.Index) -> pd.Index:
    """Without the letter case and leading zeros, which spreadsheets and `read_csv` change."""
    return ids.astype(str).str.lower().str.lstrip("0")


def _other_unit(amounts: Floats, table_rows: int) -> Iterator[str]:
    own, past = (part[part > 0] for part in np.split(amounts, [table_rows]))
    if min(len(own), len(past)) >= _ROWS_TO_COMPARE_AMOUNTS:
        now, then = np.median(own), np.median(past)
        if not 1 / _UNIT_FACTOR < now / then < _UNIT_FACTOR:
            yield (
                f"The median amount is {now:,.6g} in the table and {then:,.6g} in the history. "
                "Check that both use the same unit."
            )
