"""Fills in the keys that a file's entry lacks, as far as its values and names can."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.config.init import ids
from adacost_bench.config.init.backtest import fitting_backtest
from adacost_bench.config.init.candidates import Evidence
from adacost_bench.config.init.dates import DAY, comes_later, guess_date, pending_delay, usual_lag
from adacost_bench.config.init.guesses import Guesses, could_also_be
from adacost_bench.config.init.money import guess_amount, guess_cost_columns
from adacost_bench.config.init.positive import guess_positive
from adacost_bench.config.init.related import guess_related
from adacost_bench.config.init.survey import Survey, are_dates, survey
from adacost_bench.datasets import leakage_checks
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file.roles import ColumnRoles, target_of
from adacost_bench.datasets.user_file.summary import dates_as_numbers
from adacost_bench.tables.labels import matching
from adacost_bench.tables.number_text import is_number
from adacost_bench.tables.schema import Schema

logger = logging.getLogger(__name__)

_MAX_CLASSES = 10  # A target with more numbers than this is a quantity.
_MIN_ROWS_AN_ID = 10  # With fewer, a model cannot learn the ids by heart from their numbers.
_SHORT_LOG = 60 * DAY
_A_DATE = "dates or times, which are features only by way of `derive`."


def guess(
    guesses: Guesses, related: Sequence[Path], first_test: date | None, in_time: bool
) -> tuple[Survey, Dataset, Evidence]:
    """The table's rows, and what is left in them to learn from."""
    found = survey(guesses, lambda table: ColumnRoles(guesses.source, table).kinds(False))
    y, labelled = _guess_target(guesses, found)
    dates = guess_date(guesses, found)
    _drop_leaks(guesses, found, y, labelled, dates)
    _drop_dates(guesses, found, dates)
    taken = (guesses.source.date, *guesses.drops)
    features = {name: column for name, column in found.values.items() if name not in taken}
    if not guesses.regression:
        guess_cost_columns(guesses, features)
        if not guesses.cost_columns:
            guess_amount(guesses, features, y)
    amount = guesses.source.amount
    nothing = pd.DataFrame(index=pd.RangeIndex(len(y)))
    log = Dataset(
        name="",
        X=nothing,
        y=y,
        cost_columns=nothing.assign(**{amount: features[amount]}) if amount else nothing,
        amount=amount,
        dates=dates,
        labelled=labelled,
        schema=Schema(()),
    )
    tables = [guess_related(path, guesses, found, log) for path in related]
    if dates is not None and in_time:
        log = _guess_backtest(guesses, log, first_test)
    taken = (*guesses.cost_columns.values(), *guesses.drops)
    features = {name: column for name, column in features.items() if name not in taken}
    if not guesses.rolling and (party := ids.repeating_party(features)):
        guesses.set("group", party, "an id with several rows, which then stay in one fold.")
    repeating, doubtful = _drop_ids(guesses, features, dates)
    taken = (guesses.source.group, *guesses.drops)
    evidence = Evidence(
        features={name: column for name, column in features.items() if name not in taken},
        ids=repeating,
        doubtful=doubtful,
        other_dates={
            name: column
            for name, column in found.dates.items()
            if guesses.drops.get(name) == _A_DATE and column.notna().any()
        },
        related=tables,
        date=guesses.source.date,
        dates=dates,
        amount=amount,
        taken_names=found.table.names,
    )
    return found, log, evidence


def _guess_target(guesses: Guesses, found: Survey) -> tuple[np.ndarray, BoolArray]:
    """The target, and which rows have one."""
    name, given = target_of(guesses.source, found.table), guesses.source.positive
    if not guesses.source.target and name != (last := found.table.names[-1]):
        guesses.set("target", name, f"the file's class attribute.{could_also_be([last])}")
    target = found.values.pop(name).array
    labels = list(target.categories)
    is_quantity = len(labels) > _MAX_CLASSES and np.mean(list(map(is_number, labels[:999]))) > 0.8
    if is_quantity and not given and name not in found.table.declared.categories:
        guesses.regression = True
        y = found.read(found.inference.number(name)).to_numpy()
        return y, ~np.isnan(y)
    if not given and len(labels) > 1:
        guess_positive(guesses, target, name, found.table.at(0, name))
    guesses.classes = target.value_counts().sort_values(ascending=False, kind="stable").to_dict()
    positives = [label for wanted in guesses.source.positive for label in matching(wanted, labels)]
    return np.asarray(target.isin(positives)), ~target.isna()


