"""The boosters for two classes, as scikit-learn estimators."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.learners.boosting.base import BoosterWithBeta, BoostingEstimator, last
from adacost_bench.learners.boosting.loop import Hypothesis
from adacost_bench.learners.boosting.updates import AdaBoost
from adacost_bench.learners.boosting.weak import WeakInput
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.targets import BinaryClassifier, DecidesByCosts, cost_factors

Cost = ArrayLike | Mapping[Any, float] | None


class BinaryBooster(BinaryClassifier, BoostingEstimator):
    """Fitting and voting for two classes. A subclass chooses the update."""

    def fit(self, X: Any, y: ArrayLike, cost: Cost = None) -> Self:
        """`cost` is one factor for each row, or {label: factor}. Rows of cost 0 are left out."""
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        factors = cost_factors(cost, self._labels(is_class_1))
        if not (kept := factors > 0).all():
            frame, is_class_1, factors = frame[kept], is_class_1[kept], factors[kept]
        self.input_, rows = WeakInput.learn(self.estimator, frame)
        trainer = self.input_.trainer(self.estimator, rows, is_class_1, self.classes_)
        random, signs = check_random_state(self.random_state), np.where(is_class_1, 1.0, -1.0)

        def learn(D: Floats) -> tuple[Hypothesis, Floats]:
            hypothesis, votes = trainer.train(D, next_seed(random))
            return hypothesis, signs * votes

        self._boost(learn, factors, is_class_1)
        # A tied vote goes to the class of the greater total cost, whatever its label.
        self.tie_ = float(np.sign((signs * factors).sum()) or signs[0]) * np.finfo(float).tiny
        return self

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """f(x) = Σ α h(x) after each round; above 0 for `classes_[1]`."""
        rows = self._rows(X)
        for scores in self.ensemble_.staged_scores(rows):
            yield np.where(scores == 0, self.tie_, scores)

    def decision_function(self, X: Any) -> Floats:
        return last(self.staged_decision_function(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (self._labels(scores > 0) for scores in self.staged_decision_function(X))

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self.decision_function(X) > 0)

    def _rows(self, X: Any) -> Any:
        frame = self._frame(X)
        return self.input_.apply(frame)


class BoostingClassifier(BinaryBooster):
    """Boosting with any update rule, such as `AdaC2()`. The decision is the sign of the vote.

    Parameters
    ----------
    update : How the examples are reweighted. None is AdaBoost's way.
    estimator : The weak learner: any classifier, or None for `RipperClassifier`. One that takes
        no `sample_weight` is fitted on a weighted resample.
    n_estimators : The number of rounds.
    alpha : "estimate" is the paper's formula (9); "search" minimises Z, by formula (10).
    negative_alpha : "skip" gives a hypothesis with α < 0 no vote; "reverse" turns it round (§2.3).
    start : The first distribution: in proportion to the "costs", or "uniform".
    random_state : Seeds the weak learner in every round.
    """

    def __init__(
        self,
        update: AdaBoost | None = None,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "estimate",
        negative_alpha: str = "skip",
        start: str = "costs",
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, n_estimators, alpha, negative_alpha, start, random_state)
        self.update = update

    def _update(self) -> AdaBoost:
        if not isinstance(self.update, AdaBoost | None):
            raise InputError(
                f"update={self.update!r} is not an update rule.",
                "Give an object such as AdaC2(). The weak learner goes in estimator=.",
            )
        return self.update or AdaBoost()


class AdaCostClassifier(BoosterWithBeta, BinaryBooster):
    """AdaCost (Fan, Stolfo, Zhang and Chan, 1999). With no costs, or equal ones, it is AdaBoost.

    `beta(sign, c)` replaces the paper's cost adjustment function. It gets arrays: +1 where the
    hypothesis is right and −1 where it is wrong, and the costs divided by the largest. The other
    parameters are those of `BoostingClassifier`.
    """


class AdaBoostClassifier(BinaryBooster):
    """Confidence-rated AdaBoost. The costs only set the first distribution.

    The parameters are those of `BoostingClassifier`.
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "search",
        negative_alpha: str = "skip",
        start: str = "costs",
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, n_estimators, alpha, negative_alpha, start, random_state)


class MinimumRiskBoostingClassifier(DecidesByCosts, BoostingClassifier):
    """A booster that reads its vote shares as probabilities, and decides by expected cost.

    With the defaults it is Ting and Zheng's first approach, and with `CSB2()` Ting's CSB2.
    `pos_label` is the label that `Costs` call positive. The other parameters are those of
    `BoostingClassifier`.
    """

    def __init__(
        self,
        update: AdaBoost | None = None,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "search",
        negative_alpha: str = "skip",
        start: str = "uniform",
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            update, estimator, n_estimators, alpha, negative_alpha, start, random_state
        )
        self.pos_label = pos_label

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the votes. It is not calibrated."""
        return self._probabilities(last(self._staged_shares(X)))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """The second class's share of the votes less the first's, after each round."""
        return (2 * shares - 1 for shares in self._staged_shares(X))

    def staged_predict(self, X: Any, costs: Costs | None = None) -> Iterator[np.ndarray]:
        for shares in self._staged_shares(X):
            yield self._decide(self._probabilities(shares), costs)

    def _staged_shares(self, X: Any) -> Iterator[Floats]:
        rows = self._rows(X)
        tied = 0.5 + np.sign(self.tie_) * np.finfo(float).eps
        for shares in self.ensemble_.staged_shares(rows):
            yield np.where(shares == 0.5, tied, shares)
