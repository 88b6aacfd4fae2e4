"""The estimator around any learner of a rule list."""

from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.targets import BinaryClassifier, row_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.encoding import Encoded, Recoding
from adacost_bench.scorers.rules import Ints, RuleList
from adacost_bench.tables.features import Columns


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
        check_index(X, sample_weight=sample_weight)
        weights = row_weights(sample_weight, len(frame))
        if not (kept := weights > 0).all():
            frame, is_class_1, weights = frame[kept], is_class_1[kept], weights[kept]
        self.columns_, matrix = Columns.learn_and_encode(frame)
        trainer = self.trainer(matrix, self.columns_, is_class_1)
        seed = next_seed(check_random_state(self.random_state))
        self.rules_, _ = trainer.train(weights / weights.max(), seed)
        return self

    def scorer(self) -> Scorer:
        rules = self.rules_.negated() if saw_only_positives(self.classes_) else self.rules_
        return Encoded(Recoding(self.columns_), rules)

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


def saw_only_positives(classes: np.ndarray) -> bool:
    """Then the positive class is the first, and a scorer must turn the votes round."""
    return classes.tolist() == [True]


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
