"""What is logged about a data set once it is read: its size, and its suspicious columns."""

import logging

import numpy as np
import pandas as pd

from adacost_bench.datasets import leakage_checks
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.formatting.text import counted
from adacost_bench.tables.dates import numeric_date_format
from adacost_bench.tables.names import says_cost, says_date
from adacost_bench.tables.text import quoted

logger = logging.getLogger(__name__)

_DAY_0 = ("1899-12-30", "1960-01-01")  # In Excel, and in SAS and Stata.
_EXCELS_1970 = 25_569


def log_summary(dataset: Dataset) -> None:
    X = dataset.X
    logger.info("%s: %s.", dataset.name, ", ".join(_facts(dataset)))
    numbers = [name for name in X if X[name].dtype == np.float64]
    categories = [name for name in X if X[name].dtype != np.float64]
    for kind, names in (("numbers", numbers), ("categories", categories)):
        if names:
            logger.info("%s: columns of %s: %s.", dataset.name, kind, quoted(names, 40))
    if dataset.amount and (refunds := (dataset.cost_columns[dataset.amount] < 0).sum()):
        logger.warning(
            "Column '%s' is negative in %s of the rows. The cost model fraud counts these as"
            " refunds, which cost nothing. In a formula, use max(amount, 0) for the same.",
            *(dataset.amount, f"{refunds:,}"),
        )
    labelled = slice(None) if dataset.labelled is None else dataset.labelled
    for name in X:
        if warning := _suspicion(name, X[name][labelled], dataset.y[labelled], dataset):
            logger.warning("Column '%s' %s", name, warning)


def _facts(dataset: Dataset) -> list[str]:
    y = dataset.y if dataset.labelled is None else dataset.y[dataset.labelled]
    facts = [f"{len(dataset):,} rows"]
    if dataset.is_test is not None:
        facts.append(f"{dataset.is_test.sum():,} of them from the test file")
    if len(y) < len(dataset):
        facts.append(f"{len(dataset) - len(y):,} with no label yet")
    if y.dtype == bool:
        facts.append(f"{y.sum():,} positive ({y.mean():.2%})")
    if dataset.classes:
        facts.append(f"{len(dataset.classes)} classes")
    if dataset.weights is not None:
        facts.append(f"standing for {dataset.weights.sum():,.0f} real rows")
    if dataset.groups is not None:
        facts.append(counted(int(dataset.groups.max()) + 1, "group"))
    if dataset.dates is not None:
        months = np.unique(dataset.dates.astype("datetime64[M]"))
        span = f"{months[0]} to {months[-1]}" if len(months) > 1 else months[0]
        facts.append(f"{counted(len(months), 'month')} ({span})")
    return facts


def dates_as_numbers(name: str, column: pd.Series) -> str | None:
    """A clause about a column that is named like a date and holds numbers such as 930705."""
    if not (says_date(name) and (found := numeric_date_format(column))):
        return None
    first = column.dropna().iloc[0]
    kind, shown = ("categories", first) if isinstance(first, str) else ("numbers", f"{first:.0f}")
    advice = f'To read it as dates, name it under `date` and set `date_format: "{found}"`.'
    if found == "excel" and float(shown) < _EXCELS_1970:
        excel, sas = (pd.Timestamp(start) + pd.Timedelta(days=float(shown)) for start in _DAY_0)
        advice = (
            f"As days from 1960, which SAS and Stata count, that is in {sas.year}: export such a"
            f" column as dates. As Excel's days it is in {excel.year}: only if that is right, name"
            " it under `date` and set `date_format: excel`."
        )
    return f"is named like a date, but is read as {kind}, such as {shown}. {advice}"


def _suspicion(name: str, column: pd.Series, y: np.ndarray, dataset: Dataset) -> str | None:
    is_number = column.dtype == np.float64
    if warning := dates_as_numbers(name, column):
        return f"{warning} Otherwise list it under `drop`."
    if is_number and name != dataset.amount and says_cost(name):
        return (
            "is named like the cost of an outcome, but is a feature. If it is a cost, name it under"
            " `cost` or list it under `drop`."
        )
    if name not in dataset.cost_columns and (why := leakage_checks.looks_like_id(name, column)):
        return f"looks like an id: {why}. If so, list it under `drop`, `group` or `history`."
    if why := leakage_checks.gives_away(column, y):
        return (
            f"gives the target away: {why}. If it is not known when the decision is made, list it"
            " under `drop`."
        )
    return None