def _drop_leaks(
    guesses: Guesses, found: Survey, y: np.ndarray, labelled: BoolArray, dates: np.ndarray | None
) -> None:
    columns = found.values | found.dates
    columns.pop(guesses.source.date or "", None)
    reasons = {}
    for name, column in columns.items():
        is_date = name in found.dates
        is_later = (
            is_date
            and dates is not None
            and any(
                comes_later(column.to_numpy()[rows], dates[rows])
                for rows in ((y, ~y) if y.dtype == bool else (labelled,))
            )
        )
        check = leakage_checks.blank_for_a_class if is_date else leakage_checks.gives_away
        if why := check(column[labelled], y[labelled]):
            reasons[name] = f"it gives the target away, since {why}."
            lag = usual_lag(column.to_numpy(), dates) if is_later and dates is not None else None
            if lag and not guesses.source.label_delay:
                why = f"nine in ten dates of '{name}' follow their row within this time."
                guesses.set("label_delay", lag, why)
        elif is_later:
            reasons[name] = (
                "it is later than the row's own date, so it may give the target away. If it is"
                " known in advance, use it under `derive`."
            )
    # Something must be left to learn from. Loading still warns of these columns.
    if reasons.keys() < columns.keys():
        for name, why in reasons.items():
            guesses.drop(name, why)


def _drop_dates(guesses: Guesses, found: Survey, dates: np.ndarray | None) -> None:
    source = guesses.source
    for name, error in found.unreadable.items():
        if name not in guesses.drops:
            could_be_date = are_dates(found, name) and not source.date
            guesses.set_aside(name, error, " Then name it under `date`." * could_be_date)
    only_dates = (name for name in found.dates if name not in found.values)
    for name in (*only_dates, *found.inference.time_like):
        if name not in (source.date, source.time_of_day):
            guesses.drop(name, _A_DATE)
    for name, column in found.values.items():
        if name in (source.date, *guesses.drops) or not (why := dates_as_numbers(name, column)):
            continue
        if dates is None or not leakage_checks.in_step(column, dates.astype(np.int64)):
            logger.warning("Column '%s' %s", name, why)
            guesses.drop(name, f"it {why}")


def _guess_backtest(guesses: Guesses, log: Dataset, first_test: date | None) -> Dataset:
    """Gives the log with the label delay that the backtest assumes."""
    assert log.dates is not None
    assert log.labelled is not None
    if not guesses.source.label_delay and (pending := pending_delay(log.dates, log.labelled)):
        why = "the latest rows have no label yet. Put in how long yours take to come in."
        guesses.set("label_delay", pending, why)
    usual = ["7d", "1d", "0d"] if np.ptp(log.dates) >= _SHORT_LOG else ["1d", "0d"]
    for delay in [guesses.source.label_delay] if guesses.source.label_delay else usual:
        delayed = replace(log, label_delay=Duration(delay).delta)
        if backtest := fitting_backtest(delayed, first_test):
            guesses.rolling, guesses.assumed_delay = backtest, Duration(delay)
            return delayed
    if first_test:
        fix = "Give a date that has enough rows of each class before it, and some after it."
        raise InputError(f"No test period can start on {first_test}.", fix)
    return log


def _drop_ids(
    guesses: Guesses, features: dict[str, pd.Series], dates: np.ndarray | None
) -> tuple[dict[str, pd.Series], dict[str, pd.Series]]:
    """Gives those of the dropped columns that a candidate may bring back.

    They are the ids that repeat over time, and the numbers that may only stand for one.
    """
    source = guesses.source
    free = {name: features[name] for name in features if name not in (source.amount, source.group)}
    reasons, repeating, doubtful = {}, {}, {}
    for name, column in free.items():
        if dates is not None and leakage_checks.in_step(column, dates.astype(np.int64)):
            reasons[name] = "it grows with the date, so its values never recur."
        elif why := leakage_checks.looks_like_id(name, column):
            reasons[name] = f"an id, since {why}."
        # Text of which nearly every row has its own value is an id too, whatever its name.
        is_id = ids.holds_ids(name, column) or (name in reasons and column.dtype == "category")
        if (
            is_id
            and guesses.can_have_history
            and dates is not None
            and ids.comes_back(column, dates)
        ):
            repeating[name] = column
            reasons[name] = "an id, which is a feature only by way of `history`."
    # A customer or the like goes first, and then the ids that the most rows share.
    order = sorted(repeating, key=lambda name: (not ids.is_party(name), -_shared(free[name])))
    entities = {name: features[name] for name in ([source.group] if source.group else order)}
    for entity, entity_ids in list(entities.items()):
        has_many_rows = entity_ids.count() >= _MIN_ROWS_AN_ID * entity_ids.nunique()
        for name, column in free.items() if entity in entities else ():
            is_number = column.dtype != "category" and name not in entities
            if name == entity or (is_number and not (has_many_rows and guesses.can_have_history)):
                continue
            # A card has one customer, who is still an entity of their own.
            if ids.stands_for(column, entity_ids) and (
                name not in entities or ids.stands_for(entity_ids, column, max_sharing=1.02)
            ):
                if is_number and name not in reasons:
                    doubtful[name] = column
                reasons[name] = f"it only stands for '{entity}', each of which has one value."
                entities.pop(name, None)
    # Something must be left to learn from. Loading still warns of these columns.
    if len(reasons) < len(free) or source.amount or repeating:
        for name, why in reasons.items():
            guesses.drop(name, why)
    return {name: repeating[name] for name in order if name in entities}, doubtful


def _shared(column: pd.Series) -> int:
    return int(column.count() - column.nunique())
