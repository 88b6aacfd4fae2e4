"""The simple conditions that best mark a positive, such as a large amount or a late hour.

An id's recent rows that meet one are a sign of trouble, long before any label has come in.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.config.init.dates import has_times
from adacost_bench.config.init.ids import MIN_IDS
from adacost_bench.config.init.text import rounded, spelt

_MAX_SIGNS = 3
_MAX_LISTED = 6  # Categories in a condition.
_MIN_GAIN = 15  # Of log-likelihood: far beyond what the best of many conditions gains by chance.


class Sign(NamedTuple):
    words: str  # For its name.
    formula: str
    holds: BoolArray


def warning_signs(columns: Mapping[str, pd.Series], y: BoolArray) -> list[Sign]:
    """The strongest first, and at most one for each column of numbers, categories or dates."""
    best = []
    for name, column in columns.items():
        if column.dtype == "category":
            signs = _sets(name, column, y)
        elif column.dtype.kind == "M":
            signs = _hours(name, column)
        else:
            signs = _thresholds(name, column.to_numpy(), y)
        gains = ((_gain(sign.holds, y), sign) for sign in signs)
        if (found := max(gains, key=lambda pair: pair[0], default=None)) and found[0] > _MIN_GAIN:
            best.append(found)
    return [sign for _, sign in sorted(best, key=lambda pair: -pair[0])[:_MAX_SIGNS]]


def _thresholds(name: str, values: np.ndarray, y: BoolArray) -> Iterator[Sign]:
    if len(known := values[y & ~np.isnan(values)]):
        quantiles = np.quantile(known, np.linspace(0.1, 0.9, 9), method="lower")
        for limit in dict.fromkeys(rounded(quantile, digits=2) for quantile in quantiles):
            yield Sign(f"high {name}", f"{spelt(name)} >= {limit}", values >= float(limit))
            yield Sign(f"low {name}", f"{spelt(name)} <= {limit}", values <= float(limit))


def _sets(name: str, values: pd.Series, y: BoolArray) -> Iterator[Sign]:
    if len(values.cat.categories) <= MIN_IDS:
        rates = pd.Series(y).groupby(values.array, observed=True).mean()
        riskiest = list(rates.sort_values(ascending=False).index[:_MAX_LISTED])
        for count in range(1, len(riskiest) + 1):
            texts = ", ".join("'" + text.replace("'", "''") + "'" for text in riskiest[:count])
            holds = values.isin(riskiest[:count]).to_numpy()
            yield Sign(f"risky {name}", f"{spelt(name)} in [{texts}]", holds)


def _hours(name: str, dates: pd.Series) -> Iterator[Sign]:
    hour, hours = f"hour({spelt(name)})", dates.dt.hour.to_numpy()
    for start in range(0, 24, 2) if has_times(dates.to_numpy()) else ():
        for length in range(2, 14, 2):
            end = start + length
            until = f"and {hour} < {end}" if end <= 24 else f"or {hour} < {end - 24}"
            yield Sign("risky hour", f"{hour} >= {start} {until}", (hours - start) % 24 < length)


def _gain(holds: BoolArray, y: BoolArray) -> float:
    """Of log-likelihood. It is 0 unless few negatives meet the condition, and more positives."""
    if holds[~y].mean() >= min(holds[y].mean(), 0.5):
        return 0.0
    return _likelihood(y[holds]) + _likelihood(y[~holds]) - _likelihood(y)


def _likelihood(y: BoolArray) -> float:
    return float(sum(count * np.log(count / len(y)) for count in (y.sum(), (~y).sum()) if count))
