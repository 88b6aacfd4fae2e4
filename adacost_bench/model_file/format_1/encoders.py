"""Format 1 prepared a learner's rows with scikit-learn's encoders. Only their attributes count."""

from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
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
