"""Format 1's encoders and blends in today's form. Only their attributes are read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.encoding import NO_INDICATOR, Indicators, Recoding
from adacost_bench.scorers.from_sklearn import class_name
from adacost_bench.tables.features import Columns

Input = tuple[Recoding, Floats]  # An encoding and a typical row, as `FittedClassifier` takes them.


def input_of(columns: Columns, transformer: Any) -> Input:
    """Format 1 kept no typical row. A missing value stands in where one can be taken."""
    if transformer is None:
        return Recoding(columns), np.zeros(len(columns.names))
    (_, imputer, numbers), (_, one_hot, texts) = transformer.transformers_[:2]
    fill, marked = np.full(len(numbers), np.nan), numbers[:0]
    if len(numbers) and class_name(imputer) == "SimpleImputer":
        fill, marked = imputer.statistics_, numbers[imputer.indicator_.features_]
    tables = tuple(
        _indicator_table(one_hot, at, len(columns.categories[column]))
        for at, column in enumerate(texts)
    )
    encoding = Indicators(columns, fill, np.ones(len(numbers)), marked, tables)
    return encoding, np.full(len(columns.names), np.nan)


def _indicator_table(one_hot: Any, at: int, categories: int) -> Indices:
    codes = np.nan_to_num(one_hot.categories_[at], nan=categories).astype(np.intp)
    grouped = one_hot._default_to_infrequent_mappings[at]
    table = np.full(categories + 1, NO_INDICATOR)
    table[codes] = np.arange(len(codes)) if grouped is None else grouped
    return table


def blended(blend: Any, raw_scorer: Callable[[Any, Any], Scorer]) -> Scorer:
    """Each member had a calibration of its own, and their average another. All are linear."""
    members, slopes, intercept = [], [], blend.sigmoid.intercept
    for name, share in blend.shares.items():
        member = blend.members[name]
        members.append(raw_scorer(member.model, member.preparation))
        slopes.append(blend.sigmoid.slope * share * member.sigmoid.slope)
        intercept += blend.sigmoid.slope * share * member.sigmoid.intercept
    return Calibrated(tuple(members), tuple(slopes), intercept)
