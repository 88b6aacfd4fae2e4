"""Fills in the keys that a file's entry lacks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.durations import Duration
from adacost_bench.config.init import entities
from adacost_bench.config.init.dates import guess_date, pending_delay
from adacost_bench.config.init.guesses import Guesses, could_also_be
from adacost_bench.config.init.money import guess_amount, guess_cost_columns
from adacost_bench.config.init.positive import guess_positive
from adacost_bench.config.init.survey import Survey, survey
from adacost_bench.datasets import leakage_checks
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.feature_options import HistoryOptions
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.datasets.user_file.summary import dates_as_numbers
from adacost_bench.tables.labels import matching
from adacost_bench.tables.number_text import is_number

logger = logging.getLogger(__name__)

_MOST_CLASSES = 10  # A target with more numbers than this is a quantity.
_USUAL_DELAYS = (Duration("7d"), Duration("1d"))  # The second is for a short log.


def guess(source: FileSource) -> Guesses:
    guesses = Guesses(source)
    with _quiet("tables", "splits", "datasets.user_file.roles"):
        found = survey(guesses)
        y, labelled = _guess_target(guesses, found)
        dates = guess_date(guesses, found)
        features = {name: c for name, c in found.features.items() if name != guesses.source.date}
        if not guesses.regression:
            guess_cost_columns(guesses, features)
            if not guesses.cost_columns:
                guess_amount(guesses, features)
        if dates is not None:
            _guess_history(guesses, features, y, dates, labelled)
        elif party := entities.repeating_party(features):
            guesses.set("group", party, "an id with several rows, which then stay in one fold.")
    _guess_drops(guesses, features, y, dates, labelled)
    return guesses


def _guess_target(guesses: Guesses, found: Survey) -> tuple[np.ndarray, BoolArray]:
    """The target, and which rows have one."""
    name, given = found.target, guesses.source.positive
    if not guesses.source.target and name != (last := found.table.names[-1]):
        guesses.set("target", name, f"the file's class attribute.{could_also_be([last])}")
    target = found.read(found.columns.text(name, labels=given)).array
    labels = list(target.categories)
    is_quantity = len(labels) > _MOST_CLASSES and np.mean(list(map(is_number, labels[:999]))) > 0.8
    if is_quantity and not given and name not in found.table.declared.categories:
        guesses.regression = True
        y = found.read(found.columns.number(name)).to_numpy()
        return y, ~np.isnan(y)
    if not given and len(labels) > 1:
        guess_positive(guesses, target, name, found.table.at(0, name))
    positives = [label for wanted in guesses.source.positive for label in matching(wanted, labels)]
    return np.asarray(target.isin(positives)), ~target.isna()


def _guess_history(
    guesses: Guesses,
    features: dict[str, pd.Series],
    y: np.ndarray,
    dates: np.ndarray,
    labelled: BoolArray,
) -> None:
    """History needs a backtest in time, so it is proposed only with one that fits."""
    if pending := pending_delay(dates, labelled):
        why = "the latest rows have no label yet. Put in how long yours take to come in."
        guesses.set("label_delay", pending, why)
    others = {name: column for name, column in features.items() if name != guesses.source.amount}
    ids = entities.repeating_ids(others, dates)
    if guesses.regression or not (ids or pending):
        return
    nothing = pd.DataFrame(index=pd.RangeIndex(len(y)))
    rows = Dataset(name="", X=nothing, y=y, cost_columns=nothing, dates=dates, labelled=labelled)
    for delay in (pending,) if pending else _USUAL_DELAYS:
        if backtest := entities.fitting_backtest(replace(rows, label_delay=delay.delta), bool(ids)):
            guesses.rolling = backtest
            if not pending:
                why = "how long a label takes to come in. Too short a delay inflates the savings."
                guesses.set("label_delay", delay, why)
            if ids:
                why = "ids that repeat over time. Each one's past becomes features."
                guesses.set("history", HistoryOptions(entities=tuple(ids)), why)
            return


def _guess_drops(
    guesses: Guesses,
    features: dict[str, pd.Series],
    y: np.ndarray,
    dates: np.ndarray | None,
    labelled: BoolArray,
) -> None:
    source = guesses.source
    taken = {source.amount, source.group, *source.entities, *guesses.cost_columns.values()}
    free = [name for name in features if name not in taken and name not in guesses.drops]
    reasons = {}
    for name in free:
        column = features[name]
        if why := dates_as_numbers(name, column):
            logger.warning("Column '%s' %s", name, why)
            reasons[name] = f"it {why}"
        elif why := leakage_checks.looks_like_id(name, column):
            reasons[name] = f"an id, since {why}."
        elif dates is not None and leakage_checks.in_step(column, dates.astype(np.int64)):
            reasons[name] = "it grows with the date, so its values never recur."
        elif why := leakage_checks.gives_away(column[labelled], y[labelled]):
            reasons[name] = f"it gives the target away, since {why}."
    # Something must be left to learn from. Loading still warns of these columns.
    if len(reasons) < len(free) or source.amount or source.history:
        for name, why in reasons.items():
            guesses.drop(name, why)


@contextmanager
def _quiet(*modules: str) -> Iterator[None]:
    """Their notes come once, when the finished entry is loaded."""
    levels = {(log := logging.getLogger(f"adacost_bench.{name}")): log.level for name in modules}
    for log in levels:
        log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
