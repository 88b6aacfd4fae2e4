"""RIPPER as a scikit-learn estimator, and as the weak learner inside a booster."""

from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.ripper.induce import induce
from adacost_bench.learners.ripper.rowsets import STEP, WORD, Sample
from adacost_bench.learners.ripper.table import (
    Rule,
    category_attribute,
    make_table,
    number_attribute,
)
from adacost_bench.learners.rules import RuleClassifier, laplace
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL, Ints, RuleList
from adacost_bench.tables.features import Columns


class RipperClassifier(RuleClassifier):
    """Cohen's RIPPER for two classes and weighted rows.

    It takes numbers, categories and missing values as they are. Its rules predict the class of
    smaller total weight, and the other class is the default.

    Parameters
    ----------
    optimisations : How many times the rule list is revised after it is built.
    random_state : Seeds the splits into rows that grow a rule and rows that prune it.

    >>> X, y = [[x] for x in range(100)], [int(x >= 70) for x in range(100)]
    >>> model = RipperClassifier(random_state=0).fit(X, y)
    >>> len(model.rules_), model.predict([[10], [90]]).tolist()
    (1, [0, 1])
    """

    def __init__(self, optimisations: int = 2, random_state: Any = None) -> None:
        self.optimisations = optimisations
        self.random_state = random_state

    def trainer(self, matrix: Floats, columns: Columns, is_class_1: BoolArray) -> "RipperTrainer":
        check_scalar(self.optimisations, "optimisations", (int, np.integer), min_val=0)
        return RipperTrainer(matrix, columns, is_class_1, int(self.optimisations))


class RipperTrainer:
    """Encodes the rows once, and then learns a rule list for any weights."""

    def __init__(
        self, matrix: Floats, columns: Columns, is_class_1: BoolArray, optimisations: int
    ) -> None:
        self.is_class_1, self.optimisations = is_class_1, optimisations
        attributes = [
            number_attribute(values) if known is None else category_attribute(values, len(known))
            for values, known in zip(matrix.T, columns.categories, strict=True)
        ]
        # The first row's class comes first, so that the spelling of the labels changes nothing.
        self.leading = is_class_1 == is_class_1[0]
        leaders, followers = np.flatnonzero(self.leading), np.flatnonzero(~self.leading)
        border = -(-len(leaders) // WORD)
        words = border + -(-len(followers) // WORD)
        self.spans = np.array([[0, border], [border, words]])
        self.bits = np.empty(len(is_class_1), np.int64)
        self.bits[leaders] = np.arange(len(leaders))
        self.bits[followers] = border * WORD + np.arange(len(followers))
        numeric = np.array([known is None for known in columns.categories])
        self.table = make_table(attributes, numeric, self.bits, words)
        self.lowest = np.concatenate([part for a in attributes for part in (a.lowest, [np.nan])])
        self.highest = np.concatenate([part for a in attributes for part in (a.highest, [np.nan])])

    def train(self, weights: Floats, seed: int) -> tuple[RuleList, Floats]:
        """A rule list, and its votes on the training rows."""
        sample, rules_predict_second = self.sample(weights, seed)
        rules, first_matches = induce(self.table, sample, self.optimisations)
        deciding = first_matches[self.bits]
        signs = np.append(np.ones(len(rules)), -1) * (1 if rules_predict_second else -1)
        scaled = sample.weights[self.bits].astype(np.float64) * STEP
        vote, cover = laplace(deciding, signs, self.is_class_1, scaled)
        return RuleList(*self._decode(rules), vote, cover), vote[deciding]

    def sample(self, weights: Floats, seed: int) -> tuple[Sample, bool]:
        """The weights as the kernels take them, and whether the lighter class is the second."""
        # RIPPER's constants assume that a typical row weighs 1.
        steps = np.rint(weights * (len(weights) / STEP / weights.sum()))
        by_bit = np.zeros(len(self.table.rows) * WORD, np.int64)
        by_bit[self.bits] = np.maximum(steps, 1)
        leaders_are_lighter = 2 * by_bit[: self.spans[0, 1] * WORD].sum() < by_bit.sum()
        spans = self.spans if leaders_are_lighter else self.spans[::-1].copy()
        sample = Sample(by_bit, spans, np.array([seed], np.uint64))
        return sample, bool(self.is_class_1[0] == leaders_are_lighter)

    def _decode(self, rules: list[Rule]) -> tuple[Ints, Ints, Floats, Ints]:
        """From ranges of codes back to tests on the values themselves."""
        column, low, high = np.concatenate([np.empty((0, 3), np.int64), *rules]).T.copy()
        operator = np.where(self.table.numeric[column], np.where(low, AT_LEAST, AT_MOST), EQUAL)
        first_cell = self.table.first_cell[column]
        value = np.where(low, self.lowest[first_cell + low], self.highest[first_cell + high])
        return column, operator, value, np.cumsum([0, *map(len, rules)])
