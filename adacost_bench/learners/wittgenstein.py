"""The wittgenstein package's RIPPER, made to work with weights."""

import random
import warnings
from typing import Any

import numpy as np
import pandas as pd
import wittgenstein
from sklearn.utils import check_scalar

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.rules import RuleClassifier, laplace, resample
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL, RuleList
from adacost_bench.tables.features import Columns

Test = tuple[int, int, float]  # Column, operator and value, as a `RuleList` has them.


class WittgensteinClassifier(RuleClassifier):
    """wittgenstein's RIPPER. It ignores weights, so it is fitted on a weighted resample.

    Parameters
    ----------
    bins : Its rules only test for equality, so numbers are cut into this many ranges of equal size.
    random_state : Seeds the resample and wittgenstein.

    >>> X, y = [[x] for x in range(100)], [int(x >= 70) for x in range(100)]
    >>> WittgensteinClassifier(random_state=0).fit(X, y).predict([[10], [90]]).tolist()
    [0, 1]
    """

    def __init__(self, bins: int = 10, random_state: Any = None) -> None:
        self.bins = bins
        self.random_state = random_state

    def trainer(
        self, matrix: Floats, columns: Columns, is_class_1: BoolArray
    ) -> "WittgensteinTrainer":
        check_scalar(self.bins, "bins", (int, np.integer), min_val=2)
        return WittgensteinTrainer(matrix, columns, is_class_1, self.bins)


class WittgensteinTrainer:
    """Hands wittgenstein codes, and reads its rules back into a `RuleList`."""

    def __init__(self, matrix: Floats, columns: Columns, is_class_1: BoolArray, bins: int) -> None:
        self.matrix, self.is_class_1 = matrix, is_class_1
        self.cuts = [
            _cuts(values, bins) if known is None else None
            for values, known in zip(matrix.T, columns.categories, strict=True)
        ]
        codes = [
            values
            if cuts is None
            else np.where(np.isnan(values), np.nan, cuts.searchsorted(values))
            for values, cuts in zip(matrix.T, self.cuts, strict=True)
        ]
        self.codes = np.column_stack(codes)

    def train(self, weights: Floats, seed: int) -> tuple[RuleList, Floats]:
        weights = weights * (len(weights) / weights.sum())
        leading = self.is_class_1 == self.is_class_1[0]
        target = leading if 2 * weights[leading].sum() < len(weights) else ~leading
        drawn = resample(weights, seed)
        rules = self._induce(self.codes[drawn], target[drawn], seed)
        tests = np.array([test for rule in rules for test in rule]).reshape(-1, 3)
        column, operator = tests[:, :2].T.astype(np.int64, order="C")
        shape = column, operator, tests[:, 2].copy(), np.cumsum([0, *map(len, rules)])
        signs = np.append(np.ones(len(rules)), -1) * (1 if target[0] == self.is_class_1[0] else -1)
        deciding = RuleList(*shape, signs, signs).first_matches(self.matrix)
        vote, cover = laplace(deciding, signs, self.is_class_1, weights)
        return RuleList(*shape, vote, cover), vote[deciding]

    def _induce(self, codes: Floats, target: BoolArray, seed: int) -> list[list[Test]]:
        if target.all() or not target.any():
            return []
        # A new frame has no repeated index labels, which would undo the resampling.
        frame = pd.DataFrame(codes).astype(object).rename(columns=str)
        model = wittgenstein.RIPPER(n_discretize_bins=None, random_state=int(seed))
        state = random.getstate()  # It reseeds Python's own generator.
        try:
            with warnings.catch_warnings(action="ignore"):  # An empty rule list is normal here.
                model.fit(frame, target.astype(int), pos_class=1)
        finally:
            random.setstate(state)
        return [
            [test for cond in rule.conds for test in self._tests(int(cond.feature), cond.val)]
            for rule in model.ruleset_.rules
        ]

    def _tests(self, column: int, code: float) -> list[Test]:
        cuts = self.cuts[column]
        if cuts is None:
            return [(column, EQUAL, code)]
        edges = np.r_[-np.inf, cuts, np.inf]
        low, high = np.nextafter(edges[int(code)], np.inf), edges[int(code) + 1]
        above = [(column, AT_LEAST, low)] if code > 0 or np.isinf(high) else []
        return above + ([(column, AT_MOST, high)] if np.isfinite(high) else [])


def _cuts(values: Floats, bins: int) -> Floats:
    """The upper ends of all ranges but the last."""
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) <= bins:
        return distinct[:-1]
    return np.unique(np.quantile(known, np.arange(1, bins) / bins, method="lower"))
