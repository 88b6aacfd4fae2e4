"""Which rows train and which test. A kind of split is one file, and one line in `SPLITS`."""

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits.base import Comparison, Scheme, Split, Splitting
from adacost_bench.splits.cross_validation import CrossValidation
from adacost_bench.splits.holdout import Holdout
from adacost_bench.splits.month_pairs import MonthPairs
from adacost_bench.splits.own_test_rows import OwnTestRows
from adacost_bench.splits.rolling import Rolling

__all__ = [
    "SPLITS",
    "Comparison",
    "CrossValidation",
    "Holdout",
    "MonthPairs",
    "Rolling",
    "Scheme",
    "Split",
    "Splitting",
    "comparison_of",
    "make_splits",
    "scheme_of",
]

SPLITS: dict[str, type[Scheme]] = {
    "cv": CrossValidation,
    "holdout": Holdout,
    "month-pairs": MonthPairs,
    "rolling": Rolling,
}


def make_splits(scheme: Scheme, dataset: Dataset, seed: int = 0) -> Splitting:
    """The splits of one data set. One that has its own test rows uses those, under any scheme."""
    if dataset.is_test is not None:
        scheme = OwnTestRows()
    if scheme.shuffles and dataset.entities is not None:
        raise InputError(
            f"The split '{scheme.kind}' shuffles the rows, and cannot be used with history: "
            "a training row's features would hold the test rows that came before it.",
            "Use split: {kind: rolling}.",
        )
    return scheme.split(dataset, np.random.default_rng(seed))


def scheme_of(kind: str) -> type[Scheme]:
    """The class that made a `Splitting` of this kind."""
    return OwnTestRows if kind == OwnTestRows().kind else SPLITS[kind]


def comparison_of(kind: str, splits: int) -> Comparison:
    """The statistical comparison that suits so many splits of a kind."""
    return "single" if splits == 1 else scheme_of(kind).comparison
