"""A data set from a user's own file."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationInfo, field_validator

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.datasets import leakage_checks
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.columns import Columns, Kind
from adacost_bench.tables.labels import matching, obvious_positives
from adacost_bench.tables.options import ReadOptions, Text, Texts
from adacost_bench.tables.text import quoted, tidy

logger = logging.getLogger(__name__)


def table_stem(path: Path) -> str:
    """The file's name without .csv, .csv.gz or the like."""
    return Path(re.sub(r"(?i)(?<=.)\.gz$", "", path.name)).stem


class FileSource(ReadOptions):
    """A config's entry for a file: where it is, how it is written, and what its columns are."""

    file: Path
    target: Text
    name: Text | None = None
    positive: Texts = ()
    amount: Text | None = None
    date: Text | None = None
    drop: Texts = ()
    categorical: Texts = ()
    numeric: Texts = ()
    keep_case: Texts = ()  # Columns in which "a" and "A" are different categories.
    test_file: Path | None = None

    @field_validator("file", "test_file")
    @classmethod
    def _beside_the_config(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path is None:
            return None
        try:
            path = path.expanduser()
        except RuntimeError:  # No such user, so the ~ is part of the file's name.
            logger.debug("%s names no home folder.", path)
        return Path((info.context or {}).get("folder", ""), path)

    @property
    def label(self) -> str:
        return self.name or table_stem(self.file)

    @property
    def read_options(self) -> ReadOptions:
        """What a model file keeps, for reading further files of this kind."""
        return ReadOptions(**self.model_dump(include=set(ReadOptions.model_fields)))

    def load(self, cost_columns: Sequence[str] = (), regression: bool = False) -> Dataset:
        """Read the file, and log what was read. `cost_columns` are those of a `matrix` model."""
        expected = [name for name in (self.target, self.amount, self.date) if name]
        tables = [TableFile(path, self, expected) for path in (self.file, self.test_file) if path]
        roles = _Roles(self, tables[0], cost_columns)
        columns = Columns(tables, roles.kinds(regression))
        X = _features(columns, roles)
        costs = {
            asked: _required(columns, name, "amount" if name == roles.amount else "cost")
            for asked, name in roles.costs.items()
        }
        if regression:
            y = _required(columns, roles.target, "target")
        else:
            y = self._positives(columns, roles.target, roles.target in roles.keep_case)
        dataset = Dataset(
            name=self.label,
            X=X,
            y=y,
            cost_columns=pd.DataFrame(costs, X.index, copy=False),
            amount=roles.amount,
            dates=columns.dates(roles.date) if roles.date else None,
            is_test=np.arange(len(columns)) >= columns.starts[1] if self.test_file else None,
        )
        _describe(dataset)
        return dataset

    def _positives(self, columns: Columns, name: str, keep_case: bool) -> np.ndarray:
        target = columns.categories(name, keep_case=keep_case, labels=self.positive)
        _refuse_rows(columns, name, target.isna(), "The target is missing")
        labels, where = list(target.categories), f"{self.file.name}, column '{name}'"
        for wanted in self.positive:
            if not matching(wanted, labels):
                problem = f"`positive` names '{wanted}', and no row has that label."
                raise InputError(problem, suggest(wanted, labels), where)
        positives = [label for wanted in self.positive for label in matching(wanted, labels)]
        positives = positives or obvious_positives(labels)
        negatives = [label for label in labels if label not in positives]
        if len(labels) == 1 or not negatives:
            fix = "A model needs rows of both classes: check `target` and `positive`."
            raise InputError(f"Every row is of one class: {quoted(labels)}.", fix, where)
        if not positives:
            raise InputError(
                f"It is not plain which label is the positive one: {quoted(labels)}.",
                "Set `positive` to the label that should be flagged. To predict a number, use"
                " `cost: {model: squared-error}`.",
                where,
            )
        logger.log(
            logging.WARNING if len(negatives) > 1 else logging.INFO,
            "%s: positive is %s; negative is %s.",
            *(where, quoted(positives), quoted(negatives, 20)),
        )
        return np.asarray(target.isin(positives))


class _Roles:
    """The config's column names in the file's own spelling, checked against one another."""

    def __init__(self, source: FileSource, table: TableFile, cost_columns: Sequence[str]) -> None:
        self.table = table
        self._key_of: dict[str, str] = {}
        self.target = self._claim(source.target, "target")
        self.date = self._claim(source.date, "date") if source.date else None
        self.amount = self._claim(source.amount, "amount") if source.amount else None
        self.costs = {self.amount: self.amount} if self.amount else {}
        self.costs |= {asked: self._claim(asked, "cost", "amount") for asked in cost_columns}
        self.categorical = [
            self._claim(name, "categorical", "target") for name in source.categorical
        ]
        self.numeric = [self._claim(name, "numeric", "amount", "cost") for name in source.numeric]
        self.keep_case = [table.names[table.find(name, "keep_case")] for name in source.keep_case]
        # A name that several columns share drops them all.
        dropped = {
            at for name in source.drop for at in table.matches(name) or [table.find(name, "drop")]
        }
        others = {self.target, self.date, *self.costs.values()} - {self.amount}
        self.features = [
            name for at, name in enumerate(table.names) if at not in dropped and name not in others
        ]
        self.unnamed = [
            n for n, cell in zip(table.names, table.header, strict=True) if not tidy(cell)
        ]

    def kinds(self, regression: bool) -> dict[str, Kind]:
        kinds = dict.fromkeys(self.features, Kind.GUESS)
        kinds |= {name: Kind.TEXT for name in self.categorical if name in kinds}
        kinds |= {name: Kind.NUMBER for name in self.numeric if name in kinds}
        for name in self.unnamed:
            if kinds.get(name) is Kind.GUESS:
                del kinds[name]
                logger.info("%s: %s has no name, and is left out.", self.table.path.name, name)
        kinds |= dict.fromkeys(self.costs.values(), Kind.NUMBER)
        kinds[self.target] = Kind.NUMBER if regression else Kind.TEXT
        self.features = [name for name in self.features if name in kinds]
        return kinds | ({self.date: Kind.DATE} if self.date else {})

    def _claim(self, given: str, key: str, *shared_with: str) -> str:
        name = self.table.names[self.table.find(given, key)]
        if (holder := self._key_of.setdefault(name, key)) not in (key, *shared_with):
            problem = f"`{holder}` and `{key}` both name the column '{name}'."
            raise InputError(problem, "Take it out of one of them.", self.table.path.name)
        return name


def _features(columns: Columns, roles: _Roles) -> pd.DataFrame:
    for name in columns.date_like:
        logger.warning(
            "Column '%s' holds dates or times, and is left out. Name it under `date`, `drop` or"
            " `categorical`.",
            name,
        )
    values = {
        name: columns.values(name, keep_case=name in roles.keep_case)
        for name in roles.features
        if name not in columns.date_like
    }
    if not values:
        fix = "Keep a column besides the target, the date and the costs: check `drop`."
        raise InputError("No column is left to learn from.", fix, roles.table.path.name)
    return pd.DataFrame(values, copy=False)


def _required(columns: Columns, name: str, role: str) -> np.ndarray:
    numbers = columns.numbers(name)
    _refuse_rows(columns, name, np.isnan(numbers), f"The {role} is missing")
    if role == "amount":
        _refuse_rows(columns, name, numbers < 0, "The amount is negative")
    return numbers


def _refuse_rows(columns: Columns, name: str, bad: np.ndarray, problem: str) -> None:
    rows = np.flatnonzero(bad)
    if len(rows):
        more = f", here and in {len(rows) - 1:,} more of the rows" if len(rows) > 1 else ""
        fix = "Mend or remove such rows."
        if rows[0] + 1 in (*columns.starts, len(columns)):
            fix += " If this last row holds totals, set `totals_row: true`."
        raise InputError(f"{problem}{more}.", fix, columns.at(rows[0], name))


def _describe(dataset: Dataset) -> None:
    X, y = dataset.X, dataset.y
    facts = [f"{len(y):,} rows"]
    if dataset.is_test is not None:
        facts.append(f"{dataset.is_test.sum():,} of them from the test file")
    if y.dtype == bool:
        facts.append(f"{y.sum():,} positive ({y.mean():.2%})")
    if dataset.dates is not None:
        months = np.unique(dataset.dates.astype("datetime64[M]"))
        facts.append(f"{len(months)} month{'s' * (len(months) > 1)} ({months[0]} to {months[-1]})")
    logger.info("%s: %s.", dataset.name, ", ".join(facts))
    numbers = [name for name in X if X[name].dtype == np.float64]
    categories = [name for name in X if X[name].dtype != np.float64]
    for kind, names in (("numbers", numbers), ("categories", categories)):
        if names:
            logger.info("%s: columns of %s: %s.", dataset.name, kind, quoted(names, 40))
    for name in X:
        if name != dataset.amount and (why := leakage_checks.looks_like_id(name, X[name])):
            logger.warning(
                "Column '%s' looks like an id: %s. If so, list it under `drop`.", name, why
            )
        elif why := leakage_checks.gives_away(X[name], y):
            logger.warning(
                "Column '%s' gives the target away: %s. If it is not known when the decision is"
                " made, list it under `drop`.",
                *(name, why),
            )
