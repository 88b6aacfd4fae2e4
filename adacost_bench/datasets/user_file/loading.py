"""Reads a user's file into a data set, with the schema that a model keeps."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import labels, repeats
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.datasets.user_file.roles import ColumnRoles
from adacost_bench.datasets.user_file.summary import log_summary
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.columns import TypedColumns
from adacost_bench.tables.dates import learn_date_column, stray_dates
from adacost_bench.tables.schema import DateColumn, LabelColumn, NumberColumn, Schema, TextColumn

logger = logging.getLogger(__name__)


def load_dataset(
    keys: FileKeys, cost_texts: Sequence[str], regression: bool, needs_amount: bool
) -> Dataset:
    if regression and keys.negatives_kept:
        fix = "Give a `weight` column instead."
        raise InputError("`negatives_kept` needs a target with two classes.", fix, keys.file.name)
    expected = [name for name in (keys.target, keys.amount, keys.date) if name]
    tables = [TableFile(path, keys, expected) for path in (keys.file, keys.test_file) if path]
    roles = ColumnRoles(keys, tables[0], cost_texts, needs_amount)
    dataset = _Loader(keys, roles, TypedColumns(tables, roles.kinds(regression))).dataset(
        regression
    )
    if keys.group_repeats:
        dataset = replace(dataset, groups=repeats.groups_with_repeats(dataset))
    log_summary(dataset)
    # With history, splits follow the dates, and copies share their date.
    if keys.group_repeats is None and not keys.history:
        repeats.warn_of_repeats(dataset, dataset.name)
    return dataset


class _Loader:
    def __init__(self, keys: FileKeys, roles: ColumnRoles, columns: TypedColumns) -> None:
        self.keys, self.roles, self.columns = keys, roles, columns

    def dataset(self, regression: bool) -> Dataset:
        keys, roles, columns = self.keys, self.roles, self.columns
        X = self._features()
        costs = {
            asked: self._required(name, "amount" if name == roles.amount else "cost")
            if name in roles.read_by_costs
            else columns.numbers(name)
            for asked, name in roles.costs.items()
        }
        date, dates, instants = self._dates(roles.date) if roles.date else (None, None, None)
        y, labelled, target = self._quantities(dates) if regression else self._classes(dates)
        entities = {asked: self._ids(name) for asked, name in roles.entities.items()}
        return Dataset(
            name=keys.label,
            X=X,
            y=y,
            cost_columns=pd.DataFrame(costs, X.index, copy=False),
            amount=roles.amount,
            dates=dates,
            instants=instants,
            groups=self._groups(roles.group) if roles.group else None,
            weights=self._weights(y, labelled),
            labelled=None if labelled.all() else labelled,
            label_delay=keys.label_delay.delta if keys.label_delay else None,
            is_test=np.arange(len(columns)) >= columns.starts[1] if keys.test_file else None,
            entities=pd.DataFrame(entities) if entities else None,
            schema=self._schema(X, target, date),
        )

    def _schema(
        self, X: pd.DataFrame, target: LabelColumn | NumberColumn, date: DateColumn | None
    ) -> Schema:
        keys, roles, learnt = self.keys, self.roles, self.columns.learnt
        return Schema(
            features=tuple(
                learnt(name)
                if X[name].dtype == np.float64
                else TextColumn(name, keep_case=name in roles.keep_case)
                for name in X
            ),
            costs=tuple(replace(learnt(name), name=asked) for asked, name in roles.costs.items()),
            amount=roles.amount,
            date=date,
            entities=tuple(TextColumn(asked, keep_case=True) for asked in roles.entities),
            target=target,
            weight=learnt(roles.weight) if roles.weight else None,
            negatives_kept=keys.negatives_kept,
            label_delay_seconds=keys.label_delay.seconds if keys.label_delay else None,
        ).with_options(keys)

    def _features(self) -> pd.DataFrame:
        roles, columns = self.roles, self.columns
        for name in columns.date_like:
            logger.warning(
                "Column '%s' holds dates or times, and is left out. Name it under `%s`, `drop` or"
                " `categorical`, or turn it into plain numbers.",
                *(name, "time_of_day" if name in columns.time_like else "date"),
            )
        values = {
            name: columns.values(name, keep_case=name in roles.keep_case)
            for name in roles.features
            if name not in columns.date_like
        }
        if not values and not roles.entities:
            fix = "Keep a column besides the target, the date and the costs: check `drop`."
            raise InputError("No column is left to learn from.", fix, self.keys.file.name)
        return pd.DataFrame(values, pd.RangeIndex(len(columns)), copy=False)

    def _dates(self, name: str) -> tuple[DateColumn, np.ndarray, np.ndarray | None]:
        moments, date_format = self.columns.dates(name)
        if self.roles.time:
            moments = moments.at(self.columns.times(self.roles.time))
        column = learn_date_column(name, moments, date_format, self.keys.time_zone)
        dates, instants = moments.on(column.clock)
        if column.has_offsets and moments.without_offset and not self.keys.time_zone:
            logger.warning(
                "Column '%s' has no offset from UTC in %s of its rows, which are taken to be on the"
                " clock of the others. Set `time_zone` to say which clock they are on.",
                *(name, f"{moments.without_offset:,}"),
            )
        if len(strays := stray_dates(dates)):
            logger.warning(
                "%s: the date, %s, lies far from all the rest%s. Correct it if it is a typo or"
                " stands for no date, since splits in time go by the first and last dates.",
                self.columns.at(strays[0], name),
                *(dates[strays[0]].astype("datetime64[D]"), _and_others(strays)),
            )
        return column, dates, instants

    def _quantities(self, dates: np.ndarray | None) -> tuple[Floats, BoolArray, NumberColumn]:
        y = self.columns.numbers(self.roles.target)
        labelled = self._labelled(np.isnan(y), dates)
        return np.nan_to_num(y), labelled, self.columns.learnt(self.roles.target)

    def _classes(self, dates: np.ndarray | None) -> tuple[BoolArray, BoolArray, LabelColumn]:
        name, keep_case = self.roles.target, self.roles.target in self.roles.keep_case
        target = self.columns.categories(name, keep_case=keep_case, labels=self.keys.positive)
        labelled = self._labelled(target.isna(), dates)
        classes = labels.classes_of(target, name, self.columns, self.keys, keep_case)
        y = np.asarray(target.isin(classes.positive))
        if not (self.keys.positive or self.keys.negatives_kept or self.keys.weight):
            labels.warn_of_majority(name, y[labelled].mean(), classes.positive, classes.negative)
        return y, labelled, classes

    def _labelled(self, missing: BoolArray, dates: np.ndarray | None) -> BoolArray:
        name, delay = self.roles.target, self.keys.label_delay
        if delay is None or dates is None or missing.all():
            late = " If labels come in late, set `label_delay`." if self.keys.date else ""
            advice = f" If a blank means a negative, fill it in.{'' if delay else late}"
            self._refuse(name, missing, "The target is missing", advice)
        elif len(overdue := np.flatnonzero(missing & (dates + delay.delta < dates.max()))):
            logger.warning(
                "%s: the target is missing%s, though `label_delay` (%s) has passed. Such rows are"
                " neither trained on nor tested. If a blank means a negative, fill it in.",
                *(self.columns.at(overdue[0], name), _and_others(overdue), delay),
            )
        return ~missing

    def _ids(self, name: str) -> pd.Categorical:
        ids = self.columns.ids(name)
        rounded = ids.categories[ids.categories.str.fullmatch(r"\d[.,]\d{1,6}E\+\d\d")]
        if len(rounded):
            logger.warning(
                "%s: the id '%s' has been rounded by a spreadsheet, so different ids may now be the"
                " same. Export the column as text.",
                *(self.columns.at(int(np.argmax(ids == rounded[0])), name), rounded[0]),
            )
        return ids

    def _groups(self, name: str) -> Indices:
        codes = self._ids(name).codes.astype(np.intp)
        if len(blank := np.flatnonzero(codes < 0)):
            logger.warning(
                "%s: the group is missing%s. Each such row is a group of its own.",
                *(self.columns.at(blank[0], name), _and_others(blank)),
            )
            codes[blank] = codes.max() + 1 + np.arange(len(blank))
        return codes

    def _weights(self, y: np.ndarray, labelled: BoolArray) -> Floats | None:
        if self.keys.negatives_kept:
            # A row with no label yet cannot have been left out for being a negative.
            return np.where(y | ~labelled, 1.0, 1 / self.keys.negatives_kept)
        if not self.roles.weight:
            return None
        weights = self._required(self.roles.weight, "weight")
        self._refuse(self.roles.weight, weights <= 0, "The weight is 0 or negative")
        return weights

    def _required(self, name: str, role: str) -> Floats:
        numbers = self.columns.numbers(name)
        self._refuse(name, np.isnan(numbers), f"The {role} is missing")
        return numbers

    def _refuse(self, name: str, bad: BoolArray, problem: str, advice: str = "") -> None:
        if len(rows := np.flatnonzero(bad)):
            if rows[0] + 1 in (*self.columns.starts, len(self.columns)):
                advice += " If this last row holds totals, set `totals_row: true`."
            fix = f"Correct or remove such rows.{advice}"
            raise InputError(f"{problem}{_and_others(rows)}.", fix, self.columns.at(rows[0], name))


def _and_others(rows: Indices) -> str:
    return f", here and in {len(rows) - 1:,} more of the rows" if len(rows) > 1 else ""
