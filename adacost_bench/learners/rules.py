"""A fitted rule list as plain arrays, and the estimator around any learner of one."""

import math
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.learners.targets import BinaryClassifier, row_weights
from adacost_bench.tables.features import Columns

Ints = NDArray[np.int64]

EQUAL, AT_MOST, AT_LEAST = 0, 1, 2
_SYMBOLS = {EQUAL: "=", AT_MOST: "<=", AT_LEAST: ">="}
_BLOCK = 1024  # Rows at a time: few enough to stay in the cache from one rule to the next.


@dataclass(frozen=True, eq=False)
class RuleList:
    """Rules in order. The first that matches a row decides it, and otherwise the default does."""

    # One entry a test:
    column: Ints
    operator: Ints
    value: Floats  # A number, or a category's code.
    # Rule r has the tests from first_test[r] to first_test[r + 1].
    first_test: Ints
    # One entry a rule, and a last one for the default:
    vote: Floats  # The Laplace confidence: positive for the second class, negative for the first.
    cover: Floats  # The training weight that it is first to match; a typical row weighs 1.

    def __len__(self) -> int:
        return len(self.first_test) - 1

    def first_matches(self, matrix: Floats) -> Ints:
        """For each row of `Columns.encode`'s matrix, the index of the rule that decides it."""
        low = np.where(self.operator == AT_MOST, -np.inf, self.value)
        high = np.where(self.operator == AT_LEAST, np.inf, self.value)
        by_column = np.ascontiguousarray(matrix.T)
        return _first_matches(by_column, self.column, low, high, self.first_test)

    def votes(self, matrix: Floats) -> Floats:
        return self.vote[self.first_matches(matrix)]

    def conditions(self, rule: int, columns: Columns) -> list[str]:
        """A rule's tests in words, such as "amount >= 250"."""
        words = []
        for test in range(self.first_test[rule], self.first_test[rule + 1]):
            column, value = self.column[test], self.value[test]
            categories = columns.categories[column]
            if categories is None:
                words.append(f"{columns.names[column]} {_bound(self.operator[test], value)}")
            else:
                words.append(f"{columns.names[column]} = {categories[int(value)]}")
        return words


def _bound(operator: int, value: float) -> str:
    below = math.nextafter(value, -math.inf)
    if operator == AT_LEAST and value and float(f"{below:.15g}") == below:
        return f"> {below:.15g}"  # Rounding the value itself would let `below` in.
    return f"{_SYMBOLS[operator]} {value:.15g}"


class RuleTrainer(Protocol):
    def train(self, weights: Floats, seed: int) -> tuple[RuleList, Floats]:
        """A rule list for these weights, and its votes on the training rows."""


class RuleClassifier(BinaryClassifier):
    """A classifier whose model is one `RuleList`, kept as `rules_`."""

    random_state: Any

    def trainer(self, matrix: Floats, columns: Columns, is_class_1: BoolArray) -> RuleTrainer:
        """Prepare the rows once, so that a booster can fit on them in every round."""
        raise NotImplementedError

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Only the weights' proportions matter. Rows of weight 0 are left out."""
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        weights = row_weights(sample_weight, len(frame))
        if not (kept := weights > 0).all():
            frame, is_class_1, weights = frame[kept], is_class_1[kept], weights[kept]
        self.columns_, matrix = Columns.learn_and_encode(frame)
        trainer = self.trainer(matrix, self.columns_, is_class_1)
        seed = next_seed(check_random_state(self.random_state))
        self.rules_, _ = trainer.train(weights / weights.max(), seed)
        return self

    def apply(self, X: Any) -> Ints:
        """The index of the rule that decides each row; the default comes after the last rule."""
        frame = self._frame(X)
        return self.rules_.first_matches(self.columns_.encode(frame))

    def decision_function(self, X: Any) -> Floats:
        """The deciding rule's confidence, positive for `classes_[1]` and otherwise negative."""
        deciding = self.apply(X)
        return self.rules_.vote[deciding]

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self.decision_function(X) > 0)

    def predict_proba(self, X: Any) -> Floats:
        """The Laplace estimates of the deciding rule."""
        votes = self.decision_function(X)
        of_class_1 = np.where(votes > 0, votes, 1 + votes)
        return self._probabilities(of_class_1)


def next_seed(random: np.random.RandomState) -> int:
    """Drawn in one way everywhere, so that a booster's first round is the learner on its own."""
    return int(random.randint(2**31 - 1))


def resample(weights: Floats, seed: int) -> Ints:
    """As many rows as there are, drawn with replacement and in proportion to their weights."""
    rows = len(weights)
    return np.sort(np.random.default_rng(seed).choice(rows, rows, p=weights / weights.sum()))


def laplace(
    group: Ints, signs: Floats, is_class_1: BoolArray, weights: Floats
) -> tuple[Floats, Floats]:
    """The vote and the cover of each rule or leaf, given its sign and the rows that it decides."""
    cover = np.bincount(group, weights, len(signs)).astype(np.float64)
    of_second = np.bincount(group, weights * is_class_1, len(signs))
    right = np.where(signs > 0, of_second, cover - of_second)
    return signs * (right + 1) / (cover + 2), cover


@kernel
def _first_matches(
    by_column: Floats, column: Ints, low: Floats, high: Floats, first_test: Ints
) -> Ints:
    rules = len(first_test) - 1
    first = np.full(by_column.shape[1], rules)
    matches = np.empty(_BLOCK, np.int64)
    for start in range(0, len(first), _BLOCK):
        block = first[start : start + _BLOCK]
        for rule in range(rules):
            matches[:] = rule
            for test in range(first_test[rule], first_test[rule + 1]):
                values, least, most = by_column[column[test], start:], low[test], high[test]
                for row in range(len(block)):  # No branches, and NaN fails both comparisons.
                    passes = (values[row] >= least) & (values[row] <= most)
                    matches[row] = matches[row] if passes else rules
            for row in range(len(block)):
                block[row] = min(block[row], matches[row])
    return first
